"""Random geometry and smooth random fields for augmentation."""

from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.spatial.transform import Rotation

from brain_tumor_symmetry.grid import Array


def lattice(shape: tuple[int, ...], spacing_mm: float) -> Array:
    """Positions, as (3, *shape), centered on 0."""
    axes = [((np.arange(size) - (size - 1) / 2) * spacing_mm).astype(np.float32) for size in shape]
    return np.stack(np.meshgrid(*axes, indexing="ij"))


def column(vector: ArrayLike) -> Array:
    """A vector, shaped to broadcast over channels or coordinates that come first."""
    return np.asarray(vector, np.float32).reshape(-1, 1, 1, 1)


def transformed(matrix: Array, positions: Array) -> Array:
    return np.tensordot(matrix.astype(np.float32), positions, 1)


def rotation(rng: Generator, degrees: tuple[float, float, float]) -> Array:
    """About the superior, anterior and right axes, each by a normal angle with the given deviation."""
    return Rotation.from_rotvec(rng.normal(0, degrees), degrees=True).as_matrix()


def smooth_field(rng: Generator, shape: tuple[int, ...], scale: float, count: int = 1) -> Array:
    """`count` random fields with a deviation near 1 that vary over about `scale` voxels."""
    knots = [int(size / scale) + 2 for size in shape]
    field = rng.standard_normal((count, *knots), np.float32)
    for number, size in zip(knots, shape, strict=True):
        field = np.tensordot(field, _spline(number, size), (1, 0))
    return field


@cache
def _spline(knots: int, size: int) -> Array:
    return np.array([ndimage.zoom(row, size / knots, order=3) for row in np.eye(knots)], np.float32)


def step(distance_mm: Array, width_mm: float = 2) -> Array:
    """The share of a voxel that lies on the positive side of a surface."""
    return np.clip(distance_mm / width_mm + 0.5, 0, 1)


def thick_slices(rng: Generator, voxels: Array, axis: int, thickness: float) -> Array:
    """Averaged into slices `thickness` voxels thick, and interpolated back."""
    index = np.arange(voxels.shape[axis])
    centers = np.arange(-rng.uniform(0, thickness), index.size + thickness, thickness)
    apart = np.abs(centers[:, None] - index)
    acquire = np.clip(thickness / 2 + 0.5 - apart, 1e-6, 1)
    blur = np.clip(1 - apart.T / thickness, 0, 1) @ (acquire / acquire.sum(axis=1, keepdims=True))
    return np.moveaxis(np.tensordot(blur.astype(np.float32), voxels, (1, axis)), 0, axis)
