"""One function for each command: files in, files out. All raise InputError for bad input."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from .errors import InputError
from .evaluation.scores import RegionScores, compare
from .io.folders import find_scans
from .io.images import read_image
from .io.label_files import read_labels
from .io.nifti import write_nifti
from .io.results import write_result
from .methods import DEFAULT_METHOD
from .parallel import map_each, map_values
from .phantom.head import synthetic_head
from .pipeline import Result, measure_labels, segment_scans
from .prepare import BRAIN_EXTRACTIONS
from .prepare.preparation import prepare
from .progress import Progress, Stage, silent
from .segments import stamp

PathLike = str | Path


@dataclass(frozen=True)
class Evaluation:
    """Scores by region, and how each file's values were understood."""

    regions: dict[str, RegionScores | None]
    labels_convention: str
    reference_convention: str


def segment(
    folder: PathLike | None = None,
    *,
    out: PathLike | None = None,
    t1: PathLike | None = None,
    t1c: PathLike | None = None,
    t2: PathLike | None = None,
    flair: PathLike | None = None,
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, object] | None = None,
    reference: str | None = None,
    brain_mask: PathLike | None = None,
    brain_extraction: str = BRAIN_EXTRACTIONS[0],
    weights: PathLike | None = None,
    progress: Progress = silent,
) -> Result:
    """Outline and measure the tumor in a folder's scans, or in the named ones, and write the result to `out`."""
    progress(Stage.READ)
    files = _scan_files(folder, t1=t1, t1c=t1c, t2=t2, flair=flair)
    result = segment_scans(
        map_values(read_image, files),
        method=method,
        settings=settings,
        brain_mask=read_image(brain_mask) if brain_mask else None,
        brain_extraction=brain_extraction,
        reference=reference,
        weights=Path(weights) if weights else None,
        progress=progress,
    )
    return _written(result, out, progress, brain=brain_mask, **files)


def measure(
    labels: PathLike,
    folder: PathLike | None = None,
    *,
    out: PathLike | None = None,
    t1: PathLike | None = None,
    t1c: PathLike | None = None,
    t2: PathLike | None = None,
    flair: PathLike | None = None,
    convention: str | None = None,
    brain_mask: PathLike | None = None,
    progress: Progress = silent,
) -> Result:
    """Measure a label file. With its scans, the report also has sides and pictures."""
    progress(Stage.READ)
    file = read_labels(labels, convention)
    files, study = {}, None
    if any((folder, t1, t1c, t2, flair)):
        files = _scan_files(folder, t1=t1, t1c=t1c, t2=t2, flair=flair)
        scans = map_values(read_image, files)
        progress(Stage.PREPARE)
        study = prepare(scans, brain_mask=read_image(brain_mask) if brain_mask else None)
        points = file.labels.image.points()
        if len(points) and study.brain.grid.contains(points).mean() < 0.5:
            raise InputError(f"{labels}: most labels lie outside the brain in {study.brain.source}.")
    progress(Stage.MEASURE)
    result = measure_labels(file.labels, study)
    inputs = result.report.inputs | {"labels": Path(labels).name}
    result = replace(result, report=replace(result.report, inputs=inputs, convention=file.convention))
    return _written(result, out, progress, labels=labels, brain=brain_mask, **files)


def evaluate(
    labels: PathLike, reference: PathLike, *, convention: str | None = None, reference_convention: str | None = None
) -> Evaluation:
    """Score a label file against another. `convention` serves both, unless the reference has its own."""
    found, truth = read_labels(labels, convention), read_labels(reference, reference_convention or convention)
    return Evaluation(compare(found.labels, truth.labels), found.convention, truth.convention)


def demo(out: PathLike, *, method: str = DEFAULT_METHOD, progress: Progress = silent) -> tuple[Result, Result]:
    """Write a synthetic head to `out`/synthetic and segment it. Returns the result and the measured truth."""
    progress(Stage.READ)
    scans, truth = synthetic_head()
    folder = Path(out) / "synthetic"
    folder.mkdir(parents=True, exist_ok=True)
    map_each(lambda name: write_nifti(scans[name], folder / f"{name}.nii.gz"), scans)
    write_nifti(truth.image, folder / "truth.nii.gz", stamp(truth))
    return segment(folder, out=out, method=method, progress=progress), measure_labels(truth)


def _given(paths: Mapping[str, PathLike | None]) -> dict[str, Path]:
    return {name: Path(path) for name, path in paths.items() if path}


def _scan_files(folder: PathLike | None, **named: PathLike | None) -> dict[str, Path]:
    return find_scans(Path(folder) if folder else None, _given(named))


def _written(result: Result, out: PathLike | None, progress: Progress, **inputs: PathLike | None) -> Result:
    if out is not None:
        progress(Stage.WRITE)
        write_result(result, Path(out), _given(inputs))
    return result
