"""Writing a result folder without losing anything that is in it."""

import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..image import Image
from ..labels import Labels
from ..parallel import map_each
from ..pipeline import Result
from ..report.html import report_html
from ..report.tables import volumes_csv
from ..segments import digest, stamp
from .images import read_layers
from .label_files import read_labels
from .nifti import write_nifti
from .seg_nrrd import write_seg_nrrd

_LABEL_FILES, _BRAIN_FILE = ("segmentation.seg.nrrd", "labels.nii.gz"), "brain.nii.gz"


def write_result(result: Result, out: Path, inputs: Mapping[str, Path]) -> None:
    """Write all files, and only then move them into `out`. `inputs` are the files that were read, by their role."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file, where a folder for the results is needed.")
    writers = {name: write for name, write in _writers(result).items() if _replaceable(out / name, result, inputs)}
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=out) as staging:
        map_each(lambda name: writers[name](Path(staging, name)), writers)
        for name in writers:
            Path(staging, name).replace(out / name)
    from_elsewhere = not any(path.parent.samefile(out) for path in inputs.values())
    if result.study is None and from_elsewhere and _is_untouched_brain(out / _BRAIN_FILE):
        # It belongs to the result that was just replaced.
        (out / _BRAIN_FILE).unlink()


def _writers(result: Result) -> dict[str, Callable[[Path], object]]:
    labels = result.labels
    writers: dict[str, Callable[[Path], object]] = {
        _LABEL_FILES[0]: lambda path: write_seg_nrrd(labels, path),
        _LABEL_FILES[1]: lambda path: write_nifti(labels.image, path, stamp(labels)),
        "volumes.csv": lambda path: path.write_text(volumes_csv(result.report), "utf-8", newline=""),
        "report.html": lambda path: path.write_text(report_html(result), "utf-8"),
        "report.json": lambda path: path.write_text(result.report.to_json(), "utf-8"),
    }
    if result.study is not None:
        brain = Image(result.study.brain.mask_on(labels.image.grid).view(np.uint8), labels.image.grid)
        writers[_BRAIN_FILE] = lambda path: write_nifti(brain, path, _brain_stamp(brain))
    return writers


def _replaceable(path: Path, result: Result, inputs: Mapping[str, Path]) -> bool:
    """False for a file that already holds what would be written and has to stay as it is."""
    if not path.exists():
        return True
    if path.is_dir():
        raise InputError(f"{path}: is a folder, where a result file belongs.")
    if role := next((role for role, given in inputs.items() if given.samefile(path)), None):
        if path.name not in {"labels": _LABEL_FILES, "brain": (_BRAIN_FILE,)}.get(role, ()):
            raise InputError(f"{path}: is an input, and the results would overwrite it. Choose another folder.")
        return False
    if path.name == _BRAIN_FILE and not _is_untouched_brain(path):
        raise _would_be_lost(path, "give it as --brain-mask")
    if path.name in _LABEL_FILES:
        with suppress(InputError):
            stored = read_labels(path)
            if stored.untouched or _same(stored.labels, result.labels):
                return stored.untouched
        raise _would_be_lost(path, "report on it with the measure command")
    return True


def _would_be_lost(path: Path, remedy: str) -> InputError:
    return InputError(
        f"{path}: has been edited, or was not written by this program, and would be lost. "
        f"Move it away, choose another folder, or {remedy}."
    )


def _brain_stamp(brain: Image) -> str:
    return f"BrainTumorSymmetry brain sha={digest(brain.voxels)}"


def _is_untouched_brain(path: Path) -> bool:
    try:
        (brain,), header = read_layers(path)
    except InputError:
        return False
    return header["descrip"] == _brain_stamp(brain)


def _same(first: Labels, second: Labels) -> bool:
    one, other = first.image.trimmed(), second.image.trimmed()
    offset = one.grid.offset_in(other.grid)
    return offset is not None and not offset.any() and np.array_equal(one.voxels, other.voxels)
