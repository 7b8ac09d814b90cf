"""The same patient, stored or scanned another way. Tests and benchmarks share these."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from brain_tumor_symmetry.evaluation.overlap import overlap
from brain_tumor_symmetry.grid import Grid
from brain_tumor_symmetry.image import Image
from brain_tumor_symmetry.phantom.anatomy import ellipsoid_radius, world_positions


def dice(first, second):
    return overlap(first, second).dice


def reordered(image, order, flips):
    """With its array axes permuted and flipped, and every voxel still at its place in the patient."""
    voxels, affine = image.voxels.transpose(order), image.grid.affine[:, [*order, 3]].copy()
    for axis in flips:
        voxels = np.flip(voxels, axis)
        affine[:3, 3] += affine[:3, axis] * (voxels.shape[axis] - 1)
        affine[:3, axis] *= -1
    return replace(image, voxels=np.ascontiguousarray(voxels), grid=Grid(voxels.shape, affine))


def turn(grid, degrees):
    """The rotation about the grid's center by a rotation vector in RAS, as a 4 x 4 matrix."""
    matrix, center = np.eye(4), grid.corners.mean(axis=0)
    matrix[:3, :3] = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    matrix[:3, 3] = center - matrix[:3, :3] @ center
    return matrix


def moved(image, matrix):
    return replace(image, grid=Grid(image.grid.shape, matrix @ image.grid.affine))


def rescanned(image, matrix):
    """The patient moved by `matrix`, on an upright grid that still holds all of the head."""
    image = moved(image, matrix)
    grid = Grid.around(image.trimmed().grid.corners, image.grid.spacing_mm.min(), margin_mm=3)
    return Image(image.on(grid), grid)


def doubled(image, plane, side):
    """With one hemisphere (-1 left, 1 right) in place of the other, exactly symmetric about the plane."""
    grid = plane.grid_around(image.grid.corners, 1, 0)
    voxels = image.on(grid, nearest=True)
    half = grid.shape[2] // 2
    if side > 0:
        voxels[..., :half] = voxels[..., ::-1][..., :half]
    else:
        voxels[..., -half:] = voxels[..., ::-1][..., -half:]
    return Image(voxels, grid)


def ball(grid, center, radius_mm):
    return ellipsoid_radius(world_positions(grid), tuple(center), (radius_mm,) * 3) <= 1


def with_nodules(scans, nodules, gains):
    """With a synthetic lesion wherever the mask `nodules` is set: each sequence's median times its gain."""
    share = ndimage.gaussian_filter(nodules.astype(np.float32), 0.5)
    return {
        name: replace(
            scan, voxels=scan.voxels * (1 - share) + share * gains[name] * np.median(scan.voxels[scan.voxels > 0])
        )
        for name, scan in scans.items()
    }
