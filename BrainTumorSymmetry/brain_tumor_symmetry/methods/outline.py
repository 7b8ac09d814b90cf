"""What `decide` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..image import Image
from ..labels import Labels


@dataclass(frozen=True, eq=False)
class Outline:
    """A method's answer.

    Attributes
    ----------
    labels
        On a box of the reference's grid.
    dropped
        Masks of the candidates that were left out, by the reason.
    ranges_ml
        For each region, the volumes between which the truth is expected, if the method can tell.
    review_flags
        Reasons to doubt this answer, in plain words.
    details
        Whatever else the method wants in the report, as plain JSON values.
    """

    labels: Labels
    dropped: Mapping[str, Image] = field(default_factory=dict)
    ranges_ml: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    review_flags: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
