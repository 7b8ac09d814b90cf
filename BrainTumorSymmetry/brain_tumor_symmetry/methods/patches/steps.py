"""The paper's flow chart: cluster, raise the contrast, count objects in shifted patches, grow them, and judge them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ... import morphology
from ...grid import Array, Grid, Mask, bounding_box
from ...image import Image
from ...labels import EDEMA, Labels, Shows
from ...parallel import map_each
from ...prepare.study import Study
from ..outline import Outline
from . import contrast, counting, growing
from .growing import Blob
from .parameters import PatchParameters

_SEQUENCE_ORDER = ("flair", "t1c", "t2", "t1")
_VOLUME_SPACING_MM, _PICTURE_SPACING_MM = 1.5, 1.0
_MOST_SMALL, _MOST_LARGE = 250, 6
# An object this thick is no part of the skull, however near it lies.
_BULKY_MM = 10
_SKULL_AND_SCALP_MM = 12


@dataclass(frozen=True, eq=False)
class Found:
    """An object on a box of the reference's grid. `height` runs from 0 at its surroundings to 1 at its core."""

    height: Image
    votes: int
    contrast: float
    diameter_mm: float
    thickness_mm: float
    depth_mm: float


@dataclass(frozen=True, eq=False)
class PatchEvidence:
    sequence: str
    grid: Grid
    objects: list[Found]
    votes: Image
    searched: Image
    least_distance_mm: float


