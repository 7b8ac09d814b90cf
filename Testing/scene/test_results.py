import json

import numpy as np
import pytest
import slicer
import slicer.util
from BrainTumorSymmetryLib.scene.results import isEdited, storeResult
from BrainTumorSymmetryLib.scene.run import Run

from brain_tumor_symmetry import InputError
from brain_tumor_symmetry.io.label_files import read_labels
from brain_tumor_symmetry.pipeline import segment_scans
from BrainTumorSymmetryLib.scene.state import resultNodes
from BrainTumorSymmetryLib.scene.volumes import addVolume


@pytest.fixture(scope="module")
def result(head):
    return segment_scans(head[0])


@pytest.fixture
def volumes(scene, head):
    return {name: addVolume(scene, scan, name) for name, scan in head[0].items()}


def segment_mask(record, value):
    node, exported = (
        record.GetNodeReference("segmentation"),
        record.GetScene().AddNewNodeByClass("vtkMRMLLabelMapVolumeNode"),
    )
    export = slicer.vtkSlicerSegmentationsModuleLogic.ExportSegmentsToLabelmapNode
    assert export(node, [f"Label_{value}"], exported, record.GetNodeReference("t1c"))
    return slicer.util.arrayFromVolume(exported) > 0


def test_a_run_gives_the_librarys_labels_with_terms_and_surfaces(volumes, result):
    run = Run(volumes, "network")
    record = run.store(run.compute())
    for value, code in [(1, "6574001"), (2, "79654002"), (3, "C113842")]:
        np.testing.assert_array_equal(segment_mask(record, value), result.labels.image.voxels == value)
        segment = record.GetNodeReference("segmentation").GetSegmentation().GetSegment(f"Label_{value}")
        assert code in segment.GetTerminology()
        assert segment.GetRepresentation("Closed surface").GetNumberOfPolys() > 100


def test_the_table_says_what_is_not_measurable(volumes, head):
    result = segment_scans({"flair": head[0]["flair"]})
    table = storeResult(result, {"flair": volumes["flair"]}).GetNodeReference("table")
    assert float(table.GetCellText(0, 1)) == pytest.approx(result.report.volumes_ml["whole_tumor"], abs=1e-3)
    assert (table.GetCellText(2, 0), table.GetCellText(2, 1)) == ("Enhancing tumor", "not measurable")


def test_a_rerun_replaces_a_result_unless_it_was_edited(volumes, result):
    first = storeResult(result, volumes)
    assert storeResult(result, volumes) is first
    painted = slicer.util.arrayFromSegmentInternalBinaryLabelmap(first.GetNodeReference("segmentation"), "Label_3")
    painted[: len(painted) // 2] = 0
    smaller = segment_mask(first, 3)
    assert 0 < smaller.sum() < result.labels.mask("enhancing").sum()
    assert storeResult(result, volumes) is not first
    np.testing.assert_array_equal(segment_mask(first, 3), smaller)


def test_a_segmentation_saved_by_slicer_reads_back_with_what_it_shows(scene, volumes, head, tmp_path):
    result = segment_scans({"flair": head[0]["flair"]})
    node = storeResult(result, {"flair": volumes["flair"]}).GetNodeReference("segmentation")
    storage = scene.AddNewNodeByClass("vtkMRMLSegmentationStorageNode")
    storage.SetFileName(str(tmp_path / "saved.seg.nrrd"))
    assert storage.WriteData(node)
    labels = read_labels(tmp_path / "saved.seg.nrrd").labels
    assert labels.shows == result.labels.shows
    np.testing.assert_array_equal(labels.image.on(result.labels.image.grid, nearest=True), result.labels.image.voxels)


def test_a_result_survives_saving_the_scene(scene, volumes, result, tmp_path):
    storeResult(result, volumes)
    assert scene.WriteToMRB(str(tmp_path / "scene.mrb"))
    assert scene.ReadFromMRB(str(tmp_path / "scene.mrb"), True)
    (record,) = resultNodes(scene)
    assert json.loads(record.GetParameter("report"))["volumes_ml"] == result.report.volumes_ml
    assert not isEdited(record)


def test_an_input_removed_during_the_run_leaves_no_result(scene, volumes, result):
    run = Run(volumes, "network")
    scene.RemoveNode(volumes["t2"])
    with pytest.raises(InputError, match="t2: was removed"):
        run.store(result)
    assert resultNodes(scene) == []
