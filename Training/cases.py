"""Labeled cases, prepared once and kept on disk in the form that sampling reads fastest."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage

from brain_tumor_symmetry.errors import InputError
from brain_tumor_symmetry.grid import Array, Grid, bounding_box
from brain_tumor_symmetry.image import Image
from brain_tumor_symmetry.io.folders import find_scans
from brain_tumor_symmetry.io.images import read_image
from brain_tumor_symmetry.io.label_files import read_labels
from brain_tumor_symmetry.labels import NESTED_REGIONS
from brain_tumor_symmetry.prepare.study import prepare
from brain_tumor_symmetry.sequences import SEQUENCES

IMAGES, LABELS, DEPTH = slice(0, 4), slice(4, 7), 7
_MARGIN_MM = 12
_LANDMARKS = 2000


@dataclass(frozen=True)
class Case:
    """A brain at 1 mm, upright, with positions in millimeters from the middle of its mid-sagittal plane.

    Attributes
    ----------
    voxels
        On the last axis: four z-scored sequences (NaN where the brain has no data), the three nested regions, and
        the depth below the brain's surface. Sequences and regions are averaged over 2 mm, as at inference.
    black
        The z-score of no signal, for each sequence; NaN for a sequence that the case lacks.
    brain, tumor
        Random positions in each.
    """

    voxels: Array
    black: Array
    brain: Array
    tumor: Array

    def at(self, positions: Array) -> Array:
        """The channels, first, at positions given as (3, ...). The nearest voxel is close enough after averaging."""
        flat = np.zeros(positions.shape[1:], np.int32)
        for along, size in zip(positions, self.voxels.shape, strict=False):
            flat = flat * size + np.clip(along + size / 2, 0, size - 1).astype(np.int32)
        rows = self.voxels.reshape(-1, self.voxels.shape[-1]).take(flat, axis=0)
        return np.moveaxis(rows, -1, 0).astype(np.float32, order="C")


def load_case(folder: Path, label_file: Path, cache: Path) -> Case:
    voxels, facts = cache / f"{folder.name}.npy", cache / f"{folder.name}.npz"
    if not facts.exists() or any(path.stat().st_mtime > facts.stat().st_mtime for path in folder.iterdir()):
        case = _prepared(folder, label_file)
        cache.mkdir(parents=True, exist_ok=True)
        np.save(voxels, case.voxels)
        np.savez(facts, black=case.black, brain=case.brain, tumor=case.tumor)
    with np.load(facts) as stored:
        return Case(np.asarray(np.load(voxels, mmap_mode="r")), **stored)


def _prepared(folder: Path, label_file: Path) -> Case:
    study = prepare({name: read_image(path) for name, path in find_scans(folder, {}).items()})
    labels = read_labels(label_file).labels
    if not labels.shows.core and labels.image.voxels.any():
        raise InputError(f"{label_file}: has one value only, and training needs edema, core and enhancing tumor apart.")
    grid = study.plane.grid_around(study.brain_outline, 1, _MARGIN_MM)
    brain = study.brain.mask_on(grid)
    voxels, black = np.full((*grid.shape, DEPTH + 1), np.nan, np.float16), np.full(len(SEQUENCES), np.nan, np.float32)
    for channel, name in enumerate(SEQUENCES):
        if name in study.scans:
            z_scores, tissue = study.aligned(name), study.tissue(name)
            voxels[..., channel] = np.where(
                brain & ~tissue.mask_on(grid), np.nan, z_scores.averaged_on(grid, width_mm=2)
            )
            black[channel] = np.percentile(z_scores.voxels[tissue.voxels], 0.05)
    for channel, region in enumerate(NESTED_REGIONS, LABELS.start):
        mask = labels.mask(region)
        voxels[..., channel] = Image(mask, labels.image.grid).crop(bounding_box(mask, 3)).averaged_on(grid, width_mm=2)
    voxels[..., DEPTH] = _depth_mm(study.brain, grid)
    return Case(voxels, black, _landmarks(brain), _landmarks(voxels[..., LABELS.start] > 0.5))


def _depth_mm(brain: Image, grid: Grid) -> Array:
    coarse = Grid.around(grid.corners, 2, grid.affine[:3, :3], margin_mm=2)
    inside = brain.mask_on(coarse)
    depth = np.where(
        inside, ndimage.distance_transform_edt(inside) - 0.5, 0.5 - ndimage.distance_transform_edt(~inside)
    )
    return Image(2 * depth, coarse).on(grid)


def _landmarks(mask: Array) -> Array:
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(mask))[:_LANDMARKS]
    return (np.column_stack(np.unravel_index(chosen, mask.shape)) - (np.array(mask.shape) - 1) / 2).astype(np.float32)
