"""A user's steps on the real widgets. This file runs inside desktop Slicer."""

import json
import os
import time
from pathlib import Path

import numpy as np
import qt
import SimpleITK as sitk
import slicer

CASE, HEAD, WORK = (Path(os.environ[name]) for name in ("CASE", "HEAD", "WORK"))


def settle(seconds=0.0):
    deadline = time.monotonic() + seconds
    for _ in range(5):
        slicer.app.processEvents()
    while time.monotonic() < deadline:
        slicer.app.processEvents()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        slicer.app.processEvents()
    settle()


def open_module(suffix=""):
    slicer.util.selectModule(f"BrainTumorSymmetry{suffix}")
    settle()
    return slicer.util.getModuleWidget(f"BrainTumorSymmetry{suffix}").panel


def load(folder, names=("t1", "t1c", "t2", "flair")):
    volumes = {name: slicer.util.loadVolume(str(folder / f"{name}.nii.gz")) for name in names}
    settle()
    return volumes


def finish(panel):
    wait_until(lambda: not panel.jobs.running)


def apply(panel):
    assert panel.run.applyButton.enabled
    panel.run.applyButton.click()
    finish(panel)
    assert not panel.run.message.text, panel.run.message.text
    return record(panel)


def record(panel):
    return panel.bench.state.record


def report(panel):
    return json.loads(record(panel).node.GetParameter("report"))


def chosen(panel):
    return {name: node for name in ("t1", "t1c", "t2", "flair") if (node := panel.inputs.selectors[name].currentNode())}


def choose(box, key):
    assert box.findData(key) >= 0, f"{key} is not offered"
    box.currentIndex = box.findData(key)
    settle()


def slide(panel, name, value):
    panel.tuning.sliders[name].value = value
    settle(0.3)
    wait_until(lambda: panel.bench.previewSizes is None)


def shown_ml(panel, row=0):
    return float(panel.run.volumes.item(row, 1).text().split()[0])


def results():
    return [
        node
        for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode")
        if node.GetSegmentation().GetSegment("Label_2")
    ]


def mask_of(node, identifier, scan):
    return slicer.util.arrayFromSegmentBinaryLabelmap(node, identifier, scan) > 0


def paint(node, identifier, scan, box, value=True):
    mask = mask_of(node, identifier, scan)
    mask[box] = value
    slicer.util.updateSegmentBinaryLabelmapFromArray(mask.astype(np.uint8), node, identifier, scan)
    settle(0.5)


def array_in(path):
    return sitk.GetArrayFromImage(sitk.ReadImage(str(path)))


def click_at(point):
    """With the mouse, in the first axial view."""
    widget = slicer.app.layoutManager().sliceWidget("Red")
    widget.mrmlSliceNode().JumpSliceByOffsetting(*point)
    settle()
    x, y, _, _ = np.linalg.solve(slicer.util.arrayFromVTKMatrix(widget.mrmlSliceNode().GetXYToRAS()), [*point, 1])
    interactor = widget.sliceView().interactorStyle().GetInteractor()
    for event in (interactor.MouseMoveEvent, interactor.LeftButtonPressEvent, interactor.LeftButtonReleaseEvent):
        interactor.SetEventPosition(round(x), round(y))
        event()
    settle()


def background(view):
    return slicer.app.layoutManager().sliceWidget(view).sliceLogic().GetBackgroundLayer().GetVolumeNode()


def overlay():
    logic = slicer.app.layoutManager().sliceWidget("Red").sliceLogic()
    return logic.GetForegroundLayer().GetVolumeNode() or logic.GetLabelLayer().GetVolumeNode()


def plotted():
    chart = slicer.app.layoutManager().plotWidget(0).mrmlPlotViewNode().GetPlotChartNode()
    return [chart.GetNthPlotSeriesNode(at).GetName() for at in range(chart.GetNumberOfPlotSeriesNodes())]


def cells(table):
    return [[table.item(row, column).text() for column in range(table.columnCount)] for row in range(table.rowCount)]


def press(shortcut):
    assert shortcut.enabled
    qt.QCoreApplication.sendEvent(shortcut, qt.QShortcutEvent(shortcut.key, shortcut.id(), False))
    settle()


def reopen_scene():
    assert slicer.util.saveScene(str(WORK / "scene.mrb"))
    slicer.mrmlScene.Clear()
    slicer.util.loadScene(str(WORK / "scene.mrb"))
    settle(0.5)


def screenshot(name):
    settle(0.3)
    slicer.util.forceRenderAllViews()
    slicer.app.screens()[0].grabWindow(0).save(str(WORK / f"{name}.png"))
