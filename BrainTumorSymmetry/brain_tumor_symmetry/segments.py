"""How each label value is named, colored and coded, in files and in Slicer alike."""

import hashlib
import re
from dataclasses import dataclass

import numpy as np

from .grid import Array
from .labels import CAVITY, EDEMA, ENHANCING, NECROSIS, REGIONS, Labels, Shows

VALUE_TAG, STAMP_TAG = "BrainTumorSymmetry.Label", "BrainTumorSymmetry.Stamp"
STAMP = re.compile(r"BrainTumorSymmetry whole=([01]) core=([01]) sha=(\w+)")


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


def segments_of(labels: Labels) -> list[Segment]:
    """One segment for each value that could be measured, even if it is empty."""
    outer = (_EDEMA if labels.shows.core else _WHOLE_TUMOR) if labels.shows.whole else _ABNORMAL
    segments = [_NECROSIS, outer, _ENHANCING] if labels.shows.core else [outer]
    return [*segments, _CAVITY] if labels.image.voxels.max() == CAVITY else segments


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
