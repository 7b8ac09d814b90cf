"""What hospital scanners, exports and brain masks do to an image."""

import numpy as np
from numpy.random import Generator

from brain_tumor_symmetry.grid import Array

from .fields import column, smooth_field, step, thick_slices


def degrade(rng: Generator, z_scores: Array, black: float) -> Array:
    """One sequence, with another contrast, a bias field, noise, thick slices and an export's clipping."""
    if rng.random() < 0.3:
        knee = rng.uniform(1, 4)
        z_scores = np.where(z_scores > 0, knee * np.arcsinh(z_scores / knee), z_scores)
    if rng.random() < 0.5:
        strength = rng.uniform(0, 0.13)
        biased = (z_scores - black) * np.exp(strength * smooth_field(rng, z_scores.shape, 50)[0]) + black
        # A bias field widens the spread by which z-scores are scaled.
        z_scores = biased / float(np.hypot(1, strength * black))
    z_scores = z_scores * float(np.exp(rng.normal(0, 0.17))) + rng.normal(0, 0.15)
    if rng.random() < 0.3:
        z_scores += rng.uniform(0, 0.3) * rng.standard_normal(z_scores.shape, np.float32)
    if rng.random() < 0.1:
        level = rng.uniform(0.05, 0.3)
        z_scores = np.minimum(np.round(z_scores / level) * level, rng.uniform(3, 6))
    return z_scores


def acquire_thick(rng: Generator, z_scores: Array, spacing_mm: float) -> Array:
    """All sequences in thick slices: mostly axial, and now and then each in its own plane."""
    shared_axis, thickness = rng.choice(3, p=[0.7, 0.15, 0.15]), rng.uniform(3, 7.5) / spacing_mm
    axes = [shared_axis if rng.random() < 0.85 else rng.integers(3) for _ in z_scores]
    return np.stack([thick_slices(rng, one, int(axis), thickness) for one, axis in zip(z_scores, axes, strict=True)])


def imperfect_mask(rng: Generator, z_scores: Array, depth_mm: Array, black: Array) -> tuple[Array, Array]:
    """A brain mask that cuts in here and leaks there, and the sequences with fluid, bone and fat where it leaks."""
    wander, patches, texture = smooth_field(rng, depth_mm.shape, rng.uniform(6, 20), 3)
    mask = step(depth_mm + np.minimum(rng.uniform(-1.5, 3) + rng.uniform(0, 3) * wander, 9))
    outside = 1 - step(depth_mm)
    beyond_fluid = step(-depth_mm - rng.uniform(0, 3))
    fat = step(-depth_mm - rng.uniform(2, 7) + 2 * patches)
    fluid = column(black * [0.6, rng.uniform(-0.6, 0.6), -rng.uniform(0.5, 1.5), 0.7])
    bone = column(black * rng.uniform(0.6, 1))
    layers = fluid + beyond_fluid * (bone - fluid) + fat * (column(rng.uniform(-1, 6, 4)) - bone) * (1 + 0.2 * texture)
    return z_scores + outside * layers, mask


def cut_off(rng: Generator, positions: Array, count: int) -> Array:
    """A field of view that ends inside the brain, for all sequences or for some."""
    direction = np.eye(3)[rng.choice(3, p=[0.7, 0.1, 0.2])] * rng.choice([-1, 1]) + rng.normal(0, 0.1, 3)
    seen = step(rng.uniform(30, 65) - (positions * column(direction)).sum(axis=0))
    return np.where(column(rng.random(count) < rng.choice([0.4, 1])), seen, np.float32(1))
