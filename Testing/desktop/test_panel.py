"""Runs scenarios.py in one desktop Slicer, and reports each scenario as a test."""

import json
import re
from pathlib import Path

import pytest

from brain_tumor_symmetry import segment

SCRIPT = Path(__file__).with_name("scenarios.py")
SCENARIOS = re.findall(r"^def (scenario_\w+)", SCRIPT.read_text("utf-8"), re.MULTILINE)


@pytest.fixture(scope="module")
def failures(run_in_slicer, request, head_folder, tmp_path_factory):
    """On a real case where there is one, and else on the synthetic head."""
    work = tmp_path_factory.mktemp("desktop")
    try:
        case = request.getfixturevalue("samples") / "BraTS2021_00003"
    except pytest.skip.Exception:
        case = head_folder
    for method in ("network", "symmetry"):
        segment(case, method=method, out=work / method)
    done = run_in_slicer(SCRIPT, CASE=case, HEAD=head_folder, WORK=work)
    assert (done.returncode, (work / "failures.json").exists()) == (0, True), done.stdout + done.stderr
    return json.loads((work / "failures.json").read_text("utf-8"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_in_desktop_slicer(failures, scenario):
    if failures[scenario]:
        pytest.fail(failures[scenario], pytrace=False)
