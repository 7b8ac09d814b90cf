"""The paper's flow chart: granulate, cluster and approximate the whole tumor, then its enhancing part and its core."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from ... import morphology
from ...grid import Array, Box, Grid, Mask, bounding_box
from ...image import Image
from ...labels import NESTED_REGIONS, REGIONS, Labels, Shows, nested_values
from ...measurement.regions import region_volumes
from ...parallel import map_each, map_values
from ...prepare.study import Study
from ..outline import Outline
from . import components
from .approximations import Classes, Rule, approximate, classify, levels_of
from .granules import Granules, granulate
from .parameters import RoughParameters

BLOCK_MM = 2.0
_RULES = {
    "whole_tumor": Rule((0.8, 0.0), (-0.3, 0.0)),
    "tumor_core": Rule((0.0, 0.0), (-1.0, 0.0)),
    "enhancing": Rule((1.0, 0.0), (0.5, 0.0)),
}
_LEAST_LEVEL = {"whole_tumor": 0.7, "tumor_core": 1.8, "enhancing": 0.9}
_K = dict(bulk=3, share=0.6, around=6, mirror=0.3, close=6, open=1, grow=1, t1=0.7, coreopen=2)


@dataclass(frozen=True, eq=False)
class RoughEvidence:
    """For each region its granules, on `grid`. The enhancing image is also kept on the reference's cropped grid."""

    study: Study
    grid: Grid
    granules: dict[str, Granules]
    brain: Mask
    classes: Classes
    central: Mask
    edge: Mask
    enhancement: Image | None


def analyze(study: Study, parameters: RoughParameters) -> RoughEvidence:
    grid = study.head_grid(BLOCK_MM)
    pixels, brain = grid.resized([1, 0.5, 0.5]), study.brain.mask_on(grid)
    scans = map_each(lambda name: study.aligned(name).averaged_on(pixels), study.scans)
    images = {"whole_tumor": whole_tumor_image(scans["flair"], scans["t2"], parameters.t2_weight)}
    enhancement = None
    if "t1c" in scans:
        fine = {name: study.aligned(name).voxels for name in study.scans.keys() & {"t1", "t1c"}}
        enhancement = Image(enhancing_image(fine["t1c"], fine.get("t1")), study.brain.grid)
        images["enhancing"] = enhancing_image(scans["t1c"], scans.get("t1"))
        images["tumor_core"] = core_image(scans["t2"], scans.get("t1", scans["t1c"]))
    granules = map_values(lambda image: granulate(image, brain, parameters.split_threshold), images)
    classes = classify(
        granules["whole_tumor"], _around_the_bulk(granules["whole_tumor"].mean, brain), parameters.rounds
    )
    central = brain & (np.abs(np.arange(grid.shape[2]) - (grid.shape[2] - 1) / 2) * BLOCK_MM < 6)
    return RoughEvidence(study, grid, granules, brain, classes, central, ~morphology.erode(brain, 2), enhancement)


def whole_tumor_image(flair: Array, t2: Array, t2_weight: float) -> Array:
    """T2 is capped by FLAIR, or the ventricles would count. The brightest parts are compressed."""
    mixed = (1 - t2_weight) * flair + t2_weight * np.minimum(t2, 2 * np.maximum(flair, 0) + 0.5)
    return 2 * np.arcsinh(np.maximum(mixed, -0.5) / 2)


def enhancing_image(t1c: Array, t1: Array | None) -> Array:
    return 4 * np.arcsinh((t1c if t1 is None else t1c - _K["t1"] * np.maximum(t1, -2.5)) / 4)


def core_image(t2: Array, t1: Array) -> Array:
    return (t2 - t1) / 2


def _around_the_bulk(means: Array, brain: Mask) -> Mask:
    """Over the whole brain, a small tumor would get no class of its own."""
    smooth = ndimage.uniform_filter(means * brain, 2 * _K["bulk"] - 1)
    smooth -= 2 * _K["mirror"] * np.maximum(smooth[..., ::-1], 0) * (smooth.max() > 0)
    return morphology.dilate(smooth > _K["share"] * smooth.max(), _K["around"]) & brain


