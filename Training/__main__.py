"""Train the tumor and brain networks on a folder of labeled cases. Run it again to resume."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from tqdm import tqdm

from brain_tumor_symmetry.errors import InputError
from brain_tumor_symmetry.io.folders import find_labeled_cases

from .calibration import range_factors
from .cases import load_case
from .export import export, store_facts
from .fitting import Recipe, fit
from .head_samples import head_sample
from .model import UNet
from .tumor_samples import tumor_sample

RECIPES = {
    "tumor": Recipe(partial(UNet, 8, 3, (16, 32, 64, 96)), tumor_sample, steps=7600, batch=4),
    "brain": Recipe(partial(UNet, 1, 1, (8, 16, 32, 48)), head_sample, steps=1500, batch=2),
}
_HELD_OUT = slice(3, None, 6)


def train(cases: Path, out: Path, steps: dict[str, int], seed: int, device: str, workers: int) -> None:
    labeled = find_labeled_cases(cases)
    held_out = {folder: labeled[folder] for folder in list(labeled)[_HELD_OUT]}
    if not held_out:
        raise InputError(f"{cases}: holds {len(labeled)} labeled cases, and training needs at least 4.")
    fitted = [
        load_case(folder, label_file, out / "cache")
        for folder, label_file in tqdm(labeled.items(), "cases")
        if folder not in held_out
    ]
    for name, recipe in RECIPES.items():
        if steps[name]:
            model = fit(replace(recipe, steps=steps[name]), fitted, out / f"{name}.pt", seed, device, workers)
            export(model, out / f"{name}.onnx")
    store_facts(out / "tumor.onnx", range_factors=range_factors(held_out, out))
    print(f"Held out to calibrate the ranges: {', '.join(folder.name for folder in held_out)}")
    print(f"Use the result with: brain-tumor-symmetry segment --weights {out}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m Training", description=__doc__)
    parser.add_argument("cases", type=Path, help='a folder of case folders, each with scans and a "seg" file')
    parser.add_argument("--out", type=Path, required=True, help="for the weights, checkpoints and cache")
    for name, recipe in RECIPES.items():
        parser.add_argument(f"--{name}-steps", type=int, default=recipe.steps, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--workers", type=int, default=0, help="processes that make samples; a GPU needs about 12")
    options = parser.parse_args()
    if options.tumor_steps < 1 or options.brain_steps < 0:
        parser.error("--tumor-steps must be at least 1, and --brain-steps at least 0")
    steps = {"tumor": options.tumor_steps, "brain": options.brain_steps}
    try:
        train(options.cases, options.out, steps, options.seed, options.device, options.workers)
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
