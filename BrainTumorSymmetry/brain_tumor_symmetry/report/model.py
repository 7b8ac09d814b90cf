"""Everything that is reported about one result. report.json is this, field for field."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np

from ..image import Image
from ..labels import CAVITY, EDEMA, Labels, Shows
from ..measurement.lesions import Side
from ..measurement.regions import Lesion, SliceAreas, Volumes, measure_lesions, region_volumes, slice_areas
from ..methods.outline import Outline
from ..prepare.plane import Plane
from ..prepare.study import Study
from ..version import __version__

_MAX_CANDIDATES = 20


@dataclass(frozen=True)
class Candidate:
    volume_ml: float
    side: Side | None
    centroid_ras_mm: list[float]
    reason: str


@dataclass(frozen=True)
class Review:
    status: str = "unreviewed"
    reader: str | None = None
    date: str | None = None
    comment: str | None = None


@dataclass(frozen=True, kw_only=True)
class Report:
    format: int = 1
    version: str = __version__
    volumes_ml: Volumes
    ranges_ml: dict[str, tuple[float, float]]
    lesions: list[Lesion]
    dropped_candidates: list[Candidate]
    cavity_ml: float | None
    warnings: list[str]
    review_flags: list[str]
    review: Review = field(default_factory=Review)
    method: str | None = None
    settings: dict[str, float] = field(default_factory=dict)
    inputs: dict[str, str]
    reference: str | None
    convention: str | None = None
    brain: dict[str, Any] | None
    plane: dict[str, list[float]] | None
    slice_areas: SliceAreas
    method_details: Mapping[str, Any]


def build_report(outline: Outline, study: Study | None) -> Report:
    labels, image = outline.labels, outline.labels.image
    plane = study.plane if study and study.output_grid.oriented else None
    return Report(
        volumes_ml=region_volumes(image.voxels, image.grid.voxel_ml, labels.shows),
        ranges_ml=dict(outline.ranges_ml),
        lesions=measure_lesions(labels, plane),
        dropped_candidates=_candidates(outline.dropped, plane),
        cavity_ml=round(Image(image.voxels == CAVITY, image.grid).volume_ml, 6) or None,
        warnings=_warnings(labels, study),
        review_flags=list(outline.review_flags),
        inputs={name: PurePath(scan.source).name for name, scan in study.scans.items()} if study else {},
        reference=study.reference if study else None,
        brain=_brain(study) if study else None,
        plane=_plane(plane) if plane else None,
        slice_areas=slice_areas(labels),
        method_details=outline.details,
    )


def _warnings(labels: Labels, study: Study | None) -> list[str]:
    if study is None:
        return ["Without the scans there is no midline, so sides are unknown."]
    tumor = labels.image.trimmed()
    last = np.array(study.output_grid.shape) - 1
    indices = study.output_grid.to_index(tumor.grid.corners)
    if tumor.voxels.any() and ((indices < 0.5) | (indices > last - 0.5)).any():
        return [*study.warnings, "The tumor reaches the edge of the scan, so its volume may be incomplete."]
    return list(study.warnings)


def _candidates(dropped: Mapping[str, Image], plane: Plane | None) -> list[Candidate]:
    candidates = [
        Candidate(lesion.volume_ml, lesion.side, lesion.centroid_ras_mm, reason)
        for reason, mask in dropped.items()
        for lesion in measure_lesions(
            Labels(Image(mask.voxels * np.uint8(EDEMA), mask.grid), Shows(True, False)), plane
        )
    ]
    return sorted(candidates, key=lambda candidate: -candidate.volume_ml)[:_MAX_CANDIDATES]


def _brain(study: Study) -> dict[str, Any]:
    brain: dict[str, Any] = {"volume_ml": round(study.brain.volume_ml, 1), "origin": study.brain_origin}
    if study.skull_histogram:
        brain["skull_threshold"] = study.skull_histogram.threshold
    return brain


def _plane(plane: Plane) -> dict[str, list[float]]:
    return {"point_ras_mm": plane.point.round(2).tolist(), "normal_ras": plane.normal.round(5).tolist()}
