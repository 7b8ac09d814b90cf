"""The report as rows, JSON and CSV."""

import csv
import io
import json
from dataclasses import asdict, dataclass

from ..labels import REGIONS
from .model import Report

NOT_MEASURABLE = "not measurable"


@dataclass(frozen=True)
class Row:
    """A region or a lesion, as the terminal, the page, the spreadsheet and Slicer's table all list them."""

    kind: str
    name: str
    title: str
    volume_ml: float | None
    range_ml: tuple[float, float] | None = None
    side: str | None = None
    centroid_ras_mm: list[float] | None = None

    @property
    def volume_text(self) -> str:
        return NOT_MEASURABLE if self.volume_ml is None else f"{self.volume_ml:.2f} mL"

    @property
    def range_text(self) -> str:
        return "" if self.range_ml is None else "{:.2f} to {:.2f} mL".format(*self.range_ml)


def rows(report: Report) -> list[Row]:
    regions = [
        Row("region", name, REGIONS[name].title, volume_ml, report.ranges_ml.get(name))
        for name, volume_ml in report.volumes_ml.items()
    ]
    if report.cavity_ml:
        regions.append(Row("region", "cavity", "Resection cavity", report.cavity_ml))
    return regions + [
        Row("lesion", f"lesion_{n}", f"Lesion {n}", one.volume_ml, None, one.side or "unknown", one.centroid_ras_mm)
        for n, one in enumerate(report.lesions, 1)
    ]


def report_json(report: Report) -> str:
    return json.dumps(asdict(report), indent=1, allow_nan=False) + "\n"


def volumes_csv(report: Report) -> str:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["kind", "name", "volume_ml", "low_ml", "high_ml", "side", "r_mm", "a_mm", "s_mm"])
    for row in rows(report):
        volume = NOT_MEASURABLE if row.volume_ml is None else row.volume_ml
        bounds, centroid = row.range_ml or ("", ""), row.centroid_ras_mm or ("", "", "")
        table.writerow([row.kind, row.name, volume, *bounds, row.side, *centroid])
    return text.getvalue()
