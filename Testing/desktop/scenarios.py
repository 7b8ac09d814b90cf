"""A user's steps on the real widgets. This file runs inside desktop Slicer; test_panel.py starts it."""

import json
import logging
import os
import re
import sys
import time
import traceback
from pathlib import Path

import numpy as np
import SegmentStatistics
import SimpleITK as sitk
import slicer

CASE, HEAD, WORK = (Path(os.environ[name]) for name in ("CASE", "HEAD", "WORK"))
LOG = Path(slicer.app.errorLogModel().filePath).open(encoding="utf-8", errors="replace")  # noqa: SIM115
LOADED_AT_START = "brain_tumor_symmetry.pipeline" in sys.modules


def settle():
    for _ in range(5):
        slicer.app.processEvents()


def load(folder, names=("t1", "t1c", "t2", "flair")):
    volumes = {name: slicer.util.loadVolume(str(folder / f"{name}.nii.gz")) for name in names}
    settle()
    return volumes


def apply(panel):
    assert panel.applyButton.enabled
    panel.applyButton.click()
    finish(panel)


def finish(panel):
    deadline = time.monotonic() + 120
    while panel.job and time.monotonic() < deadline:
        slicer.app.processEvents()
    settle()


def segmentations():
    return slicer.util.getNodesByClass("vtkMRMLSegmentationNode")


def check_against_command_line(panel, volumes, method):
    (node,) = segmentations()
    expected = sitk.GetArrayFromImage(sitk.ReadImage(str(WORK / method / "labels.nii.gz")))
    statistics = SegmentStatistics.SegmentStatisticsLogic()
    statistics.getParameterNode().SetParameter("Segmentation", node.GetID())
    statistics.computeStatistics()
    table = panel.tableView.mrmlTableNode()
    shown = {table.GetCellText(row, 0): float(table.GetCellText(row, 1)) for row in range(table.GetNumberOfRows())}
    for value in (1, 2, 3):
        segment = node.GetSegmentation().GetSegment(identifier := f"Label_{value}")
        mask = slicer.util.arrayFromSegmentBinaryLabelmap(node, identifier, volumes["t1c"]) > 0
        assert np.array_equal(mask, expected == value), f"{(mask != (expected == value)).sum()} voxels differ"
        counted = statistics.getStatistics()[identifier, "LabelmapSegmentStatisticsPlugin.volume_cm3"]
        assert abs(shown[segment.GetName()] - counted) < 0.001
        assert segment.GetRepresentation("Closed surface").GetNumberOfPolys() > 0
    assert node.GetDisplayNode().GetVisibility()
    assert node.GetDisplayNode().GetVisibility3D()


def scenario_the_library_is_not_loaded_at_start(panel):
    assert not LOADED_AT_START


def scenario_one_click_gives_the_command_lines_labels_and_segment_statistics_volumes(panel):
    volumes = load(CASE)
    slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpRedSliceView)
    apply(panel)
    assert slicer.app.layoutManager().threeDWidget(0).visible
    slicer.util.forceRenderAllViews()
    slicer.app.screens()[0].grabWindow(0).save(str(WORK / "panel.png"))
    check_against_command_line(panel, volumes, "network")


def scenario_another_method_replaces_the_result(panel):
    volumes = load(CASE)
    apply(panel)
    panel.methodBox.currentText = "symmetry"
    apply(panel)
    check_against_command_line(panel, volumes, "symmetry")


def scenario_apply_says_what_is_missing(panel):
    assert not panel.applyButton.enabled
    load(HEAD, ["t2"])
    panel.methodBox.currentText = "symmetry"
    assert not panel.applyButton.enabled
    assert "FLAIR" in panel.applyButton.toolTip


def scenario_the_users_choice_outlasts_new_volumes(panel):
    volumes = load(HEAD, ["t1", "flair"])
    panel.inputs.selectors["t1"].setCurrentNode(None)
    volumes |= load(HEAD, ["t2"])
    assert panel.inputs.volumes == {"t2": volumes["t2"], "flair": volumes["flair"]}


def scenario_a_removed_volume_is_not_replaced_by_another_sequence(panel):
    volumes = load(HEAD)
    slicer.mrmlScene.RemoveNode(volumes.pop("t1c"))
    settle()
    assert panel.inputs.volumes == volumes
    volumes |= load(HEAD, ["t1c"])
    assert panel.inputs.volumes == volumes


