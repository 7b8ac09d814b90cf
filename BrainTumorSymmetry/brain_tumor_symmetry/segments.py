"""How each label value is named, colored and coded, in files and in Slicer alike."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .errors import InputError
from .grid import Array, Mask
from .labels import CAVITY, EDEMA, ENHANCING, NECROSIS, REGIONS, Labels, Shows

VALUE_TAG, STAMP_TAG = "BrainTumorSymmetry.Label", "BrainTumorSymmetry.Stamp"
STAMP = re.compile(r"BrainTumorSymmetry whole=([01]) core=([01]) sha=(\w+)")
OPACITY_3D = {EDEMA: 0.3, ENHANCING: 0.9}


@dataclass(frozen=True)
class Segment:
    value: int
    name: str
    color: tuple[float, float, float]
    code: str

    @property
    def identifier(self) -> str:
        return f"Label_{self.value}"

    @property
    def terminology(self) -> str:
        """The coded term, serialized as Slicer does it: a morphological abnormality of the brain."""
        return (
            "Segmentation category and type - DICOM master list"
            f"~SCT^49755003^Morphologically Altered Structure~{self.code}~^^"
            "~Anatomic codes - DICOM master list~SCT^12738006^Brain~^^"
        )


_GREEN = (0.25, 0.8, 0.4)
_NECROSIS = Segment(NECROSIS, REGIONS["necrosis"].title, (0.25, 0.55, 1.0), "SCT^6574001^Necrosis")
_EDEMA = Segment(EDEMA, REGIONS["edema"].title, _GREEN, "SCT^79654002^Edema")
_ENHANCING = Segment(ENHANCING, REGIONS["enhancing"].title, (1.0, 0.35, 0.2), "NCIt^C113842^Enhancing Lesion")
_CAVITY = Segment(CAVITY, "Resection cavity", (0.75, 0.6, 0.9), "SCT^2483006^Cavity")
_WHOLE_TUMOR = Segment(EDEMA, REGIONS["whole_tumor"].title, _GREEN, "SCT^108369006^Neoplasm")
_ABNORMAL = Segment(EDEMA, "Abnormal tissue", _GREEN, "SCT^4147007^Mass")

# In the order in which they are tried, and in which overlapping segments give way: inner parts first.
_NAMES = {
    CAVITY: r"cavity",
    ENHANCING: r"(?<!non-)(?<!non )(?<!non)enhancing(?! core)|^enhancing core|^et$",
    NECROSIS: r"necro|core|non.?enhancing|^(ncr|netc?|tc)$",
    EDEMA: r"edema|whole|^(ed|snfh|wt)$",
}


def segments_of(labels: Labels) -> list[Segment]:
    """One segment for each value that could be measured, even if it is empty."""
    outer = (_EDEMA if labels.shows.core else _WHOLE_TUMOR) if labels.shows.whole else _ABNORMAL
    segments = [_NECROSIS, outer, _ENHANCING] if labels.shows.core else [outer]
    return [*segments, _CAVITY] if labels.image.voxels.max() == CAVITY else segments


def bound_color(number: int) -> tuple[float, float, float]:
    """For an outline's bounds, which come in pairs of a lower and an upper one, region by region."""
    red, green, blue = (_WHOLE_TUMOR, _NECROSIS, _ENHANCING)[number // 2 % 3].color
    pale = 0.6 * (number % 2)
    return red + pale * (1 - red), green + pale * (1 - green), blue + pale * (1 - blue)


def segment_meaning(name: str, tags: str) -> int | None:
    """The label value of a segment. Its name wins over our tag, for a reader who renames a segment means it."""
    if named := next((value for value, words in _NAMES.items() if re.search(words, name.lower())), None):
        return named
    tagged = re.search(rf"{re.escape(VALUE_TAG)}:([1-4])\|", tags)
    return int(tagged[1]) if tagged else None


def merged_segments(
    segments: Sequence[tuple[str, int | None, Mask]], shape: tuple[int, ...], source: str
) -> tuple[Array, Shows]:
    """Label values from segments that may overlap, each given as its name, its meaning and its mask."""
    if unknown := [name for name, meaning, mask in segments if not meaning and mask.any()]:
        raise InputError(
            f'{source}: cannot tell what the segment "{unknown[0]}" is. '
            'Put "edema", "necrosis", "enhancing" or "cavity" in its name.'
        )
    values = np.zeros(shape, np.uint8)
    for value in reversed(_NAMES):
        for _, meaning, mask in segments:
            if meaning == value:
                values[mask] = value
    present = {meaning for _, meaning, _ in segments}
    return values, Shows(whole=EDEMA in present, core=ENHANCING in present)


def stamp(labels: Labels) -> str:
    """A line for headers and tags that says what the labels show, and lets a later reader notice edits."""
    shows = labels.shows
    return f"BrainTumorSymmetry whole={shows.whole:d} core={shows.core:d} sha={digest(labels.image.voxels)}"


def read_stamp(text: str, values: Array) -> Shows | None:
    """What stamped labels show. Core that someone has painted in since then counts as shown."""
    if not (match := STAMP.search(text)):
        return None
    return Shows(match[1] == "1", match[2] == "1" or bool(((values == NECROSIS) | (values == ENHANCING)).any()))


def digest(values: Array) -> str:
    return hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()[:16]
