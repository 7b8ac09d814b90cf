"""The training loop: seeded, resumable, and the same for every network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from brain_tumor_symmetry.grid import Array

from .cases import Case
from .model import segmentation_loss
from .optimizer import Muon

_WARM_UP_STEPS, _CHECKPOINT_STEPS = 40, 50
_COOLING_SHARE = 0.5


@dataclass(frozen=True)
class Recipe:
    build: Callable[[], nn.Module]
    sample: Callable[[Generator, Sequence[Case]], tuple[Array, Array, Array]]
    steps: int
    batch: int
    rate: float = 0.012


@dataclass
class _Samples(Dataset[tuple[Array, ...]]):
    """Each sample has its own seed, so a resumed run sees what an unbroken one would."""

    recipe: Recipe
    cases: Sequence[Case]
    seed: int

    def __getitem__(self, index: int) -> tuple[Array, ...]:
        arrays = self.recipe.sample(np.random.default_rng([self.seed, index]), self.cases)
        return tuple(np.ascontiguousarray(array, np.float32) for array in arrays)


def fit(recipe: Recipe, cases: Sequence[Case], checkpoint: Path, seed: int, device: str, workers: int) -> nn.Module:
    """Train, or go on from `checkpoint`, and return the running average of the weights."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    model = recipe.build().to(device, memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.99))  # type: ignore[no-untyped-call]
    kernels = [value for name, value in model.named_parameters() if value.ndim > 1 and "head" not in name]
    others = [value for name, value in model.named_parameters() if value.ndim == 1 or "head" in name]
    optimizers = Muon(kernels, recipe.rate, weight_decay=0.02), torch.optim.Adam(others, betas=(0.9, 0.99))
    parts: list[nn.Module | torch.optim.Optimizer] = [model, average, *optimizers]
    done = 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, map_location=device)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    remaining = range(done * recipe.batch, recipe.steps * recipe.batch)
    batches = DataLoader(_Samples(recipe, cases, seed), recipe.batch, sampler=remaining, num_workers=workers)
    progress = tqdm(batches, checkpoint.stem, total=recipe.steps, initial=done, mininterval=10)
    losses: list[float] = []
    for step, batch in enumerate(progress, done + 1):
        rate = recipe.rate * min(step / _WARM_UP_STEPS, 1, (1 - (step - 1) / recipe.steps) / _COOLING_SHARE)
        optimizers[0].param_groups[0]["lr"], optimizers[1].param_groups[0]["lr"] = rate, rate / 4
        losses.append(_descend(model, optimizers, *(part.to(device) for part in batch)))
        average.update_parameters(model)
        if step % _CHECKPOINT_STEPS == 0 or step == recipe.steps:
            progress.set_postfix(loss=f"{np.mean(losses[-200:]):.4f}")
            torch.save((step, [part.state_dict() for part in parts]), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
    return average.module.cpu().eval()


def _descend(
    model: nn.Module, optimizers: Sequence[torch.optim.Optimizer], inputs: Tensor, targets: Tensor, weights: Tensor
) -> float:
    model.zero_grad()
    loss = segmentation_loss(model(inputs.contiguous(memory_format=torch.channels_last_3d)), targets, weights)
    loss.backward()  # type: ignore[no-untyped-call]
    nn.utils.clip_grad_norm_(model.parameters(), 1, error_if_nonfinite=True)
    for optimizer in optimizers:
        optimizer.step()
    return loss.item()
