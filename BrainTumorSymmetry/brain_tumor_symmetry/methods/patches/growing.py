"""Region growing from the seeds. Sizes are in voxels of the working grid, and levels are multiples of the median."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ... import morphology
from ...grid import Array, Box, Mask, bounding_box

_NEAR = 7
_LEAST_RISE = 0.1
_LARGE_LEVEL = 1.15


@dataclass(frozen=True, eq=False)
class Blob:
    """An object within a `box`, with the level of its core, of its surroundings, and of their bright side."""

    box: Box
    mask: Mask
    core: float
    surroundings: float
    rim: float
    large: bool

    @property
    def contrast(self) -> float:
        return self.core / self.rim - 1


def stands_out(levels: Array, seeds: Array, spacing_mm: float) -> Mask:
    """Which seeds are brighter than nearly all of a sphere around them. It spares growing from every fold of cortex."""
    directions = np.argwhere(np.ones([3 if size > 1 else 1 for size in levels.shape])) - (np.array(levels.shape) > 1)
    directions = directions[directions.any(axis=1)]
    offsets = np.rint(8 / spacing_mm * directions / np.linalg.norm(directions, axis=1, keepdims=True)).astype(int)
    around = levels[tuple(np.moveaxis(np.clip(seeds[:, None] + offsets, 0, np.array(levels.shape) - 1), -1, 0))]
    return levels[tuple(seeds.T)] > (1 + _LEAST_RISE) * np.percentile(around, 85, axis=1)


def grow_small(levels: Array, inside: Mask, seed: Array) -> Blob | None:
    """What is connected to the seed above half its height over the surroundings, unless that runs off."""
    box = tuple(
        slice(max(at - _NEAR, 0), min(at + _NEAR + 1, size)) for at, size in zip(seed, levels.shape, strict=True)
    )
    near, center = levels[box], tuple(seed - [side.start for side in box])
    floor = float(np.median(near[inside[box]]))
    for height in (0.5, 0.7):
        pieces, _ = ndimage.label(near > floor + height * (near[center] - floor))
        mask = pieces == pieces[center]
        extent = bounding_box(mask)
        if pieces[center] and all(side.stop - side.start <= _NEAR + 2 for side in extent):
            return _described(levels, inside, box, mask, large=False)
    return None


def grow_large(smooth: Array, inside: Mask, seed: Array, spacing_mm: float) -> Blob | None:
    """Twice, each time above half the height of the core. An opening keeps it from running through the cortex."""
    core, start = smooth[tuple(seed)], np.zeros(smooth.shape, bool)
    start[tuple(seed)] = True
    radius = round(3 / spacing_mm)
    for height in (0.6, 0.5):
        bright = inside & (smooth > max(1 + height * (core - 1), _LARGE_LEVEL))
        trunk = morphology.connected_to(morphology.erode(bright, radius), morphology.dilate(start, radius))
        if not trunk.any():
            return None
        core = np.median(smooth[trunk])
    box = bounding_box(trunk, radius + 5)
    mask = morphology.dilate(trunk[box], radius + 1) & bright[box]
    return _described(smooth, inside, box, morphology.fill_holes(morphology.closing(mask, radius)), large=True)


def _described(levels: Array, inside: Mask, box: Box, mask: Mask, large: bool) -> Blob | None:
    near = morphology.dilate(mask, 1)
    shell = levels[box][morphology.dilate(near, 2) & ~near & inside[box]]
    if not shell.size:
        return None
    core = float(np.percentile(levels[box][mask], 65 if large else 85))
    surroundings, rim = np.percentile(shell, [50, 50 if large else 85]).tolist()
    return Blob(box, mask, core, min(surroundings, 1) if large else surroundings, max(rim, 0.9), large)
