"""Probabilities from the network, and labels from the probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ... import morphology
from ...grid import Array, Grid, Mask, bounding_box
from ...image import Image
from ...labels import Labels, Shows, nested_values
from ...measurement.lesions import label_lesions
from ...measurement.regions import region_volumes
from ...networks import Network
from ...parallel import map_values
from ...prepare.study import Study
from ...sequences import SEQUENCES
from ..outline import Outline
from .doubt import doubtful_volumes, review_flags, volume_ranges
from .encoding import SPACING_MM, encode, with_mirror
from .parameters import NetworkParameters
from .sharpen import sharpened

_LOWEST_THRESHOLD = NetworkParameters.declared()["whole_threshold"].low


@dataclass(frozen=True, eq=False)
class NetworkEvidence:
    """What the network saw.

    Attributes
    ----------
    grid
        The box of the reference's grid that holds every candidate.
    probabilities
        Of whole tumor, core and enhancing tumor, stacked, on `grid`.
    coarse
        The same on the network's own `coarse_grid`, before sharpening.
    """

    grid: Grid
    probabilities: Array
    coarse_grid: Grid
    coarse: Array
    shows: Shows
    doubtful_ml: dict[str, float]
    range_factors: dict[str, float]
    weights: str


def analyze(study: Study, parameters: NetworkParameters) -> NetworkEvidence:
    grid, network = study.head_grid(SPACING_MM), Network.find("tumor", study.weights)

    def channel(name: str) -> Array:
        if name not in study.scans:
            return np.zeros(grid.shape, np.float32)
        return encode(study.aligned(name).averaged_on(grid), study.tissue(name).on(grid))

    channels = np.stack(list(map_values(channel, {name: name for name in SEQUENCES}).values()))
    (coarse,), stored = network.run([with_mirror(channels)])
    shows = Shows.from_sequences(study.scans)
    coarse[1:] *= shows.core
    coarse = np.maximum.accumulate(coarse[::-1])[::-1] * channels.any(axis=0)
    return NetworkEvidence(
        *_on_reference(coarse, grid, study),
        grid,
        coarse,
        shows,
        doubtful_volumes(coarse, grid.voxel_ml),
        stored.get("range_factors", {}),
        network.checksum,
    )


def _on_reference(coarse: Array, grid: Grid, study: Study) -> tuple[Grid, Array]:
    """Candidate by candidate, since the space between them is most of the brain."""
    candidates = morphology.dilate(coarse[0] > _LOWEST_THRESHOLD, 3)
    around = study.brain.grid.box_around(grid.crop(bounding_box(candidates)).corners)
    brain = study.brain.crop(around)
    outer = next(name for name in ("flair", "t2", "t1c", "t1") if name in study.scans)
    guides = [outer, "t1c", "t1c"] if "t1c" in study.scans else [outer]
    boxes = ndimage.find_objects(ndimage.label(candidates)[0])
    fine = np.zeros((len(coarse), *brain.grid.shape), np.float32)

    def fill(region: int) -> None:
        guide = study.aligned(guides[region]).crop(around)
        for box in boxes:
            patch = Image(coarse[region][box], grid.crop(box))
            target = brain.grid.box_around(patch.grid.corners)
            np.maximum(fine[region][target], sharpened(patch, guide.crop(target)), out=fine[region][target])

    map_values(fill, dict(enumerate(range(len(guides)))))
    return brain.grid, np.minimum(fine, 1) * brain.voxels


def decide(evidence: NetworkEvidence, parameters: NetworkParameters) -> Outline:
    box = bounding_box(evidence.probabilities[0] > parameters.whole_threshold)
    grid, (whole, core, enhancing) = evidence.grid.crop(box), evidence.probabilities[:, *box]
    enhancing = enhancing > parameters.enhancing_threshold
    core = (core > parameters.core_threshold) | enhancing
    candidates = Image((whole > parameters.whole_threshold) | core, grid)
    tumor, too_small, doubtful = _sort_out(candidates, _sure(evidence, 0, parameters), parameters.min_lesion_ml)

    labels = Labels(Image(nested_values(tumor, core, enhancing), grid), evidence.shows)
    volumes_ml = region_volumes(labels.image.voxels, grid.voxel_ml, evidence.shows)
    return Outline(
        labels,
        dropped={"too small": Image(too_small, grid), "doubtful": Image(doubtful, grid)},
        ranges_ml=volume_ranges(volumes_ml, evidence.doubtful_ml, evidence.range_factors),
        review_flags=review_flags(labels, evidence.doubtful_ml, Image(doubtful, grid).volume_ml),
        details={"weights": evidence.weights},
    )


def _sure(evidence: NetworkEvidence, region: int, parameters: NetworkParameters) -> Array:
    """The places where the network itself is confident. Sharpening can lift a doubtful voxel to 1."""
    return Image(
        evidence.coarse[region] >= max(parameters.min_confidence, _LOWEST_THRESHOLD), evidence.coarse_grid
    ).points()


def _sort_out(candidates: Image, sure: Array, least_ml: float) -> tuple[Mask, Mask, Mask]:
    """The lesions to keep, those that are too small, and those that hold none of the `sure` points."""
    lesions, volumes_ml = label_lesions(candidates)
    indices = np.rint(candidates.grid.to_index(sure[candidates.grid.contains(sure)])).astype(int)
    confirmed = np.bincount(
        lesions[tuple(np.minimum(indices, np.array(lesions.shape) - 1).T)], minlength=len(volumes_ml)
    )
    verdicts = np.select([volumes_ml == 0, volumes_ml < least_ml, confirmed == 0], [0, 2, 3], 1).astype(np.uint8)[
        lesions
    ]
    return verdicts == 1, verdicts == 2, verdicts == 3
