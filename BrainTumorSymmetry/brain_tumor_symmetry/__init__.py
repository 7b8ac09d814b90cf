"""Finds, outlines and measures brain tumors in MRI. Research software, not a medical device."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .version import __version__

if TYPE_CHECKING:
    from .cohort.command import batch
    from .commands import demo, evaluate, measure, segment
    from .longitudinal.command import follow_up

__all__ = ["InputError", "__version__", "batch", "demo", "evaluate", "follow_up", "measure", "segment"]

_HOMES = {"batch": ".cohort.command", "follow_up": ".longitudinal.command"}


def __getattr__(name: str) -> Any:
    """The commands load on first use, so that `--help` and Slicer's start do not wait for SciPy."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(importlib.import_module(_HOMES.get(name, ".commands"), __name__), name)
