"""From scans in memory to a result. The command line and Slicer both come through here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from .image import Image
from .labels import Labels
from .methods import DEFAULT_METHOD, find_method
from .methods.outline import Outline
from .prepare import BRAIN_EXTRACTIONS
from .prepare.study import Study, prepare
from .progress import Progress, Stage, silent
from .report.model import Report, build_report


@dataclass(frozen=True, eq=False)
class Result:
    """Labels on their output grid, with their report. `study` is None for labels measured without scans."""

    labels: Labels
    report: Report
    study: Study | None


def segment_scans(
    scans: Mapping[str, Image],
    *,
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, object] | None = None,
    brain_mask: Image | None = None,
    brain_extraction: str = BRAIN_EXTRACTIONS[0],
    reference: str | None = None,
    weights: Path | None = None,
    progress: Progress = silent,
) -> Result:
    """Outline and measure the tumor in scans keyed by sequence."""
    chosen = find_method(method)
    parameters = chosen.parameters.from_settings(settings or {})
    chosen.check_sequences(scans)
    progress(Stage.PREPARE)
    study = prepare(
        scans, brain_mask=brain_mask, brain_extraction=brain_extraction, reference=reference, weights=weights
    )
    progress(Stage.ANALYZE)
    outline = chosen.decide(chosen.analyze(study, parameters), parameters)
    progress(Stage.MEASURE)
    grid = study.output_grid
    labels = Labels(Image(outline.labels.image.on(grid, nearest=True), grid), outline.labels.shows)
    report = build_report(replace(outline, labels=labels), study)
    return Result(labels, replace(report, method=method, settings=dict(vars(parameters))), study)


def measure_labels(labels: Labels, study: Study | None = None) -> Result:
    """Measure labels from any source, on their own grid. Sides need the study's plane."""
    return Result(labels, build_report(Outline(labels), study), study)
