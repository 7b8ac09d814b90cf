"""The report as one self-contained page."""

import base64
import io
from pathlib import Path

import jinja2
import numpy as np

from ..grid import Array
from ..image import Image
from ..labels import NESTED_REGIONS, REGIONS, Labels
from ..measurement.regions import SliceAreas
from ..pipeline import Result
from ..prepare.study import Study
from ..segments import segments_of
from ..sequences import SEQUENCES
from .pictures import VIEWS, slice_picture
from .tables import rows

_PICTURED_LESIONS = 3


def report_html(result: Result) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return pages.get_template("report.html.jinja").render(
        report=result.report,
        rows=rows(result.report),
        segments=segments_of(result.labels),
        figures=_figures(result, result.study) if result.study else {},
        curves=_curves(result.report.slice_areas),
        sequences=SEQUENCES,
    )


def _figures(result: Result, study: Study) -> dict[str, dict[str, str]]:
    """For each main lesion and telling sequence, three planes as base64 JPEG."""
    labels = Labels(result.labels.image.trimmed(), result.labels.shows)
    tumor = Image(labels.mask("whole_tumor"), labels.image.grid).points()
    places = {
        f"Lesion {number}": _nearest(tumor, np.array(lesion.centroid_ras_mm))
        for number, lesion in enumerate(result.report.lesions[:_PICTURED_LESIONS], 1)
    } or {"Middle of the brain": study.plane.point}
    fluid = "flair" if "flair" in study.scans else "t2"
    sequences = [name for name in (fluid, "t1c") if name in study.scans] or ["t1"]
    figures: dict[str, dict[str, str]] = {}
    for place, point in places.items():
        for sequence in sequences:
            figure = figures[f"{place}, {SEQUENCES[sequence]}"] = {}
            for name, view in VIEWS.items():
                encoded = io.BytesIO()
                slice_picture(study, sequence, labels, point, view).save(encoded, "JPEG", quality=88, subsampling=0)
                figure[name] = base64.b64encode(encoded.getvalue()).decode()
    return figures


def _nearest(points: Array, target: Array) -> Array:
    """A curved lesion's centroid can lie outside it."""
    return points[np.square(points - target).sum(axis=1).argmin()]


def _curves(slices: SliceAreas) -> dict[str, list[float]]:
    return {
        REGIONS[name].title: areas for name, areas in slices.areas_mm2.items() if name in NESTED_REGIONS and any(areas)
    }
