"""follow-up.html."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from ..image import Image
from ..labels import REGIONS
from ..report.html import page
from ..report.pictures import VIEWS, Backdrop, Layer, embedded, layers_of, telling_sequences
from ..report.solids import solid_pictures
from .comparison import CHANGES, UNCHANGED, FollowUp
from .criteria import CRITERIA
from .model import FollowUpReport
from .tables import lesion_table, remarks, visit_table
from .visit import Visit


@dataclass(frozen=True)
class GrowthPoint:
    time: float
    label: str
    volume_ml: float
    low_ml: float
    high_ml: float


def growth_curve(report: FollowUpReport) -> tuple[str, list[GrowthPoint]]:
    """The title of the time axis, and a point for each visit that measures the region."""
    days = [date.fromisoformat(visit.date).toordinal() for visit in report.visits if visit.date]
    dated = len(days) == len(report.visits) and len(set(days)) > 1
    points = [
        GrowthPoint(
            days[at] - days[report.baseline - 1] if dated else at + 1,
            f"Visit {at + 1}",
            volume_ml,
            *visit.ranges_ml.get(report.region, (volume_ml, volume_ml)),
        )
        for at, visit in enumerate(report.visits)
        if (volume_ml := visit.volumes_ml[report.region]) is not None
    ]
    return "Days from the baseline" if dated else "Visit", points


def follow_up_html(follow_up: FollowUp) -> str:
    report = follow_up.report
    axis, points = growth_curve(report)
    visits = visit_table(report)
    calls = {"Visit": visits["Visit"]} | {one.title: visits.pop(one.title) for one in CRITERIA.values()}
    return page(
        "follow-up",
        report=report,
        region=REGIONS[report.region].title,
        visits=visits,
        calls=calls,
        lesions=lesion_table(report),
        remarks=remarks(report),
        axis=axis,
        points=points,
        key=CHANGES.values(),
        figures=_figures(follow_up),
    )


def _figures(follow_up: FollowUp) -> dict[str, dict[str, str]]:
    report, visits = follow_up.report, follow_up.visits
    if not (brain := visits[report.baseline - 1].brain):
        return {}
    backdrops = {at: _backdrop(visit, brain, report.region) for at, visit in enumerate(visits)}
    point = np.array(report.lesions[0].centroid_ras_mm) if report.lesions else brain.grid.corners.mean(axis=0)
    side_by_side = {}
    for at, visit in enumerate(visits):
        layers = [Layer(visit.placed(one.mask), one.color) for one in layers_of(visit.labels)]
        side_by_side[f"Visit {at + 1}"] = embedded(backdrops[at].picture(layers, point, VIEWS["Axial"]))
    figures = {"The visits in order, aligned with the baseline": side_by_side}
    for at, change in follow_up.changes.items():
        layers = [
            Layer(Image(change.voxels == value, change.grid), color, 0.4 if value == UNCHANGED else 0.8, True)
            for value, (_, color) in CHANGES.items()
        ]
        planes = {name: embedded(backdrops[at].picture(layers[:2], point, view)) for name, view in VIEWS.items()}
        figures[f"Visit {at + 1} against the baseline"] = planes
        solids = solid_pictures(backdrops[report.baseline - 1], layers)
        figures[f"Visit {at + 1} against the baseline, in 3D"] = {name: embedded(one) for name, one in solids}
    return figures


def _backdrop(visit: Visit, brain: Image, region: str) -> Backdrop:
    """A visit without scans gets its brain mask, or the baseline's."""
    if visit.scans:
        sequence = telling_sequences(visit.scans)[0 if region == "whole_tumor" else -1]
        return Backdrop(visit.placed(visit.scans[sequence]), brain)
    mask = visit.placed(visit.brain) if visit.brain else brain
    return Backdrop(Image(mask.voxels.view(np.uint8), mask.grid), brain, brightness=0.3)
