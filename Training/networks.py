"""Which networks there are, and the order in which they are fitted."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from brain_tumor_symmetry.methods.network.encoding import EDGE_SPACING_MM, SPACING_MM
from brain_tumor_symmetry.prepare import brain_encoding

from .case import Case
from .export import export
from .fitting import Recipe, fit
from .head_samples import head_sample
from .model import EdgeNet, UNet
from .tumor_samples import edge_sample, tumor_sample

STEPS = {"tumor": 18_000, "edge": 3000, "brain": 4000}
TUMOR = Recipe(partial(UNet, 8, 3, (16, 32, 64, 96)), tumor_sample, SPACING_MM, batch=4)
BRAIN = Recipe(partial(UNet, 1, 1, (8, 16, 32, 48)), head_sample, brain_encoding.SPACING_MM, batch=2)


def fit_networks(cases: Sequence[Case], steps: Mapping[str, int], out: Path, seed: int, device: str) -> None:
    """Write an ONNX file to `out` for each network that has steps."""
    out.mkdir(parents=True, exist_ok=True)
    tumor = fit(TUMOR, cases, steps["tumor"], out / "tumor.checkpoint", seed, device)
    edge = Recipe(partial(EdgeNet, 24, 8), partial(edge_sample, tumor_network=tumor), EDGE_SPACING_MM, batch=2)
    for name, recipe in {"edge": edge, "brain": BRAIN}.items():
        if steps[name]:
            export(fit(recipe, cases, steps[name], out / f"{name}.checkpoint", seed, device), out / f"{name}.onnx")
    export(tumor, out / "tumor.onnx")
