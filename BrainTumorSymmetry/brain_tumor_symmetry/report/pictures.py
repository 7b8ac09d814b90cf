"""Slices with outlines, drawn without OpenGL, in the radiological convention."""

from dataclasses import dataclass

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from .. import morphology
from ..grid import Array, Grid
from ..image import Image
from ..labels import Labels
from ..prepare.study import Study
from ..segments import segments_of

_PIXEL_MM, _MARGIN_MM = 0.5, 20
_LEFT, _POSTERIOR, _INFERIOR = -np.eye(3)


@dataclass(frozen=True)
class View:
    """The directions in the patient that run down and rightward in the picture, and the letters at its sides."""

    down: Array
    rightward: Array
    letters: str


VIEWS = {
    "Axial": View(_POSTERIOR, _LEFT, "RL"),
    "Coronal": View(_INFERIOR, _LEFT, "RL"),
    "Sagittal": View(_INFERIOR, _POSTERIOR, "AP"),
}


def slice_picture(study: Study, sequence: str, labels: Labels, point: Array, view: View) -> PIL.Image.Image:
    """The plane through `point`. Sides are lettered only where the orientation is known."""
    normal = np.cross(view.down, view.rightward)
    outline = study.brain_outline[::20]
    flattened = outline - np.outer((outline - point) @ normal, normal)
    grid = Grid.around(flattened, _PIXEL_MM, np.column_stack([normal, view.down, view.rightward]), _MARGIN_MM)
    grid = grid.crop((slice(middle := grid.shape[0] // 2, middle + 1), *(slice(0, size) for size in grid.shape[1:])))

    black, white = _window(study.scans[sequence], study.brain)
    gray = (study.scans[sequence].on(grid, fill=black)[0] - black) / ((white - black) or 1)
    pixels = np.repeat(np.clip(gray, 0, 1)[..., None], 3, axis=2)
    values = labels.image.on(grid, nearest=True)
    for segment in segments_of(labels):
        mask = values == segment.value
        pixels[(mask & ~morphology.erode(mask, 2))[0]] = segment.color

    picture = PIL.Image.fromarray((pixels * 255).astype(np.uint8))
    if study.output_grid.oriented:
        draw, font = ImageDraw.Draw(picture), ImageFont.load_default(18)
        for letter, x in zip(view.letters, (11, picture.width - 11), strict=True):
            draw.text((x, picture.height / 2), letter, "yellow", font, "mm", stroke_width=2, stroke_fill="black")
    return picture


def _window(scan: Image, brain: Image) -> tuple[float, float]:
    sparse = (slice(None, None, 4),) * 3
    indices = np.rint(scan.grid.to_index(brain.grid.to_world(4 * np.argwhere(brain.voxels[sparse])))).astype(int)
    levels = scan.voxels[tuple(np.clip(indices, 0, np.array(scan.grid.shape) - 1).T)]
    return float(scan.voxels[sparse].min()), float(np.percentile(levels, 99.9) + 0.5 * levels.std())
