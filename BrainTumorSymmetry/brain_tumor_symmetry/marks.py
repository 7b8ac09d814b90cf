"""What a user tells the texture method: strokes on the scans, or the equations that it learned from another's."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import InputError
from .grid import Grid, Mask
from .image import Image

TUMOR, HEALTHY, GRAY, WHITE, FLUID = range(1, 6)
CLASSES = {TUMOR: "Tumor", HEALTHY: "Healthy", GRAY: "Gray matter", WHITE: "White matter", FLUID: "CSF"}
# In the order in which they are tried: "not tumor" is healthy.
_NAMES = {
    GRAY: r"gr[ae]y|^gm$",
    WHITE: r"white|^wm$",
    FLUID: r"csf|fluid|ventricle",
    HEALTHY: r"healthy|(?<!ab)normal|background|other|no[nt]?.?tumou?r",
    TUMOR: r"tumou?r|lesion|edema|enhancing|necro|abnormal|mass",
}


@dataclass(frozen=True, eq=False)
class Marks:
    """`strokes` has the values of `CLASSES`. `equations` are those of an earlier report's method details."""

    strokes: Image | None = None
    equations: Mapping[str, Any] | None = None


def marks_from_segments(segments: Iterable[tuple[str, Mask]], grid: Grid, source: str) -> Marks:
    """From named masks, as Slicer's segmentations hold them."""
    values = np.zeros(grid.shape, np.uint8)
    for name, mask in segments:
        meaning = next((value for value, words in _NAMES.items() if re.search(words, name.lower())), None)
        if meaning is None and mask.any():
            raise InputError(
                f'{source}: cannot tell what the segment "{name}" marks. Name it {", ".join(CLASSES.values())}.'
            )
        values[mask] = meaning or 0
    return Marks(Image(values, grid, source).trimmed())
