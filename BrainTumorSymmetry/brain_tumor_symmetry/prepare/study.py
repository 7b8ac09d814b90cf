"""Scans, prepared once for every method."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from .. import morphology
from ..errors import InputError
from ..grid import Array, Grid
from ..image import Image
from ..networks import Network
from ..parallel import map_values
from ..sequences import SEQUENCES
from . import BRAIN_EXTRACTIONS
from .brain_network import extract_brain
from .intensity import cleaned, normalized
from .plane import Plane, fit_plane
from .skull import strip_skull
from .skull_histogram import SkullHistogram
from .stripped import data_mask, stripped_brain

_REFERENCE_ORDER = ("t1c", "flair", "t2", "t1")
_PLANE_SPACING_MM = 3.0
_FULL_COVERAGE, _LEAST_COVERAGE = 0.95, 0.5
_BRAIN_ML = (800, 2200)
_LEAST_BRAIN_ML, _MOST_BRAIN_ML = 20, 4000


@dataclass(eq=False)
class Study:
    """One visit's scans, with what all methods need to know about them.

    Attributes
    ----------
    scans
        The originals, by sequence.
    reference
        The sequence on whose grid results are written.
    brain
        The brain mask, on the reference's grid cropped to it.
    brain_origin
        Where the mask came from, in words.
    weights
        A folder of retrained networks to use instead of the shipped ones.
    """

    scans: Mapping[str, Image]
    reference: str
    brain: Image
    brain_origin: str
    skull_histogram: SkullHistogram | None = None
    warnings: tuple[str, ...] = ()
    weights: Path | None = None
    _aligned: dict[str, Image] = field(default_factory=dict, init=False, repr=False)
    _tissue: dict[str, Image] = field(default_factory=dict, init=False, repr=False)

    @property
    def output_grid(self) -> Grid:
        return self.scans[self.reference].grid

    def aligned(self, sequence: str) -> Image:
        """The sequence on the brain's grid, in robust z-scores; 0 outside the brain and where it has no data."""
        if sequence not in self._aligned:
            scan, grid = self.scans[sequence], self.brain.grid
            self._aligned[sequence] = Image(normalized(scan.on(grid), self.tissue(sequence).voxels), grid, scan.source)
        return self._aligned[sequence]

    def tissue(self, sequence: str) -> Image:
        """The part of the brain for which the sequence has data."""
        if sequence not in self._tissue:
            grid = self.brain.grid
            self._tissue[sequence] = Image(self.brain.voxels & data_mask(self.scans[sequence]).mask_on(grid), grid)
        return self._tissue[sequence]

    @cached_property
    def plane(self) -> Plane:
        grid = Grid.around(self.brain_outline, _PLANE_SPACING_MM, margin_mm=15)
        sequence = next(name for name in ("flair", "t1", "t1c", "t2") if name in self.scans)
        brain = Image(self.brain.mask_on(grid), grid)
        return fit_plane(brain, self.aligned(sequence).on(grid), self.output_grid.oriented)

    @cached_property
    def brain_outline(self) -> Array:
        """World positions of the voxels on the brain's surface."""
        return Image(morphology.surface(self.brain.voxels), self.brain.grid).points()

    def head_grid(self, spacing_mm: float) -> Grid:
        """An upright grid around the brain, on which reversing the last axis swaps the hemispheres."""
        return self.plane.grid_around(self.brain_outline, spacing_mm, margin_mm=2 * spacing_mm)


