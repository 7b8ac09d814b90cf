"""One case of a cohort: where its scans are, and the record that a finished one leaves."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from ..io.files import files_under
from ..io.folders import Source, find_scans
from ..version import __version__

RECORD_FILE = "case.json"


@dataclass(frozen=True)
class Case:
    """`name` is a relative path with forward slashes, and all other paths are absolute.

    Attributes
    ----------
    place, scans, study, brain_mask
        As `segment` takes them: the folder, and the sequences that are named.
    reference, convention
        Labels to score against, and what their values mean.
    """

    name: str
    place: str | None = None
    scans: dict[str, str] = field(default_factory=dict)
    study: str | None = None
    brain_mask: str | None = None
    reference: str | None = None
    convention: str | None = None
    date: str | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        return {"folder": self.place, "study": self.study, "brain_mask": self.brain_mask, **self.scans}

    def sources(self, channels: tuple[str, ...] = ()) -> dict[str, Source]:
        chosen = {name: Path(path) for name, path in self.scans.items()}
        return find_scans(Path(self.place) if self.place else None, chosen, channels, self.study)

    def fingerprint(self, options: Mapping[str, Any], out: Path) -> str:
        """It changes with the settings, the program, and the size or time of any input but the reference."""
        given = (self.place, self.brain_mask, options.get("weights"), *self.scans.values())
        paths = [path for one in given if one and (path := Path(one)).exists()]
        files = [file for path in paths for file in (files_under(path) if path.is_dir() else [path])]
        facts = [
            (file.name, stat.st_size, stat.st_mtime_ns)
            for file in files
            if str(file) != self.reference and not file.is_relative_to(out)
            for stat in [file.stat()]
        ]
        text = json.dumps([__version__, self.arguments, self.date, options, facts], sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Record:
    """case.json, beside a case's result."""

    case: Case
    options: dict[str, Any]
    fingerprint: str
    format: int = 1

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, default=str) + "\n"

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if the case has not been finished."""
        try:
            fields = json.loads((folder / RECORD_FILE).read_bytes())
            return cls(**fields | {"case": Case(**fields["case"])})
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            return None
