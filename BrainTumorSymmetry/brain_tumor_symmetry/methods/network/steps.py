"""Probabilities from the network, and labels from the probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ... import morphology
from ...grid import Array, Grid, bounding_box
from ...image import Image
from ...labels import ENHANCING, Labels, Shows, nested_values
from ...measurement.regions import region_volumes
from ...networks import Network
from ...parallel import map_each
from ...prepare.study import Study
from ...sequences import SEQUENCES
from ..outline import Outline
from .doubt import doubtful_volumes, review_flags, volume_ranges
from .encoding import SPACING_MM, encode, with_mirror
from .parameters import NetworkParameters
from .pieces import Pieces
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
        The same on the network's own `coarse_grid`, before sharpening. Confidence is read from these, as sharpening
        can lift a doubtful voxel to 1.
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
        return encode(study.aligned(name).averaged_on(grid), study.tissue(name).on(grid, nearest=True))

    channels = np.stack(list(map_each(channel, SEQUENCES).values()))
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

    map_each(fill, range(len(guides)))
    return brain.grid, np.minimum(fine, 1) * brain.voxels


def decide(evidence: NetworkEvidence, parameters: NetworkParameters) -> Outline:
    thresholds = parameters.whole_threshold, parameters.core_threshold, parameters.enhancing_threshold
    masks = evidence.probabilities > np.reshape(thresholds, (3, 1, 1, 1)).astype(np.float32)
    masks[1] |= masks[2]
    masks[0] |= masks[1]
    box = bounding_box(masks[0])
    grid = evidence.grid.crop(box)
    whole, core, enhancing = (Pieces(Image(mask[box], grid)) for mask in masks)
    confidences = parameters.min_confidence, parameters.min_confidence, parameters.enhancing_confidence
    sure_whole, sure_core, sure_enhancing = (
        Image(one >= least, evidence.coarse_grid).points()
        for one, least in zip(evidence.coarse, confidences, strict=True)
    )

    too_small = whole.volumes_ml < parameters.min_lesion_ml
    # Small bright spots in the white matter are common with age, and do not enhance.
    bulky = whole.holding(sure_whole) & (whole.volumes_ml >= parameters.min_nonenhancing_ml)
    accepted = (bulky | whole.holding(sure_enhancing)) & ~too_small
    main_core = core.volumes_ml == core.volumes_ml.max()
    tumor = whole.mask(accepted)
    values = nested_values(
        tumor,
        core.mask(main_core | core.holding(sure_core) | core.holding(sure_enhancing)),
        enhancing.mask(enhancing.holding(sure_enhancing)),
    )

    labels = Labels(Image(values, grid), evidence.shows)
    faint = Image(tumor & masks[2][box] & (values != ENHANCING), grid)
    doubtful = Image(whole.mask(~accepted & ~too_small), grid)
    return Outline(
        labels,
        dropped={"too small": Image(whole.mask(too_small), grid), "doubtful": doubtful},
        ranges_ml=volume_ranges(
            region_volumes(values, grid.voxel_ml, evidence.shows), evidence.doubtful_ml, evidence.range_factors
        ),
        review_flags=review_flags(labels, evidence.doubtful_ml, doubtful.volume_ml, faint.volume_ml),
        details={"weights": evidence.weights},
    )
