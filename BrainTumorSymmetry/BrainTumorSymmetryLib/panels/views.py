"""Pointing Slicer's views at a result."""

import json

import slicer
import slicer.util

from ..scene.state import REPORT, SEGMENTATION, resultNodes

_CAMERA_DISTANCE_MM = 330


def showResult(record: slicer.vtkMRMLScriptedModuleNode) -> None:
    """Show this result alone, over its own scan, centered on its largest lesion."""
    for other in resultNodes(slicer.mrmlScene):
        if segmentation := other.GetNodeReference(SEGMENTATION):
            segmentation.SetDisplayVisibility(other is record)
    layout = slicer.app.layoutManager()
    if not any(layout.threeDWidget(number).visible for number in range(layout.threeDViewCount)):
        layout.setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
    scan = next(filter(None, map(record.GetNodeReference, ("flair", "t1c", "t2", "t1"))))
    slicer.util.setSliceViewerLayers(background=scan, foreground=None, label=None, fit=True)
    lesions = json.loads(record.GetParameter(REPORT))["lesions"]
    if not lesions:
        return
    right, anterior, superior = center = lesions[0]["centroid_ras_mm"]
    for name in layout.sliceViewNames():
        layout.sliceWidget(name).mrmlSliceNode().JumpSliceByOffsetting(*center)
    for number in range(layout.threeDViewCount):
        view = layout.threeDWidget(number).threeDView()
        view.resetFocalPoint()
        camera = view.cameraNode()
        camera.SetFocalPoint(center)
        camera.SetPosition(right, anterior + _CAMERA_DISTANCE_MM, superior)
        camera.SetViewUp(0, 0, 1)
        camera.ResetClippingRange()
