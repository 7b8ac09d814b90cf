"""The tumor within a translucent brain, drawn without OpenGL by shading how deep each surface lies."""

from collections.abc import Iterator

import numpy as np
import PIL.Image
from scipy import ndimage

from ..grid import Array, Grid
from ..image import Image
from ..labels import Labels
from ..prepare.study import Study
from ..segments import OPACITY_3D, segments_of
from .pictures import VIEWS, lettered

_BRAIN_MM, _TUMOR_MM, _PIXEL_MM, _MARGIN_MM = 2.5, 1.0, 0.5, 20
_BRAIN_COLOR, _BRAIN_OPACITY = (0.85, 0.82, 0.8), 0.3
_LIGHT = np.array([0.8, -0.42, -0.42])
SOLID_VIEWS = {"From below": VIEWS["Axial"], "From the front": VIEWS["Coronal"], "From the left": VIEWS["Sagittal"]}


def solid_pictures(study: Study, labels: Labels) -> Iterator[tuple[str, PIL.Image.Image]]:
    """Inner parts are drawn over outer ones, so each shows through what surrounds it."""
    outline = study.brain_outline[::20]
    layers = [(_solid(study.brain, _BRAIN_MM), _BRAIN_COLOR, _BRAIN_OPACITY)]
    for segment in sorted(segments_of(labels), key=lambda one: (one.value not in OPACITY_3D, one.value)):
        if (mask := Image(labels.image.voxels == segment.value, labels.image.grid).trimmed()).voxels.any():
            opacity = OPACITY_3D.get(segment.value, 0.5) if labels.shows.core else 1
            layers.append((_solid(mask, _TUMOR_MM), segment.color, opacity))
    layers[1:] = sorted(layers[1:], key=lambda layer: layer[2])
    for title, view in SOLID_VIEWS.items():
        canvas = view.grid(outline, np.zeros(3), _PIXEL_MM, _MARGIN_MM)
        pixels = np.zeros((*canvas.shape[1:], 3), np.float32)
        for solid, color, opacity in layers:
            cover, light = (one.on(canvas)[0, ..., None] for one in _shaded(solid, view.axes))
            pixels += opacity * (light * np.array(color, np.float32) - cover * pixels)
        yield title, lettered(pixels, view, study)


def _solid(mask: Image, spacing_mm: float) -> Image:
    grid = Grid.around(mask.grid.corners, spacing_mm, margin_mm=3 * spacing_mm)
    return Image(ndimage.gaussian_filter(mask.on(grid), 0.9, truncate=2.5), grid)


def _shaded(solid: Image, axes: Array) -> tuple[Image, Image]:
    """How much of each pixel the solid covers, and its brightness there, on the plane through the origin."""
    order = solid.grid.affine[:3, :3].T @ axes
    voxels = np.flip(solid.voxels.transpose(np.abs(order).argmax(axis=0)), tuple(np.flatnonzero(order.sum(axis=0) < 0)))
    hit = (voxels > 0.4).argmax(axis=0)[None]
    inside, outside = np.take_along_axis(voxels, hit, 0)[0], np.take_along_axis(voxels, hit - 1, 0)[0]
    depth = hit[0] - (inside - 0.4) / np.maximum(inside - outside, 1e-3)
    cover = np.clip((voxels.max(axis=0) - 0.4) * 5, 0, 1)
    normals = np.array([np.ones_like(depth), *np.clip(np.gradient(np.where(cover > 0, depth, 1e3)), -4, 4)])
    light = 0.3 + 0.7 * np.clip(np.tensordot(_LIGHT, normals, 1) / np.linalg.norm(normals, axis=0), 0, 1)
    affine = np.eye(4)
    affine[:3, :3] = axes * solid.grid.spacing_mm[0]
    affine[:3, 3] = axes[:, 1:] @ (solid.grid.corners @ axes[:, 1:]).min(axis=0)
    grid = Grid((1, *cover.shape), affine)
    return Image(cover[None], grid), Image((light * cover)[None], grid)