def analyze(study: Study, parameters: PatchParameters) -> PatchEvidence:
    sequence, flat = next(name for name in _SEQUENCE_ORDER if name in study.scans), bool(study.output_grid.area_unit)
    spacing_mm = _PICTURE_SPACING_MM if flat else _VOLUME_SPACING_MM
    grid = study.working_grid(spacing_mm)
    levels = study.uncentered(sequence, grid, spacing_mm / study.mm_per_unit)
    inside = study.tissue(sequence).mask_on(grid)
    classes = contrast.intensity_classes(levels[inside])
    distance_mm = contrast.least_distance_mm(
        inside.sum(axis=(1, 2)).max() * spacing_mm**2 if not flat else inside.sum()
    )
    # The paper measures from the outside of the head. A brain mask's edge lies that much further in.
    depth_mm = _depth_mm(inside, spacing_mm) + (0 if flat else _SKULL_AND_SCALP_MM - 4)
    if flat:
        inside &= depth_mm > distance_mm
    within = contrast.cerebrum(levels, inside, classes)

    brightest = np.percentile(levels[inside], 99.9) if inside.any() else 1
    scaled = np.clip(0.5 + (levels - classes[1]) / max(2 * (brightest - classes[1]), 0.5), 0, 1) * inside
    floor = 0.5 + 0.12 * classes[1] / max(2 * (brightest - classes[1]), 0.5)
    images = [contrast.raised_contrast(scaled, within)] * parameters.contrast_steps + [
        scaled
    ] * parameters.original_pass
    images = [np.maximum(image - floor, 0) for image in images]
    size = round(parameters.patch_mm / spacing_mm)

    def seeds_of(shift: int) -> Mask:
        found = (counting.seeds_on_grid(one, size, shift * size // 4, bool(parameters.second_pass)) for one in images)
        return np.any([np.zeros(grid.shape, bool), *found], axis=0)

    seeds = np.array(list(map_each(seeds_of, range(parameters.shifts)).values()))
    blobs, votes = _grown(levels * inside, inside, seeds.any(axis=0), spacing_mm), np.zeros(grid.shape, np.uint8)
    objects = []
    for blob in blobs:
        count = int(seeds[:, *blob.box][:, blob.mask].any(axis=1).sum())
        votes[blob.box][blob.mask] = count
        dimensions = 2 if flat else 3
        diameter_mm = spacing_mm * (blob.mask.sum() / (np.pi / 4 if flat else np.pi / 6)) ** (1 / dimensions)
        height = _height(blob, Image(levels, grid), study, sequence, 1 if blob.large else parameters.enlargement)
        thickness_mm = 2 * _depth_mm(blob.mask, spacing_mm).max() if blob.large else 0
        depth = float(np.median(depth_mm[blob.box][blob.mask]))
        objects.append(Found(height, count, blob.contrast, float(diameter_mm), float(thickness_mm), depth))
    searched = Image(images[0] if images else scaled, grid)
    return PatchEvidence(sequence, study.brain.grid, objects, Image(votes, grid), searched, distance_mm)


def _depth_mm(mask: Mask, spacing_mm: float) -> Array:
    return ndimage.distance_transform_cdt(mask, "taxicab") * np.float32(0.8 * spacing_mm)


def _grown(levels: Array, inside: Mask, seeds: Mask, spacing_mm: float) -> list[Blob]:
    """The bulkiest first. Each object is removed, with the seeds in it, before the next is sought."""
    smooth = ndimage.gaussian_filter(levels, 1.2 / spacing_mm)
    bulk, places = morphology.erode(smooth, round(3 / spacing_mm)), np.argwhere(seeds)
    taken, tried, blobs = np.zeros(levels.shape, bool), np.zeros(levels.shape, bool), []

    def keep(blob: Blob | None) -> None:
        if blob and not (taken[blob.box] & blob.mask).any():
            taken[blob.box] |= morphology.dilate(blob.mask, 1)
            blobs.append(blob)

    attempts = 0
    for seed in places[np.argsort(-bulk[seeds], kind="stable")]:
        if bulk[tuple(seed)] < 1.2 or attempts == _MOST_LARGE:
            break
        if not (taken | tried)[tuple(seed)]:
            attempts += 1
            if blob := growing.grow_large(smooth, inside & ~taken, seed, spacing_mm):
                tried[blob.box] |= blob.mask
                keep(blob)
    places = places[growing.stands_out(levels, places, spacing_mm)]
    for seed in places[np.argsort(-levels[tuple(places.T)], kind="stable")][: 4 * _MOST_SMALL]:
        if not taken[tuple(seed)] and len(blobs) < _MOST_SMALL:
            keep(growing.grow_small(levels, inside, seed))
    return blobs


def _height(blob: Blob, levels: Image, study: Study, sequence: str, enlargement: int) -> Image:
    """The object and a margin for the edge to move in. Enlarged, it is drawn from the original pixels again."""
    box = bounding_box(blob.mask, 2)
    near, mask = levels.crop(blob.box).crop(box), blob.mask[box]
    reach = Image(morphology.dilate(mask, 2 if blob.large else 1), near.grid)
    if blob.large:
        voxels = ndimage.gaussian_filter(near.voxels, 0.6)
        near = Image(
            np.where(morphology.erode(mask, 1), np.maximum(voxels, (blob.core + 1) / 2 + 0.01), voxels), near.grid
        )
    elif enlargement > 1:
        fine = near.grid.resized(np.where(np.array(levels.grid.shape) > 1, 1 / enlargement, 1))
        scan = study.scans[sequence]
        original = scan.on(fine)
        slope, offset = np.polyfit(Image(original, fine).averaged_on(near.grid).ravel(), near.voxels.ravel(), 1)
        near = Image(ndimage.uniform_filter(slope * original + offset, enlargement), fine)
    brain = study.brain.crop(study.brain.grid.box_around(near.grid.corners))
    height = (near.on(brain.grid) - blob.surroundings) / max(blob.core - blob.surroundings, 1e-3)
    return Image(height * reach.mask_on(brain.grid) * brain.voxels, brain.grid)


def rejection(one: Found, least_distance_mm: float, parameters: PatchParameters) -> str | None:
    """Step (viii)'s vote and step (ix)'s tumor evaluation."""
    if one.contrast < parameters.min_contrast:
        return "faint"
    if one.votes < min(parameters.votes_needed, parameters.shifts):
        return "too few votes"
    if one.thickness_mm < _BULKY_MM and one.depth_mm < parameters.skull_distance * least_distance_mm:
        return "near the skull"
    return "too small" if one.diameter_mm < parameters.min_diameter_mm else None


def decide(evidence: PatchEvidence, parameters: PatchParameters) -> Outline:
    masks: dict[str | None, Mask] = {None: np.zeros(evidence.grid.shape, bool)}
    for one in evidence.objects:
        if one.contrast >= 0.75 * parameters.min_contrast:
            reason = rejection(one, evidence.least_distance_mm, parameters)
            if reason not in masks:
                masks[reason] = np.zeros(evidence.grid.shape, bool)
            masks[reason][evidence.grid.box_around(one.height.grid.corners)] |= one.height.voxels > parameters.edge
    images = {reason: Image(mask, evidence.grid).trimmed() for reason, mask in masks.items()}
    tumor = images.pop(None)
    return Outline(
        Labels(Image(tumor.voxels * np.uint8(EDEMA), tumor.grid), Shows(evidence.sequence in ("flair", "t2"), False)),
        dropped={str(reason): mask for reason, mask in images.items()},
        details={"sequence": evidence.sequence},
    )


def likelihoods(evidence: PatchEvidence) -> list[Image]:
    searched = evidence.searched
    return [Image(searched.voxels / (searched.voxels.max() or 1), searched.grid)]
