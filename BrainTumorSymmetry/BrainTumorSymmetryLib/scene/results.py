"""Results in the scene. Each has one parameter node, which refers to its inputs and outputs and holds its report."""

from collections.abc import Mapping

import slicer

from brain_tumor_symmetry.pipeline import Result
from brain_tumor_symmetry.report.tables import report_json

from .segmentations import contentSignature, setLabels
from .state import REPORT, RESULT_MODULE, SEGMENTATION, TABLE, resultsFrom
from .tables import setReport

_SIGNATURE = "signature"


def storeResult(
    result: Result, volumes: Mapping[str, slicer.vtkMRMLScalarVolumeNode]
) -> slicer.vtkMRMLScriptedModuleNode:
    """Put a result in the volumes' scene, in place of an earlier one from the same volumes that no one has edited."""
    reference = volumes[str(result.report.reference)]
    scene = reference.GetScene()
    record = next((node for node in resultsFrom(scene, volumes) if not isEdited(node)), None)
    if record is None:
        record = scene.AddNewNodeByClass("vtkMRMLScriptedModuleNode", RESULT_MODULE)
        record.SetModuleName(RESULT_MODULE)
        for sequence, volume in volumes.items():
            record.SetNodeReferenceID(sequence, volume.GetID())
    for role, nodeClass, suffix in [
        (SEGMENTATION, "vtkMRMLSegmentationNode", "tumor"),
        (TABLE, "vtkMRMLTableNode", "tumor volumes"),
    ]:
        if not record.GetNodeReference(role):
            node = scene.AddNewNodeByClass(nodeClass, scene.GenerateUniqueName(f"{reference.GetName()} {suffix}"))
            record.SetNodeReferenceID(role, node.GetID())
            _placeBeside(node, reference)
    segmentation = record.GetNodeReference(SEGMENTATION)
    segmentation.SetNodeReferenceID(segmentation.GetReferenceImageGeometryReferenceRole(), reference.GetID())
    setLabels(segmentation, result.labels)
    setReport(record.GetNodeReference(TABLE), result.report)
    record.SetParameter(_SIGNATURE, contentSignature(segmentation))
    record.SetParameter(REPORT, report_json(result.report))
    return record


def isEdited(record: slicer.vtkMRMLScriptedModuleNode) -> bool:
    segmentation = record.GetNodeReference(SEGMENTATION)
    return segmentation is not None and (
        segmentation.GetParentTransformNode() is not None
        or contentSignature(segmentation) != record.GetParameter(_SIGNATURE)
    )


def _placeBeside(node: slicer.vtkMRMLNode, volume: slicer.vtkMRMLScalarVolumeNode) -> None:
    hierarchy = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(node.GetScene())
    item, beside = (hierarchy.GetItemByDataNode(one) for one in (node, volume))
    if item and beside:
        hierarchy.SetItemParent(item, hierarchy.GetItemParent(beside))
