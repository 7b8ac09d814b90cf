"""Reports as self-contained pages."""

from pathlib import Path

import numpy as np

from ..labels import NESTED_REGIONS, REGIONS, Labels
from ..measurement.regions import SliceAreas
from ..pipeline import Result
from ..prepare.study import Study
from ..segments import segments_of
from ..sequences import SEQUENCES
from .pictures import VIEWS, embedded, slice_picture, telling_sequences
from .solids import solid_pictures
from .tables import candidate_row, lesion_rows, region_rows

_PICTURED_LESIONS = 3


def page(name: str, **values: object) -> str:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).with_name("pages"))
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return pages.get_template(f"{name}.html.jinja").render(values)


def report_html(result: Result) -> str:
    report = result.report
    return page(
        "report",
        report=report,
        regions=region_rows(report),
        lesions=lesion_rows(report),
        candidates=[candidate_row(one, report) for one in report.dropped_candidates],
        segments=segments_of(result.labels),
        figures=_figures(result, result.study) if result.study else {},
        curves={} if report.area_unit else area_curves(report.slice_areas),
        sequences=SEQUENCES,
    )


def _figures(result: Result, study: Study) -> dict[str, dict[str, str]]:
    """For each main lesion and telling sequence, three planes, and then the whole in 3D."""
    labels = Labels(result.labels.image.trimmed(), result.labels.shows)
    middle = study.brain.grid.corners.mean(axis=0)
    if study.output_grid.area_unit:
        return {
            SEQUENCES[name]: {"Picture": embedded(slice_picture(study, name, labels, middle, VIEWS["Axial"]))}
            for name in study.scans
        }
    places = {
        f"Lesion {number}": np.array(lesion.inside_ras_mm or lesion.centroid_ras_mm)
        for number, lesion in enumerate(result.report.lesions[:_PICTURED_LESIONS], 1)
    } or {"Middle of the brain": middle}
    figures = {
        f"{place}, {SEQUENCES[sequence]}": {
            name: embedded(slice_picture(study, sequence, labels, point, view)) for name, view in VIEWS.items()
        }
        for place, point in places.items()
        for sequence in telling_sequences(study)
    }
    if result.report.lesions:
        solids = {title: embedded(picture) for title, picture in solid_pictures(study, labels)}
        figures["In 3D: from below, from the front and from the left" if study.has_sides else "In 3D"] = solids
    return figures


def area_curves(slices: SliceAreas) -> dict[str, list[float]]:
    return {
        REGIONS[name].title: areas for name, areas in slices.areas_mm2.items() if name in NESTED_REGIONS and any(areas)
    }
