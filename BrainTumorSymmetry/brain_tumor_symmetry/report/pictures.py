"""Slices with outlines, drawn without OpenGL, in the radiological convention."""

import base64
import io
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

    @property
    def axes(self) -> Array:
        """Unit columns: away from the viewer, down and rightward."""
        return np.column_stack([np.cross(self.rightward, self.down), self.down, self.rightward])

    def grid(self, around: Array, point: Array, pixel_mm: float, margin_mm: float) -> Grid:
        """One slice through `point`, wide enough for the positions `around`."""
        normal = self.axes[:, 0]
        grid = Grid.around(around - np.outer((around - point) @ normal, normal), pixel_mm, self.axes, margin_mm)
        return grid.crop((slice(middle := grid.shape[0] // 2, middle + 1), *(slice(0, n) for n in grid.shape[1:])))


VIEWS = {
    "Axial": View(_POSTERIOR, _LEFT, "RL"),
    "Coronal": View(_INFERIOR, _LEFT, "RL"),
    "Sagittal": View(_INFERIOR, _POSTERIOR, "AP"),
}


def slice_picture(study: Study, sequence: str, labels: Labels, point: Array, view: View) -> PIL.Image.Image:
    """The plane through `point`. A single picture is shown as it is, whatever the view."""
    grid = study.output_grid
    if not grid.area_unit:
        grid = view.grid(study.brain_outline[::20], point, _PIXEL_MM, _MARGIN_MM)
    black, white = study.cached(("window", sequence), lambda: _window(study.scans[sequence], study.brain))
    gray = (study.scans[sequence].on(grid, fill=black).squeeze() - black) / ((white - black) or 1)
    pixels = np.repeat(np.clip(gray, 0, 1)[..., None], 3, axis=2)
    values = labels.image.on(grid, nearest=True)
    for segment in segments_of(labels):
        mask = values == segment.value
        pixels[(mask & ~morphology.erode(mask, 2)).squeeze()] = segment.color
    return lettered(pixels, view, study)


def lettered(pixels: Array, view: View, study: Study) -> PIL.Image.Image:
    """Colors from 0 to 1 as a picture. Its sides are lettered only where the orientation is known."""
    picture = PIL.Image.fromarray((pixels * 255).astype(np.uint8))
    if study.has_sides:
        draw, font = ImageDraw.Draw(picture), ImageFont.load_default(18)
        for letter, x in zip(view.letters, (11, picture.width - 11), strict=True):
            draw.text((x, picture.height / 2), letter, "yellow", font, "mm", stroke_width=2, stroke_fill="black")
    return picture


def embedded(picture: PIL.Image.Image) -> str:
    """As the address of an HTML image."""
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=88, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def telling_sequences(study: Study) -> list[str]:
    """The one that shows edema best, and the one that shows enhancement."""
    fluid = "flair" if "flair" in study.scans else "t2"
    return [name for name in (fluid, "t1c") if name in study.scans] or ["t1"]


def _window(scan: Image, brain: Image) -> tuple[float, float]:
    sparse = (slice(None, None, 4),) * 3
    indices = np.rint(scan.grid.to_index(brain.grid.to_world(4 * np.argwhere(brain.voxels[sparse])))).astype(int)
    levels = scan.voxels[tuple(np.clip(indices, 0, np.array(scan.grid.shape) - 1).T)]
    return float(scan.voxels[sparse].min()), float(np.percentile(levels, 99.9) + 0.5 * levels.std())
