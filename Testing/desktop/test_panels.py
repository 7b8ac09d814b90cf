"""Runs the scenarios in one desktop Slicer, and reports each as a test."""

import json
import re
import shutil
from pathlib import Path

import PIL.Image
import pytest

from brain_tumor_symmetry import batch, segment
from brain_tumor_symmetry.io.nifti import write_nifti
from dicom_files import write_series
from variations import grown, moved, turn

HERE = Path(__file__).parent
SCENARIOS = [
    name
    for file in (HERE / "runner.py", *sorted(HERE.glob("scenarios/*.py")))
    for name in re.findall(r"^def (scenario_\w+)", file.read_text("utf-8"), re.MULTILINE)
]


@pytest.fixture(scope="module")
def work(head, head_folder, tmp_path_factory):
    """Inputs for the scenarios."""
    work, (scans, truth) = tmp_path_factory.mktemp("desktop"), head
    write_series(scans["t1c"], work / "dicom" / "a", "Ax T1 post", number=5)
    write_series(
        moved(scans["flair"], turn(scans["flair"].grid, (0, 0, 6))), work / "dicom" / "b", "Ax FLAIR", number=6
    )
    PIL.Image.fromarray((scans["flair"].voxels[58] / 4).clip(0, 255).astype("u1")).save(work / "flair.png")
    (work / "later").mkdir()
    for name in ("t1c", "flair"):
        write_nifti(grown(scans[name], truth.image, 1.25), work / "later" / f"{name}.nii.gz")
    for case in "ab":
        shutil.copytree(head_folder, work / "cases" / case)
    batch(work / "cases", out=work / "cohort", jobs=1)
    return work


@pytest.fixture(scope="module")
def failures(run_in_slicer, request, work, head_folder):
    """On a real case where there is one, and else on the synthetic head."""
    try:
        case = request.getfixturevalue("samples") / "BraTS2021_00003"
    except pytest.skip.Exception:
        case = head_folder
    segment(case, out=work / "network")
    segment(head_folder, out=work / "head", settings={"whole_threshold": 0.8})
    segment(head_folder, out=work / "rough", method="rough-sets")
    wanted = [item.callspec.id for item in request.session.items if item.originalname == "test_in_desktop_slicer"]
    environment = {"CASE": case, "HEAD": head_folder, "WORK": work, "TESTS": HERE, "SCENARIOS": " ".join(wanted)}
    done = run_in_slicer(HERE / "runner.py", **environment)
    assert (done.returncode, (work / "failures.json").exists()) == (0, True), done.stdout + done.stderr
    return json.loads((work / "failures.json").read_text("utf-8"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_in_desktop_slicer(failures, scenario):
    if failures[scenario]:
        pytest.fail(failures[scenario], pytrace=False)
