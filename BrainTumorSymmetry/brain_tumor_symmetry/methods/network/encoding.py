"""What the tumor network is shown. Training and inference both go through here."""

import numpy as np

from ...grid import Array

SPACING_MM = 2.0


def compress(z_scores: Array) -> Array:
    return np.arcsinh(z_scores / 2) / 2


def encode(z_scores: Array, coverage: Array) -> Array:
    """About 1 in ordinary tissue, compressed toward the extremes, and exactly 0 where a sequence has no data."""
    return coverage + compress(z_scores)


def with_mirror(channels: Array) -> Array:
    """Each channel, then its difference from the other hemisphere. The last axis must be centered on the plane."""
    return np.concatenate([channels, channels - channels[..., ::-1]])
