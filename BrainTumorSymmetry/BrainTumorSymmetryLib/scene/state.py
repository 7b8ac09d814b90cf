"""The names under which state is kept in a scene. Saved scenes depend on them."""

import slicer

RESULT_MODULE = "BrainTumorSymmetryResult"
SEGMENTATION, TABLE, REPORT = "segmentation", "table", "report"


def resultNodes(scene: slicer.vtkMRMLScene) -> list[slicer.vtkMRMLScriptedModuleNode]:
    """The results' parameter nodes, newest first."""
    nodes = scene.GetNodesByClass("vtkMRMLScriptedModuleNode")
    nodes.UnRegister(None)
    return [node for node in nodes if node.GetModuleName() == RESULT_MODULE][::-1]
