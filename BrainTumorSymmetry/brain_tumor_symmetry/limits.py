"""What an image's header must say before any memory is spent on it."""

import math

import numpy as np

from .errors import InputError
from .grid import Grid

MAX_VOXELS = 400_000_000
MAX_EXTENT_MM = 1000


def check_grid(grid: Grid, source: str) -> None:
    if min(grid.shape) < 1 or not np.isfinite(grid.affine).all() or grid.voxel_ml < 1e-15:
        raise InputError(f"{source}: the header gives no usable size or voxel spacing.")
    if (count := math.prod(grid.shape)) > MAX_VOXELS:
        raise InputError(f"{source}: has {count:,} voxels, and the limit is {MAX_VOXELS:,}.")
    if (extent := (grid.spacing_mm * grid.shape).max()) > MAX_EXTENT_MM:
        raise InputError(
            f"{source}: spans {extent:,.0f} mm, and the limit is {MAX_EXTENT_MM:,} mm. Check its voxel spacing."
        )
