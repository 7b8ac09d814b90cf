"""Whole runs for scripts. They need no main window."""

from collections.abc import Mapping
from pathlib import Path

import slicer

from brain_tumor_symmetry.methods import find_method

from .panels.requirements import ensureRequirements
from .scene import exporting
from .scene.inputs import Inputs, Volume
from .scene.record import Record
from .scene.runs import Run
from .scene.storing import freeRecord, storeResult, storeStudy


def segment(
    volumes: Mapping[str, Volume],
    method: str,
    settings: Mapping[str, object] | None = None,
    brainMask: slicer.vtkMRMLNode | None = None,
    marks: slicer.vtkMRMLSegmentationNode | None = None,
) -> Record:
    ensureRequirements()
    parameters = find_method(method).parameters.from_settings(settings or {})
    prepared = Run(Inputs(volumes, brainMask, marks=marks), {method: parameters}).compute()
    storeResult(record := freeRecord(volumes), prepared.analyses[method][1].result(parameters))
    storeStudy(record, prepared.study)
    record.node.SetNodeReferenceID("brainMask", brainMask and brainMask.GetID())
    return record


def export(record: Record, folder: Path, dicomSeg: bool, stl: bool) -> None:
    ensureRequirements()
    study = Run(Inputs(record.volumes, record.part("brainMask")), {}, reference=record.report.reference).compute().study
    exporting.export(record, study, folder, dicomSeg=dicomSeg, stl=stl)
