"""Time each method on each case, as a whole command and in parts, beside a process that only reads the scans."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from brain_tumor_symmetry.io.folders import find_scans
from brain_tumor_symmetry.io.scans import read_folder
from brain_tumor_symmetry.methods import METHODS
from brain_tumor_symmetry.prepare.preparation import prepare

from .common import print_row

READ_ONLY = "import sys, SimpleITK; [SimpleITK.ReadImage(path) for path in sys.argv[1:]]"
# A child inherits this process's peak memory, so a small process in between does the measuring.
MEASURED = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
)


def process_cost(*arguments):
    """Seconds and peak megabytes (as Linux counts them), each the median of three runs."""
    command = [sys.executable, "-c", MEASURED, sys.executable, *map(os.fspath, arguments)]
    runs = [map(float, subprocess.check_output(command).split()) for _ in range(3)]
    return [median(values) for values in zip(*runs, strict=True)]


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    print_row(
        "Case", "method", "command (s)", "over reading alone", "peak (MB)", "prepare (s)", "analyze (s)", "decide (s)"
    )
    for folder in parser.parse_args().folders:
        scans = read_folder(folder)
        reading, _ = process_cost("-c", READ_ONLY, *find_scans(folder, {}).values())
        for name, method in METHODS.items():
            if scans.keys() >= set(method.needs):
                with tempfile.TemporaryDirectory() as out:
                    seconds, peak = process_cost(
                        "-m", "brain_tumor_symmetry", "segment", folder, "--method", name, "--out", out
                    )
                study, preparing = timed(prepare, scans)
                evidence, analyzing = timed(method.analyze, study, method.parameters())
                _, deciding = timed(method.decide, evidence, method.parameters())
                print_row(folder.name, name, seconds, seconds / reading, round(peak), preparing, analyzing, deciding)


if __name__ == "__main__":
    main()
