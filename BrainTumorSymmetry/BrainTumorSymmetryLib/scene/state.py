"""The names under which state is kept in a scene. Saved scenes depend on them."""

from collections.abc import Mapping

import slicer

from brain_tumor_symmetry.sequences import SEQUENCES

RESULT_MODULE = "BrainTumorSymmetryResult"
SEGMENTATION, TABLE, REPORT = "segmentation", "table", "report"


def resultNodes(scene: slicer.vtkMRMLScene) -> list[slicer.vtkMRMLScriptedModuleNode]:
    """The results' parameter nodes, newest first."""
    nodes = scene.GetNodesByClass("vtkMRMLScriptedModuleNode")
    nodes.UnRegister(None)
    return [node for node in nodes if node.GetModuleName() == RESULT_MODULE][::-1]


def resultsFrom(
    scene: slicer.vtkMRMLScene, volumes: Mapping[str, slicer.vtkMRMLScalarVolumeNode]
) -> list[slicer.vtkMRMLScriptedModuleNode]:
    """Those made from exactly these volumes. A result whose volumes are all gone is not one from no volumes."""
    return [
        record
        for record in resultNodes(scene)
        if volumes and all(record.GetNodeReference(name) is volumes.get(name) for name in SEQUENCES)
    ]
