"""Running a command with a progress bar, and printing what it returns."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from tqdm import tqdm

from .. import commands
from ..labels import REGIONS
from ..progress import Progress, Stage
from ..report.model import Report
from ..report.tables import NOT_MEASURABLE, lesion_rows, region_rows
from ..sequences import SEQUENCES


def run(command: str, options: dict[str, Any]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if command == "evaluate":
        as_json = options.pop("json")
        evaluation = commands.evaluate(**options)
        print(json.dumps(asdict(evaluation), indent=1) if as_json else _evaluation_text(evaluation))
        return
    truth = None
    with _progress_bar() as progress:
        if command == "demo":
            result, truth = commands.demo(**options, progress=progress)
        elif command == "segment":
            options["settings"] = dict(options["settings"])
            result = commands.segment(**options, progress=progress)
        else:
            result = commands.measure(**options, progress=progress)
    print(_report_text(result.report))
    if truth:
        print("\nThe synthetic tumor's true volumes:")
        print("\n".join(f"{row.title:<32}{row.size_text:>15}" for row in region_rows(truth.report)))
    print(f"\nResults are in {options['out']}. Open report.html to see them.")


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    with tqdm(total=len(Stage), disable=None, leave=False, bar_format="{bar:20} {desc}") as bar:

        def show(stage: Stage) -> None:
            bar.n = list(Stage).index(stage)
            bar.set_description_str(stage.value)

        yield show


def _report_text(report: Report) -> str:
    facts = {SEQUENCES.get(role, role.capitalize()): name for role, name in report.inputs.items()}
    facts |= {title: text for title, text in [("Convention", report.convention), ("Method", report.method)] if text}
    lines = [*(f"{title + ':':<12}{text}" for title, text in facts.items()), ""]
    for row in region_rows(report) + lesion_rows(report):
        remarks = row.range_text and f"({row.range_text})", row.side and f"side: {row.side}", row.pair_text
        lines.append("  ".join([f"{row.title:<32}{row.size_text:>15}", *filter(None, remarks)]))
    if not report.lesions:
        lines.append("No tumor found.")
    lines += [f"Warning: {warning}" for warning in report.warnings]
    lines += [f"Needs review: {flag}" for flag in report.review_flags]
    return "\n".join(lines)


def _evaluation_text(evaluation: commands.Evaluation) -> str:
    columns = {REGIONS[name].title: _flat(asdict(one)) if one else {} for name, one in evaluation.regions.items()}
    lines = [
        f"Labels' convention:     {evaluation.labels_convention}",
        f"Reference's convention: {evaluation.reference_convention}",
        "",
        " " * 22 + "".join(f"{title:>17}" for title in columns),
    ]
    for metric in max(columns.values(), key=len):
        cells = [_number(column[metric]) if column else NOT_MEASURABLE for column in columns.values()]
        lines.append(f"{metric:<22}" + "".join(f"{cell:>17}" for cell in cells))
    return "\n".join(lines)


def _flat(scores: dict[str, Any]) -> dict[str, float | None]:
    voxels, slices = scores.pop("voxels"), scores.pop("slices")
    return {**voxels, **scores, **{f"slice_{name}": value for name, value in slices.items()}}


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.4f}"