def scenario_a_blank_scan_is_named_and_leaves_the_earlier_result(panel):
    flair = load(HEAD, ["flair"])["flair"]
    apply(panel)
    before = slicer.util.arrayFromSegmentBinaryLabelmap(segmentations()[0], "Label_2", flair)
    slicer.util.arrayFromVolume(flair)[:] = 0
    apply(panel)
    assert "flair: the image is blank" in panel.message.text
    assert np.array_equal(slicer.util.arrayFromSegmentBinaryLabelmap(segmentations()[0], "Label_2", flair), before)


def scenario_an_edited_result_is_kept_and_marked(panel):
    flair = load(HEAD, ["flair"])["flair"]
    apply(panel)
    (edited,) = segmentations()
    mask = slicer.util.arrayFromSegmentBinaryLabelmap(edited, "Label_2", flair)
    mask[40:43, 40:43, 60:63] = 1
    slicer.util.selectModule("Data")
    slicer.util.updateSegmentBinaryLabelmapFromArray(mask, edited, "Label_2", flair)
    slicer.util.selectModule("BrainTumorSymmetry")
    assert "edited" in panel.message.text
    apply(panel)
    assert len(segmentations()) == 2
    assert np.array_equal(slicer.util.arrayFromSegmentBinaryLabelmap(edited, "Label_2", flair) > 0, mask > 0)


def scenario_cancel_and_closing_the_scene_leave_nothing(panel):
    load(HEAD)
    for interrupt in (panel.applyButton.click, slicer.mrmlScene.Clear):
        panel.applyButton.click()
        interrupt()
        finish(panel)
        assert (segmentations(), panel.applyButton.text) == ([], "Apply")


def scenario_a_saved_scene_shows_its_result_again(panel):
    load(HEAD)
    apply(panel)
    volume = panel.tableView.mrmlTableNode().GetCellText(0, 1)
    slicer.util.saveScene(str(WORK / "scene.mrb"))
    slicer.mrmlScene.Clear()
    slicer.util.loadScene(str(WORK / "scene.mrb"))
    settle()
    assert panel.tableView.mrmlTableNode().GetCellText(0, 1) == volume
    assert "edited" not in panel.message.text


def scenario_the_command_lines_segmentation_file_opens_with_its_terms(panel):
    segment = (
        slicer.util.loadSegmentation(str(WORK / "network" / "segmentation.seg.nrrd")).GetSegmentation().GetNthSegment(1)
    )
    entry = slicer.vtkSlicerTerminologyEntry()
    assert slicer.modules.terminologies.logic().DeserializeTerminologyEntry(segment.GetTerminology(), entry)
    assert (segment.GetName(), entry.GetTypeObject().GetCodeValue()) == ("Edema", "79654002")


def scenario_the_demo_button_fills_the_selectors(panel):
    panel.demoButton.click()
    settle()
    assert [node.GetName() for node in panel.inputs.volumes.values()] == [
        f"Synthetic {name}" for name in ("T1", "T1C", "T2", "FLAIR")
    ]


def scenario_the_self_test_passes(panel):
    sys.modules["BrainTumorSymmetry"].BrainTumorSymmetryTest().runTest()


def new_errors():
    """Those that say something: Slicer now and then logs an empty one as it starts."""
    return "\n".join(re.findall(r"^\[(?:ERROR|CRITICAL)\].*?\) - +\S.*", LOG.read(), re.MULTILINE))


def scenario_the_log_is_really_watched(panel):
    logging.error("Logged on purpose")
    settle()
    assert "on purpose" in new_errors()


def failure_of(scenario):
    try:
        slicer.mrmlScene.Clear()
        slicer.util.selectModule("BrainTumorSymmetry")
        settle()
        scenario(slicer.util.getModuleWidget("BrainTumorSymmetry").panel)
    except Exception:
        return traceback.format_exc() + new_errors()
    settle()
    return new_errors()


try:
    slicer.util.mainWindow().resize(1600, 1000)
    failures = {
        name: failure_of(scenario) for name, scenario in list(globals().items()) if name.startswith("scenario_")
    }
    (WORK / "failures.json").write_text(json.dumps(failures), "utf-8")
except Exception:
    traceback.print_exc()
    slicer.util.exit(1)
else:
    slicer.util.exit(0)
