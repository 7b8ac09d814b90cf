"""Other tumors than a case has: fainter, pasted in or synthetic. Each function changes `channels` in place."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from .case import CORE, DEPTH, ENHANCING, IMAGES, LABELS, T1, T1C, WHOLE, Case
from .fields import blurred, column, rotation, smooth_field, step, transformed


def _surroundings(region: Tensor) -> Tensor:
    """Wider than the label, so that a seam does not give the outline away."""
    return torch.maximum(region, (2.5 * blurred(region, 2)).clamp(max=1))


def change_contrast(rng: Generator, channels: Tensor) -> None:
    """The tumor's contrast in each sequence falls by up to half, or rises a little. Its noise stays."""
    fall = column(rng.uniform(-0.25, 0.5, 4), channels)
    channels[IMAGES] -= fall * _surroundings(channels[WHOLE]) * blurred(channels[IMAGES].nan_to_num())


def remove_enhancement(channels: Tensor) -> None:
    """The tumor looks on T1C as it does on T1."""
    channels[T1C].lerp_(channels[T1], _surroundings(channels[CORE]))
    channels[ENHANCING] = 0


def paste_tumor(rng: Generator, channels: Tensor, offsets: Tensor, donor: Case) -> None:
    """Another case's tumor, turned and often shrunk, centered where `offsets` (millimeters) are 0."""
    scale = np.exp(rng.uniform(np.log(0.3), np.log(1.15)))
    turned = transformed(rotation(rng, (60, 60, 60)) / scale, offsets)
    source = donor.at(turned + column(donor.tumor.mean(axis=0), offsets))
    inside = step(channels[DEPTH]) * ~source[IMAGES].isnan().any(dim=0)
    blend = _surroundings(source[WHOLE]) * inside
    channels[IMAGES].lerp_(source[IMAGES].nan_to_num(), blend)
    channels[LABELS] = torch.maximum(channels[LABELS] * (1 - blend), source[LABELS] * inside)


def insert_nodule(rng: Generator, channels: Tensor, offsets: Tensor, spacing_mm: float) -> None:
    """A small enhancing lesion, solid or ring-shaped, with or without edema."""
    radius = rng.uniform(2.3, 5) if rng.random() < 0.85 else rng.uniform(5, 9)
    stretch = np.diag(np.exp(rng.normal(0, 0.12, 3))) @ rotation(rng, (60, 60, 60))
    distance = transformed(stretch, offsets).norm(dim=0)
    rough = smooth_field(rng, distance, 6 / spacing_mm, 3) * column(rng.uniform(0, 1, 3), distance)
    inside = step(channels[DEPTH])
    core = step(radius * (1 + 0.12 * rough[0]) - distance, spacing_mm) * inside
    hollow = core * step(radius - rng.uniform(2, 4) - distance, spacing_mm) * (radius > 4.5 and rng.random() < 0.4)
    halo = rng.uniform(1, 6) if rng.random() < 0.3 else 0
    whole = torch.maximum(core, step(radius + halo * (1 + 0.4 * rough[1]) - distance) * inside * (halo > 0))

    # Levels in z-scores, for T1, T1C, T2 and FLAIR.
    edema = rng.uniform([-1, -1, 0.8, 1.8], [0, 0, 2.5, 5])
    solid = np.array([rng.uniform(-1.2, 0.3), 1.6, -0.2, -0.2]) + rng.random(4) ** 2 * [0, 7, 3, 5]
    necrotic = rng.uniform([-2.5, -2, 1, -1], [-0.5, 0, 4, 4])
    regions = torch.stack([whole, core, core - hollow])
    lesion = transformed(np.column_stack([edema, necrotic - edema, solid - necrotic]), regions)
    channels[IMAGES] = channels[IMAGES] * (1 - whole * rng.uniform(0.5, 1)) + lesion * (1 + 0.15 * rough[2])
    channels[LABELS] = torch.maximum(channels[LABELS], regions)
