"""Training samples for the brain network: a real, stripped brain inside a random synthetic head."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from brain_tumor_symmetry.grid import Array
from brain_tumor_symmetry.phantom.anatomy import ellipsoid_radius
from brain_tumor_symmetry.prepare.brain_encoding import SPACING_MM, encode

from .cases import DEPTH, Case
from .fields import column, lattice, rotation, smooth_field, step, thick_slices, transformed

_SHAPE = (64, 72, 56)
# The range of the signal just outside the brain, for T1, T1C, T2 and FLAIR. The brain's own level is 1.
_FLUID = [(0.1, 0.5), (0.15, 1.2), (0.5, 2.4), (0.05, 0.5)]
# Where a field of view ends (below, above, or the face removed): the direction, the chance, the least distance in mm.
_CUTS = [([-1.0, 0, 0], 0.5, 35), ([1.0, 0, 0], 0.15, 50), ([-0.7, 0.7, 0], 0.15, 70)]


def head_sample(rng: Generator, cases: Sequence[Case]) -> tuple[Array, Array, Array]:
    """One sequence of a head, its brain mask, and the mask's weight in the loss."""
    case = cases[int(rng.integers(len(cases)))]
    to_case = rotation(rng, (8, 8, 14)) @ np.diag(np.exp(rng.normal(0.02, 0.07) + rng.normal(0, 0.04, 3)))
    to_case[:, 2] *= rng.choice([-1, 1])
    positions = lattice(_SHAPE, SPACING_MM) + column(rng.normal([-12, 0, 0], [18, 10, 5]))
    positions = transformed(to_case, positions) + rng.uniform(0, 3) * smooth_field(rng, _SHAPE, 12, 3)
    channels = case.at(positions)
    sequence = rng.choice(np.flatnonzero(~np.isnan(case.black)))
    brain = step(channels[DEPTH], SPACING_MM)
    signal = np.maximum(1 - np.nan_to_num(channels[sequence]) / case.black[sequence], 0) ** rng.uniform(0.6, 1.6)
    signal = signal * brain
    if rng.random() < 0.95:
        signal += (1 - brain) * _surroundings(rng, positions, channels[DEPTH], rng.uniform(*_FLUID[sequence]))
    signal, seen = _scanned(rng, signal, positions)
    return encode(signal * seen), (brain * seen)[None], np.ones((1, 1, 1, 1), np.float32)


def _surroundings(rng: Generator, positions: Array, depth_mm: Array, fluid: float) -> Array:
    """Shells around the brain, over a face and neck of random tissues. Positions are superior, anterior, right."""
    far = SPACING_MM * (ndimage.distance_transform_edt(depth_mm < 0).astype(np.float32) - 0.5)
    height = ndimage.gaussian_filter(np.where(depth_mm > -6, -depth_mm, far), rng.uniform(0.3, 1.5))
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
    wander = smooth_field(rng, _SHAPE, rng.uniform(5, 14), len(shells))
    tops = np.cumsum(column([width for _, width in shells]) * np.exp(0.5 * wander), axis=0)
    body, tissues = _face_and_neck(rng, positions, (fat, muscle, bone, fluid))
    # Under the skull's base, the scalp gives way to the face, and sometimes only a thin plate of bone is left.
    below = body * step(-positions[0] + 0.2 * positions[1] - rng.uniform(5, 30), 15)
    signal, innermost_hidden = body * tissues, rng.integers(2, 5)
    for number in reversed(range(len(shells))):
        share = step(tops[number] - height, SPACING_MM) * (1 - below * (number >= innermost_hidden))
        signal += share * (np.float32(shells[number][0]) - signal)
    return signal * np.exp(rng.uniform(0.03, 0.25) * smooth_field(rng, _SHAPE, rng.uniform(1.5, 4))[0])


def _face_and_neck(rng: Generator, positions: Array, levels: tuple[float, float, float, float]) -> tuple[Array, Array]:
    fat, muscle, bone, fluid = levels

    def blob(center: Sequence[float], radii: Sequence[float]) -> Array:
        at, size = rng.normal(center, 4).tolist(), (radii * rng.uniform(0.8, 1.2, 3)).tolist()
        return step((1 - ellipsoid_radius([positions[0], positions[1], np.abs(positions[2])], at, size)) * min(size), 3)

    body = np.maximum(blob([-65, 45, 0], [70, 60, 68]), blob([-100, -15, 0], [110, 68, 68]))
    palette = np.array([fat, muscle, muscle, bone, *rng.uniform(0.2, 1.4, 2)], np.float32)
    patterns = smooth_field(rng, _SHAPE, rng.uniform(3, 9), len(palette)) + column(rng.normal(0, 0.5, len(palette)))
    tissues = ndimage.gaussian_filter(palette[patterns.argmax(axis=0)], 0.5)
    for center, radii, level in [
        ([-28, 66, 31], [17, 27, 18], fat),
        ([-26, 77, 32], [12, 12, 12], rng.uniform(0.5, 1.2) * fluid),
        ([-50, 55, 10], [20, 28, 16], bone * rng.choice([0, 1, 4])),
        ([-100, -17, 0], [60, 13, 13], fluid),
        ([-100, -17, 0], [60, 6, 7], 1),
    ]:
        tissues += blob(center, radii) * (np.float32(level) - tissues)
    return body, tissues


def _scanned(rng: Generator, signal: Array, positions: Array) -> tuple[Array, Array]:
    """With shading, noise and thick slices, and the field of view."""
    signal = signal * np.exp(rng.uniform(0, 0.25) * smooth_field(rng, _SHAPE, 30)[0])
    noise = rng.uniform(0, 0.08) * rng.random()
    signal = np.hypot(signal + noise * rng.standard_normal(_SHAPE, np.float32), np.float32(2 * noise))
    if rng.random() < 0.35:
        signal = thick_slices(rng, signal, int(rng.choice(3, p=[0.7, 0.15, 0.15])), rng.uniform(1.2, 2.6))
    if rng.random() < 0.15:
        signal = np.minimum(signal, rng.uniform(1.2, 2))
    seen = np.ones(_SHAPE, np.float32)
    for direction, chance, nearest_mm in _CUTS:
        if rng.random() < chance:
            seen *= (positions * column(rng.normal(direction, 0.12))).sum(axis=0) < nearest_mm + rng.uniform(0, 50)
    return signal, seen
