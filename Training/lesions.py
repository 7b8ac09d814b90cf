"""Synthetic lesions, inserted in place into the channels of a case."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from brain_tumor_symmetry.grid import Array

from .cases import DEPTH, IMAGES, LABELS, Case
from .fields import column, rotation, smooth_field, step, transformed


def paste_tumor(rng: Generator, channels: Array, offsets: Array, donor: Case) -> None:
    """Another case's tumor, turned and often shrunk, centered where `offsets` (millimeters) are 0."""
    scale = np.exp(rng.uniform(np.log(0.25), np.log(1.1)))
    source = donor.at(transformed(rotation(rng, (60, 60, 60)) / scale, offsets) + column(donor.tumor.mean(axis=0)))
    inside = step(channels[DEPTH]) * ~np.isnan(source[IMAGES]).any(axis=0)
    # Wider than the label, so that the seam does not give the outline away.
    blend = np.maximum(source[LABELS.start], np.minimum(2.5 * ndimage.uniform_filter(source[LABELS.start], 3), 1))
    blend *= inside
    channels[IMAGES] += blend * (np.nan_to_num(source[IMAGES]) - channels[IMAGES])
    channels[LABELS] = np.maximum(channels[LABELS] * (1 - blend), source[LABELS] * inside)


def insert_nodule(rng: Generator, channels: Array, offsets: Array) -> None:
    """A small enhancing lesion, solid or ring-shaped, with or without edema."""
    near = np.abs(offsets).max(axis=0) < 22
    if not near.any():
        return
    (box,) = ndimage.find_objects(near.astype(np.uint8))
    channels, offsets = channels[:, *box], offsets[:, *box]
    radius = rng.uniform(2.3, 5) if rng.random() < 0.85 else rng.uniform(5, 9)
    stretch = np.diag(np.exp(rng.normal(0, 0.12, 3))) @ rotation(rng, (60, 60, 60))
    distance = np.linalg.norm(transformed(stretch, offsets), axis=0)
    rough = smooth_field(rng, distance.shape, 3, 3) * column(rng.uniform(0, 1, 3))
    inside = step(channels[DEPTH])
    core = step(radius * (1 + 0.12 * rough[0]) - distance) * inside
    hollow = core * step(radius - rng.uniform(2, 4) - distance) * (radius > 4.5 and rng.random() < 0.4)
    halo = rng.uniform(1, 6) if rng.random() < 0.3 else 0
    whole = np.maximum(core, step(radius + halo * (1 + 0.4 * rough[1]) - distance) * inside * (halo > 0))

    # Levels in z-scores, for T1, T1C, T2 and FLAIR.
    edema = rng.uniform([-1, -1, 0.8, 1.8], [0, 0, 2.5, 5])
    solid = np.array([rng.uniform(-1.2, 0.3), 1.6, -0.2, -0.2]) + rng.random(4) ** 2 * [0, 7, 3, 5]
    necrotic = rng.uniform([-2.5, -2, 1, -1], [-0.5, 0, 4, 4])
    lesion = (whole - core) * column(edema) + (core - hollow) * column(solid) + hollow * column(necrotic)
    channels[IMAGES] = channels[IMAGES] * (1 - whole * rng.uniform(0.5, 1)) + lesion * (1 + 0.15 * rough[2])
    channels[LABELS] = np.maximum(channels[LABELS], [whole, core, core - hollow])
