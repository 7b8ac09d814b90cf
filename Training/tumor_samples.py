"""Training samples for the tumor network."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from brain_tumor_symmetry import morphology
from brain_tumor_symmetry.grid import Array, Mask
from brain_tumor_symmetry.methods.network.encoding import SPACING_MM, encode, with_mirror

from . import scanner
from .cases import DEPTH, IMAGES, LABELS, Case
from .fields import column, lattice, rotation, smooth_field, step, transformed
from .lesions import insert_nodule, paste_tumor

_SIZE = 40
_T1C = 1
# A nodule of a dozen voxels would otherwise count for nothing in the loss.
_NODULE_WEIGHT = 15
# T1, T1C, T2 and FLAIR. What is left of the probability goes to all fifteen subsets alike.
_COMMON_SUBSETS = {(1, 1, 1, 1): 0.38, (0, 1, 0, 1): 0.12, (0, 0, 0, 1): 0.08, (1, 1, 0, 1): 0.07}


def tumor_sample(rng: Generator, cases: Sequence[Case]) -> tuple[Array, Array, Array]:
    """A cube of network input, its three target regions, and their weights: 0 for what its sequences cannot show."""
    case = cases[int(rng.integers(len(cases)))]
    side = _hemisphere_to_double(rng, case)
    to_case = rotation(rng, (2, 2, 12)) @ np.diag(np.exp(rng.normal(0, 0.09) + rng.normal(0, 0.05, 3)))
    to_case[:, 2] *= rng.choice([-1, 1])
    on_tumor = len(case.tumor) and rng.random() < 0.62 and (side == 0 or side * case.tumor[:, 2].mean() > 0)
    center = np.linalg.solve(to_case, rng.choice(case.tumor if on_tumor else case.brain)) + rng.normal(0, 8, 3)

    # A slab across both hemispheres, so that the cube's mirror image is in it.
    half_width = _SIZE // 2 + int(min(abs(center[2]), 44) / SPACING_MM)
    positions = lattice((_SIZE, _SIZE, 2 * half_width), SPACING_MM) + column(center * [1, 1, 0])
    cube = slice(-_SIZE, None) if center[2] > 0 else slice(_SIZE)
    warp = smooth_field(rng, positions.shape[1:], 14, 3) * rng.uniform(1.5 if side else 0, 3)
    source = transformed(to_case, positions) + warp
    if side:
        source[2] = side * np.abs(source[2])
    channels = case.at(source)
    nodules = _insert_lesions(rng, channels, positions, cube, cases, rate=0.08 if on_tumor else 0.25)

    used = _subset(rng, ~np.isnan(case.black))
    inputs = with_mirror(_scanned(rng, channels, positions, np.nan_to_num(case.black), used))
    targets = channels[LABELS] * (inputs[IMAGES] != 0).any(axis=0)
    weights = column([1, used[_T1C], used[_T1C]]) * (1 + _NODULE_WEIGHT * used[_T1C] * nodules)
    return inputs[..., cube], targets[..., cube], weights[..., cube]


def _hemisphere_to_double(rng: Generator, case: Case) -> int:
    """Mostly 0. Otherwise the side to use for both: the healthy one for no tumor, the other for a symmetric one."""
    if not len(case.tumor):
        return 0
    diseased, draw = 1 if case.tumor[:, 2].mean() > 0 else -1, rng.random()
    if draw < 0.1:
        return diseased
    return -diseased if draw < 0.3 and (diseased * case.tumor[:, 2]).min() > 0 else 0


def _insert_lesions(
    rng: Generator, channels: Array, positions: Array, cube: slice, cases: Sequence[Case], rate: float
) -> Mask:
    """Returns the surroundings of the nodules among them."""
    nodules = np.zeros(channels.shape[1:], bool)
    sites = positions[..., cube][:, channels[DEPTH][..., cube] > 4].T
    if not len(sites):
        return nodules
    if rng.random() < rate:
        donor, site = cases[int(rng.integers(len(cases)))], sites[rng.integers(len(sites))]
        if len(donor.tumor):
            paste_tumor(rng, channels, positions - column(site * [1, 1, rng.random() < 0.7]), donor)
    if rng.random() < 2.5 * rate:
        before = channels[LABELS][-1].copy()
        for site in sites[rng.integers(len(sites), size=rng.integers(1, 7))]:
            insert_nodule(rng, channels, positions - column(site))
        nodules = channels[LABELS][-1] > before + 0.3
    return morphology.dilate(nodules, 1)


def _subset(rng: Generator, available: Array) -> Array:
    subsets = [*_COMMON_SUBSETS, (rng.integers(1, 16) >> np.arange(4)) % 2]
    chosen = rng.choice(len(subsets), p=[*_COMMON_SUBSETS.values(), 1 - sum(_COMMON_SUBSETS.values())])
    used = np.array(subsets[chosen], bool) & available
    return used if used.any() else available


def _scanned(rng: Generator, channels: Array, positions: Array, black: Array, used: Array) -> Array:
    z_scores, mask = np.nan_to_num(channels[IMAGES]), step(channels[DEPTH])
    if rng.random() < 0.3:
        z_scores, mask = scanner.imperfect_mask(rng, z_scores, channels[DEPTH], black)
    coverage = mask * ~np.isnan(channels[IMAGES][used])
    if rng.random() < 0.08:
        coverage *= scanner.cut_off(rng, positions, len(coverage))
    z_scores = np.stack([scanner.degrade(rng, z_scores[at], float(black[at])) for at in np.flatnonzero(used)])
    if rng.random() < 0.22:
        z_scores = scanner.acquire_thick(rng, z_scores, SPACING_MM)
    inputs = np.zeros_like(channels[IMAGES])
    inputs[used] = encode(z_scores * coverage, coverage)
    return inputs