def prepare(
    scans: Mapping[str, Image],
    *,
    brain_mask: Image | None = None,
    brain_extraction: str = BRAIN_EXTRACTIONS[0],
    reference: str | None = None,
    weights: Path | None = None,
) -> Study:
    """Check the scans, find the brain and choose the reference. Scans are aligned by their patient coordinates."""
    if not scans or not scans.keys() <= SEQUENCES.keys():
        raise InputError(f"Give one or more scans, named {', '.join(SEQUENCES)}.")
    if reference is not None and reference not in scans:
        raise InputError(f"The reference must be one of the given sequences ({', '.join(scans)}), not {reference}.")
    if brain_extraction not in BRAIN_EXTRACTIONS:
        raise InputError(f"Unknown brain extraction {brain_extraction}. Choose from {', '.join(BRAIN_EXTRACTIONS)}.")
    checked = map_values(cleaned, scans)
    scans = {name: scan for name, (scan, _) in checked.items()}
    warnings = [
        f"{SEQUENCES[name]} has {count:,} NaN or infinite voxels, which were treated as background."
        for name, (_, count) in checked.items()
        if count
    ]
    brain, origin, histogram = _find_brain(scans, brain_mask, brain_extraction, Network.find("brain", weights))
    coverage = _coverage(scans, brain)
    reference = reference or _choose_reference(scans, coverage)
    grid = scans[reference].grid
    grid = grid.crop(grid.box_around(brain.grid.corners))
    brain = Image(brain.mask_on(grid), grid, brain.source).trimmed()

    warnings += [
        f"{SEQUENCES[name]} covers only {share:.0%} of the brain. Tumor outside it is missed."
        for name, share in coverage.items()
        if share < _FULL_COVERAGE
    ]
    if not _BRAIN_ML[0] <= (volume_ml := brain.volume_ml) <= _BRAIN_ML[1]:
        warnings.append(f"The brain mask holds {volume_ml:,.0f} mL, unlike a whole adult brain. Check it.")
    if not scans[reference].grid.oriented:
        warnings.append(f"{SEQUENCES[reference]} does not record its orientation, so left and right are unknown.")
    return Study(scans, reference, brain, origin, histogram, tuple(warnings), weights)


def _find_brain(
    scans: Mapping[str, Image], given: Image | None, extraction: str, network: Network
) -> tuple[Image, str, SkullHistogram | None]:
    histogram = None
    # The widest first, so that a slab does not pass for the whole brain.
    stripped = map(stripped_brain, sorted(scans.values(), key=lambda scan: -data_mask(scan).volume_ml))
    if given is not None:
        # Half the largest value suits probability maps; any positive value suits label maps.
        level = 0.5 if np.nanmax(given.voxels) <= 1 else 0
        brain, origin = Image(given.voxels > level, given.grid, given.source).trimmed(), "given by the user"
    elif found := next(filter(None, stripped), None):
        brain, origin = found, "the scans were already stripped"
    elif extraction == "histogram":
        (brain, histogram), origin = strip_skull(scans), "extracted by histogram thresholds"
    else:
        brain, origin = extract_brain(scans, network), "extracted by the network"
    if brain.volume_ml < _LEAST_BRAIN_ML:
        raise InputError(f"{brain.source}: no brain found in it. Check the image and its voxel spacing.")
    if brain.volume_ml > _MOST_BRAIN_ML:
        raise InputError(f"{brain.source}: its brain would hold {brain.volume_ml:,.0f} mL. Check its voxel spacing.")
    return brain, origin, histogram


def _coverage(scans: Mapping[str, Image], brain: Image) -> dict[str, float]:
    """The share of the brain that each scan shows."""
    grid = Grid.around(brain.grid.corners, 4)
    inside = brain.mask_on(grid)
    coverage = {name: float(data_mask(scan).on(grid, nearest=True)[inside].mean()) for name, scan in scans.items()}
    for name, share in coverage.items():
        if share < _LEAST_COVERAGE:
            raise InputError(
                f"{scans[name].source}: overlaps only {share:.0%} of the brain in {brain.source}. "
                "Both must show the same head in the same patient coordinates."
            )
    return coverage


def _choose_reference(scans: Mapping[str, Image], coverage: Mapping[str, float]) -> str:
    enough = min(_FULL_COVERAGE, max(coverage.values()))
    coarsest = {name: scan.grid.spacing_mm.max() for name, scan in scans.items() if coverage[name] >= enough}
    return next(name for name in _REFERENCE_ORDER if coarsest.get(name, np.inf) <= 1.01 * min(coarsest.values()))
