"""Finding the sequences in a folder by file name."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError
from ..sequences import SEQUENCES, sequence_of
from .images import SUFFIXES


def find_scans(folder: Path | None, chosen: Mapping[str, Path]) -> dict[str, Path]:
    """The file of each sequence: the one that the user chose, or else the one in `folder` that is named for it."""
    found, taken = dict(chosen), [path.resolve() for path in chosen.values()]
    if twice := [path for path in chosen.values() if taken.count(path.resolve()) > 1]:
        raise InputError(f"{twice[0]}: is given for more than one sequence.")
    if folder is not None:
        if not folder.is_dir():
            cause = "is a file. Name its sequence, as in --flair FILE" if folder.exists() else "no such folder"
            raise InputError(f"{folder}: {cause}.")
        files = [path for path in sorted(folder.iterdir()) if _is_image(path) and path.resolve() not in taken]
        for sequence, title in SEQUENCES.items():
            candidates = [path for path in files if sequence_of(path.name) == sequence and sequence not in chosen]
            if len(candidates) > 1:
                names = ", ".join(path.name for path in candidates)
                raise InputError(f"{folder}: several files could be {title} ({names}). Choose with --{sequence}.")
            if candidates:
                found[sequence] = candidates[0]
    if not found:
        where = f"{folder}: no NIfTI, NRRD or MHA file here is named for a sequence" if folder else "No scans given"
        raise InputError(f"{where}. Name the files with --t1, --t1c, --t2 and --flair.")
    return {sequence: found[sequence] for sequence in SEQUENCES if sequence in found}


def _is_image(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and not path.name.startswith(".")


def find_labeled_cases(root: Path) -> dict[Path, Path]:
    """The folders directly under `root` that hold a label file with "seg" in its name, each with that file."""
    if not root.is_dir():
        raise InputError(f"{root}: no such folder.")
    cases: dict[Path, Path] = {}
    for path in sorted(root.glob("*/*")):
        if _is_image(path) and "seg" in re.split(r"[^a-z]+", path.name.lower()):
            if path.parent in cases:
                raise InputError(f"{path.parent}: both {cases[path.parent].name} and {path.name} could be the labels.")
            cases[path.parent] = path
    if not cases:
        raise InputError(f'{root}: no folder in it holds a label file with "seg" in its name.')
    return cases
