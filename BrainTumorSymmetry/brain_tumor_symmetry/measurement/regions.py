"""Volumes and areas. A volume is the voxel count times the voxel's volume, as in Slicer's Segment Statistics."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..grid import Array
from ..image import Image
from ..labels import CAVITY, REGIONS, Labels, Shows
from ..prepare.plane import Plane
from .lesions import SPECK_ML, Side, label_lesions, side_of

Volumes = dict[str, float | None]


@dataclass(frozen=True)
class Lesion:
    volume_ml: float
    side: Side | None
    centroid_ras_mm: list[float]
    volumes_ml: Volumes


@dataclass(frozen=True)
class SliceAreas:
    """The area of each measurable region on every slice along the grid's `axis` (i, j or k)."""

    axis: str
    spacing_mm: float
    areas_mm2: dict[str, list[float]]


def region_volumes(values: Array, voxel_ml: float, shows: Shows) -> Volumes:
    """None for the regions that cannot be measured."""
    counts = np.bincount(values[values > 0], minlength=CAVITY + 1)
    return {
        name: round(float(counts[list(region.values)].sum() * voxel_ml), 6) if shows.measures(name) else None
        for name, region in REGIONS.items()
    }


def measure_lesions(labels: Labels, plane: Plane | None) -> list[Lesion]:
    """Largest first, without specks. Sides are None without a plane."""
    labels = Labels(labels.image.trimmed(), labels.shows)
    grid = labels.image.grid
    numbers, volumes_ml = label_lesions(Image(labels.mask("whole_tumor"), grid))
    lesions = []
    for number, box in enumerate(ndimage.find_objects(numbers), 1):
        if volumes_ml[number] < SPECK_ML:
            break
        mask = numbers[box] == number
        points = Image(mask, grid.crop(box)).points()
        lesions.append(
            Lesion(
                round(float(volumes_ml[number]), 6),
                side_of(points, plane),
                points.mean(axis=0).round(2).tolist(),
                region_volumes(labels.image.voxels[box][mask], grid.voxel_ml, labels.shows),
            )
        )
    return lesions


def slice_areas(labels: Labels) -> SliceAreas:
    """The symmetry paper's equation 6. Their sum times the spacing is the volume."""
    grid = labels.image.grid
    axis = grid.slice_axis
    within = tuple(other for other in range(3) if other != axis)
    pixel_mm2 = float(np.linalg.norm(np.cross(*grid.affine[:3, within].T)))
    areas = {
        name: (np.count_nonzero(labels.mask(name), axis=within) * pixel_mm2).round(3).tolist()
        for name in REGIONS
        if labels.shows.measures(name)
    }
    return SliceAreas("kji"[axis], round(1000 * grid.voxel_ml / pixel_mm2, 6), areas)
