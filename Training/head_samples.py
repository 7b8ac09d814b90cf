"""Training samples for the brain network: a real, stripped brain inside a random synthetic head."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from scipy import ndimage
from torch import Tensor

from brain_tumor_symmetry.prepare.brain_encoding import SPACING_MM, encode

from .case import DEPTH, Case
from .fields import (
    blurred,
    column,
    lattice,
    rotation,
    smooth_field,
    step,
    tensor,
    thick_slices,
    transformed,
    white_noise,
)

_SHAPE = (64, 72, 56)
# The range of the signal just outside the brain, for T1, T1C, T2 and FLAIR. The brain's own level is 1.
_FLUID = [(0.1, 0.5), (0.15, 1.2), (0.5, 2.4), (0.05, 0.5)]
# Where a field of view ends (below, above, or the face removed): the direction, the chance, the least distance in mm.
_CUTS = [([-1.0, 0, 0], 0.5, 35), ([1.0, 0, 0], 0.15, 50), ([-0.7, 0.7, 0], 0.15, 70)]


def head_sample(rng: Generator, cases: Sequence[Case]) -> tuple[Tensor, Tensor, Tensor]:
    """One sequence of a head, its brain mask, and the mask's weight in the loss."""
    case = cases[int(rng.integers(len(cases)))]
    to_case = rotation(rng, (8, 8, 16)) @ np.diag(np.exp(rng.normal(0.02, 0.07) + rng.normal(0, 0.04, 3)))
    to_case[:, 2] *= rng.choice([-1, 1])
    positions = lattice(_SHAPE, SPACING_MM, case.voxels.device)
    positions = transformed(to_case, positions + column(rng.normal([-12, 0, 0], [18, 10, 5]), positions))
    positions += rng.uniform(0, 3) * smooth_field(rng, positions, 12, 3)
    channels = case.at(positions)
    sequence = rng.choice(np.flatnonzero(~np.isnan(case.black)))
    brain = step(channels[DEPTH], SPACING_MM)
    signal = (1 - channels[sequence].nan_to_num() / float(case.black[sequence])).clamp(min=0) ** rng.uniform(0.6, 1.6)
    signal = signal * brain
    if rng.random() < 0.95:
        signal += (1 - brain) * _surroundings(rng, positions, channels[DEPTH], rng.uniform(*_FLUID[sequence]))
    signal, seen = _scanned(rng, signal, positions)
    return tensor(encode((signal * seen).cpu().numpy()), seen), (brain * seen)[None], column(1, seen)


def _surroundings(rng: Generator, positions: Tensor, depth_mm: Tensor, fluid: float) -> Tensor:
    """Shells around the brain, over a face and neck of random tissues. Positions are superior, anterior, right."""
    depth = depth_mm.cpu().numpy()
    far = SPACING_MM * (ndimage.distance_transform_edt(depth < 0) - 0.5)
    height = tensor(ndimage.gaussian_filter(np.where(depth > -6, -depth, far), rng.uniform(0.3, 1.5)), positions)
    fat, muscle, bone = np.exp(rng.uniform(-0.9, 1.1)), rng.uniform(0.2, 1.1), rng.uniform(0, 0.3)
    shells = [
        (fluid, rng.uniform(0, 3)),
        (bone, rng.uniform(1, 4)),
        (rng.uniform(bone, max(fat, 0.5)), rng.uniform(0, 5)),
        (bone, rng.uniform(1, 3)),
        (muscle, rng.uniform(0, 5)),
        (fat, rng.uniform(2, 8)),
        (muscle, rng.uniform(1, 3)),
    ]
    wander = smooth_field(rng, height, rng.uniform(5, 14), len(shells))
    body, tissues = _face_and_neck(rng, positions, (fat, muscle, bone, fluid))
    # Under the skull's base, the scalp gives way to the face, and sometimes only a thin plate of bone is left.
    below = body * step(-positions[0] + 0.2 * positions[1] - rng.uniform(-5, 30), 15)
    widths = column([width for _, width in shells], height) * torch.exp(0.5 * wander)
    tops = torch.cumsum(widths * (1 - below * rng.uniform(0, 0.9)), dim=0)
    signal, innermost_hidden = body * tissues, int(rng.integers(2, 5))
    for number in reversed(range(len(shells))):
        share = step(tops[number] - height, SPACING_MM) * (1 - below * (number >= innermost_hidden))
        signal += share * (float(shells[number][0]) - signal)
    return signal * torch.exp(rng.uniform(0.03, 0.25) * smooth_field(rng, height, rng.uniform(1.5, 4))[0])


def _face_and_neck(rng: Generator, positions: Tensor, levels: tuple[float, ...]) -> tuple[Tensor, Tensor]:
    fat, muscle, bone, fluid = levels
    folded = torch.cat([positions[:2], positions[2:].abs()])

    def blob(center: Sequence[float], radii: Sequence[float]) -> Tensor:
        at, size = rng.normal(center, 4), radii * rng.uniform(0.8, 1.2, 3)
        radius = ((folded - column(at, folded)) / column(size, folded)).square().sum(dim=0).sqrt()
        return step((1 - radius) * size.min(), 3)

    body = torch.maximum(blob([-65, 45, 0], [70, 60, 68]), blob([-100, -15, 0], [110, 68, 68]))
    palette = tensor([fat, muscle, muscle, bone, *rng.uniform(0.2, 1.4, 2)], body)
    patterns = smooth_field(rng, body, rng.uniform(3, 9), len(palette)) + column(rng.normal(0, 0.5, len(palette)), body)
    tissues = palette[patterns.argmax(dim=0)]
    tissues = tissues.lerp(blurred(tissues), 0.5)
    for center, radii, level in [
        # The orbits reach up to the brain, and on T2 their fat can be as gray as it is.
        ([-22, 64, 31], [23, 30, 19], fat if rng.random() < 0.6 else rng.uniform(0.7, 1.6)),
        ([-24, 77, 32], [12, 12, 12], rng.uniform(0.5, 1.2) * fluid),
        ([-50, 55, 10], [20, 28, 16], bone * rng.choice([0, 1, 4])),
        ([-100, -17, 0], [60, 13, 13], fluid),
        ([-100, -17, 0], [60, 6, 7], 1),
    ]:
        tissues += blob(center, radii) * (float(level) - tissues)
    return body, tissues


def _scanned(rng: Generator, signal: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
    """With shading, noise and thick slices, and the field of view."""
    signal = signal * torch.exp(rng.uniform(0, 0.25) * smooth_field(rng, signal, 30)[0])
    noise = rng.uniform(0, 0.08) * rng.random()
    signal = ((signal + noise * white_noise(rng, signal)).square() + (2 * noise) ** 2).sqrt()
    if rng.random() < 0.35:
        signal = thick_slices(rng, signal, int(rng.choice(3, p=[0.7, 0.15, 0.15])), rng.uniform(1.2, 2.6))
    if rng.random() < 0.15:
        signal = signal.clamp(max=rng.uniform(1.2, 2))
    seen = torch.ones_like(signal)
    for direction, chance, nearest_mm in _CUTS:
        if rng.random() < chance:
            seen *= transformed(rng.normal(direction, 0.12), positions) < nearest_mm + rng.uniform(0, 50)
    return signal, seen
