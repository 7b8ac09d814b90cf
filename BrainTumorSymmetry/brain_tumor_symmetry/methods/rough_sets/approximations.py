"""Classes of granules, and the rough set that they define."""

from dataclasses import dataclass

import numpy as np

from ...clustering import k_means, nearest_center
from ...grid import Array, Mask
from .granules import Granules


@dataclass(frozen=True)
class Classes:
    """The mean and the deviation of the classes "tumor" and "possibly tumor"."""

    tumor: tuple[float, float]
    possible: tuple[float, float]


@dataclass(frozen=True)
class Rule:
    """The paper's factor f for each approximation, as a line in the gap between the two classes' means."""

    lower: tuple[float, float]
    upper: tuple[float, float]


def classify(granules: Granules, within: Mask, rounds: int) -> Classes:
    """k-means on the granules' means, from those wholly above the 90th percentile, partly above it, and the rest."""
    means, lows = granules.mean[within], granules.lowest[within]
    if not means.size:
        return Classes((np.inf, 0), (np.inf, 0))
    bright = np.percentile(means, 90)
    starts = [lows > bright, (means > bright) & (lows <= bright), means <= bright]
    centers = np.array([[means[start].mean() if start.any() else bright] for start in starts])
    centers = np.sort(k_means(means[:, None], centers, rounds), axis=0)[::-1]
    members = nearest_center(means[:, None], centers)
    tumor, possible = ((float(centers[one, 0]), _deviation(means[members == one])) for one in (0, 1))
    return Classes(tumor, possible)


def _deviation(levels: Array) -> float:
    return float(levels.std()) if levels.size else 0


def levels_of(classes: Classes, rule: Rule, factor: float, least: float) -> tuple[float, float]:
    """The level that all pixels of a granule in the lower approximation exceed, and the mean of one in the upper."""
    if not np.isfinite(classes.tumor[0]):
        return np.inf, np.inf
    gap = classes.tumor[0] - classes.possible[0]
    lower, upper = (
        mean - factor * (base + slope * gap) * deviation
        for (mean, deviation), (base, slope) in [(classes.tumor, rule.lower), (classes.possible, rule.upper)]
    )
    upper = max(min(upper, lower), least)
    return max(lower, upper), upper


def approximate(granules: Granules, within: Mask, levels: tuple[float, float]) -> tuple[Mask, Mask]:
    lower = within & (granules.lowest > levels[0])
    return lower, lower | (within & (granules.mean > levels[1]))
