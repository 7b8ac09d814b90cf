"""Time Apply beside the library alone. Run it as desktop Slicer's --python-script, with CASE naming a folder."""

import os
import time
from pathlib import Path

import slicer
from BrainTumorSymmetryLib.scene.run import Run

from brain_tumor_symmetry.sequences import sequence_of

try:
    slicer.util.selectModule("BrainTumorSymmetry")
    panel = slicer.util.getModuleWidget("BrainTumorSymmetry").panel
    for path in Path(os.environ["CASE"]).iterdir():
        if sequence_of(path.name):
            slicer.util.loadVolume(str(path))
    panel.inputs.refresh()
    for method in ("network", "network", "symmetry"):
        panel.methodBox.currentText = method
        start = time.perf_counter()
        panel.applyButton.click()
        while panel.job:
            slicer.app.processEvents()
        middle = time.perf_counter()
        Run(panel.inputs.volumes, method).compute()
        applying, computing = middle - start, time.perf_counter() - middle
        print(f"{method}: Apply takes {applying:.2f} s, {applying / computing:.1f} times the library alone")
finally:
    slicer.util.exit(0)