def decide(evidence: RoughEvidence, parameters: RoughParameters) -> Outline:
    sets, dropped = {}, {}
    granules = evidence.granules["whole_tumor"]
    levels = _levels(evidence.classes, "whole_tumor", parameters)
    lower, upper = approximate(granules, evidence.brain, levels)
    level = float(np.interp(parameters.boundary_share, [0, 1], levels))
    kept, dropped = _tumor_components(evidence, lower | (upper & (granules.mean > level)), parameters)
    box = bounding_box(kept, 7)
    grid, kept = evidence.grid.crop(box), kept[box]
    whole = morphology.fill_holes(morphology.closing(kept, 2))
    upper = morphology.connected_to(morphology.opening(upper[box], 1) & morphology.dilate(whole, 6), whole)
    lower = morphology.fill_holes(lower[box] & whole) if parameters.boundary_share else whole
    margin = Image(granules.mean[box] - level, grid)
    fine = evidence.study.outlined(whole, margin)
    frame = evidence.study.brain.crop(evidence.study.brain.grid.box_around(grid.corners))
    sets["whole_tumor"] = _on(frame, grid, lower, fine.mask_on(frame.grid), morphology.dilate(whole, 1) | upper)

    if evidence.enhancement is not None:
        sets |= _inner_sets(evidence, parameters, box, whole, frame, sets["whole_tumor"][1])
    shows, empty = Shows(whole=True, core="enhancing" in sets), (np.zeros(frame.grid.shape, bool),) * 3
    least, values, most = (nested_values(*(sets.get(name, empty)[at] for name in NESTED_REGIONS)) for at in range(3))
    low, high = (region_volumes(one, frame.grid.voxel_ml, shows) for one in (least, most))
    lowest, tumor, highest = sets["whole_tumor"]
    voxel_ml = np.float32(frame.grid.voxel_ml)
    return Outline(
        Labels(Image(values, frame.grid).trimmed(), shows),
        dropped=dropped,
        ranges_ml={name: (low[name] or 0, high[name] or 0) for name in NESTED_REGIONS if name in sets},
        doubt=(Image((tumor & ~lowest) * voxel_ml, frame.grid), Image((highest & ~tumor) * voxel_ml, frame.grid)),
        bounds={
            f"{REGIONS[name].title}, {word} approximation": Image(
                Labels(Image(one, frame.grid), shows).mask(name), frame.grid
            )
            for name in NESTED_REGIONS
            if name in sets
            for word, one in [("lower", least), ("upper", most)]
        },
    )


def _levels(classes: Classes, region: str, parameters: RoughParameters) -> tuple[float, float]:
    return levels_of(classes, _RULES[region], parameters.spread_factor, _LEAST_LEVEL[region])


def _tumor_components(
    evidence: RoughEvidence, bright: Mask, parameters: RoughParameters
) -> tuple[Mask, dict[str, Image]]:
    """Judged without their thin parts, which would join a tumor to the cortex around it."""
    numbers, count = ndimage.label(morphology.erode(bright, _K["open"]))
    symmetric = components.symmetry_of(numbers, count, bright) > parameters.max_symmetry
    levels = evidence.granules["whole_tumor"].mean
    low = components.scores_of(numbers, count, levels, evidence.central, evidence.edge) < parameters.min_score
    notable = np.bincount(numbers[numbers > 0], minlength=count + 1) > 10

    def restored(chosen: Mask) -> Mask:
        chosen[0] = False
        return morphology.dilate(chosen[numbers], _K["open"] + _K["grow"]) & bright

    kept = restored(~symmetric & ~low)
    reasons = {"symmetric": symmetric & notable, "low score": low & ~symmetric & notable}
    dropped = {reason: Image(restored(chosen) & ~kept, evidence.grid).trimmed() for reason, chosen in reasons.items()}
    return kept, dropped


def _inner_sets(
    evidence: RoughEvidence, parameters: RoughParameters, box: Box, whole: Mask, frame: Image, fine_whole: Mask
) -> dict[str, tuple[Mask, Mask, Mask]]:
    """The same clustering and approximation, within the whole tumor."""
    grid, coarse, levels = evidence.grid.crop(box), {}, {}
    for region, share in [("enhancing", parameters.enhancing_share), ("tumor_core", parameters.core_share)]:
        granules = Granules(*(one[box] for one in vars(evidence.granules[region]).values()))
        bounds = _levels(classify(granules, whole, parameters.rounds), region, parameters)
        lower, upper = approximate(granules, whole, bounds)
        levels[region] = float(np.interp(share, [0, 1], bounds)) if whole.any() else np.inf
        coarse[region] = lower, lower | (upper & (granules.mean > levels[region])), upper
    main = _main_pieces(coarse["enhancing"][1])
    rings = coarse["enhancing"][0] & main, main, morphology.connected_to(coarse["enhancing"][2], main)
    cores = [
        morphology.fill_holes(morphology.closing(ring, _K["close"]) | morphology.opening(fluid, _K["coreopen"]))
        for ring, fluid in zip(rings, coarse["tumor_core"], strict=True)
    ]
    assert evidence.enhancement is not None
    near = Image(morphology.dilate(main, 1), grid).on(frame.grid, nearest=True)
    enhancing = fine_whole & near & (evidence.enhancement.on(frame.grid) > levels["enhancing"])
    core = fine_whole & (Image(cores[1], grid).mask_on(frame.grid) | enhancing)
    return {
        "enhancing": _on(frame, grid, rings[0], enhancing, rings[2]),
        "tumor_core": _on(frame, grid, cores[0], core, cores[2]),
    }


def _main_pieces(mask: Mask) -> Mask:
    """Without vessels and choroid plexus, which enhance in small pieces."""
    pieces, _ = ndimage.label(mask, morphology.CUBE)
    sizes = np.bincount(pieces[mask], minlength=1)
    return (sizes >= max(25, 0.15 * sizes.max()))[pieces]


def _on(frame: Image, grid: Grid, lower: Mask, outline: Mask, upper: Mask) -> tuple[Mask, Mask, Mask]:
    """The approximations on the frame's grid, with the outline between them."""
    both = Image(lower.view(np.uint8) + (lower | upper), grid).on(frame.grid, nearest=True)
    return outline & (both == 2), outline, outline | (frame.voxels & (both > 0))


def likelihoods(evidence: RoughEvidence) -> list[Image]:
    middle = np.mean(_levels(evidence.classes, "whole_tumor", RoughParameters()))
    return [Image(special.expit(3 * (evidence.granules["whole_tumor"].mean - middle)), evidence.grid)]
