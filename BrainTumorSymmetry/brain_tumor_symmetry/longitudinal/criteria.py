"""The imaging thresholds of RANO 2.0 and RANO-BM. No clinical data enters, so none is an overall response."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from .tracking import Component, Track

PROGRESSION, STABLE, NOT_MEASURABLE = "progression", "stable", "not measurable"
MINOR, PARTIAL, COMPLETE = "minor response", "partial response", "complete response"

_GROWTH_MM = 5
# Rounding must not carry a change that lies exactly on a threshold to the wrong side of it.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Criterion:
    """Thresholds are relative changes: of progression from the nadir, and of responses from the baseline."""

    title: str
    unit: str
    size: Callable[[Component], float]
    measurable: Callable[[Component], bool]
    most_targets: int
    progression: float
    partial: float
    minor: float | None
    for_metastases: bool = False

    def call(self, size: float, baseline: float, nadir: float, enhancing: bool) -> str:
        if size > nadir and size >= nadir * (1 + self.progression - _ROUNDING):
            return PROGRESSION
        return self.response(size, baseline, enhancing)

    def response(self, size: float, baseline: float, enhancing: bool) -> str:
        if size <= baseline * (1 + self.partial + _ROUNDING):
            return PARTIAL
        minor = self.minor is not None and not enhancing and size <= baseline * (1 + self.minor + _ROUNDING)
        return MINOR if minor else STABLE

    def track_size(self, track: Track, visit: int) -> float:
        """The pieces of a split lesion add up. Crumbs beside it have diameters far beyond their bulk."""
        pieces = track.at(visit)
        return sum(self.size(one) for one in pieces if self.unit == "mL" or one is pieces[0] or self.measurable(one))


CRITERIA = {
    "volume": Criterion(
        "RANO 2.0, volume", "mL", lambda one: one.volume_ml, lambda one: one.measurable_in_3d, 3, 0.4, -0.65, -0.4
    ),
    "diameters": Criterion(
        "RANO 2.0, sum of products",
        "mm²",
        lambda one: one.diameters.product_mm2,
        lambda one: one.diameters.measurable,
        3,
        0.25,
        -0.5,
        -0.25,
    ),
    "rano_bm": Criterion(
        "RANO-BM, sum of longest diameters",
        "mm",
        lambda one: one.diameters.longest_mm,
        lambda one: one.diameters.longest_mm >= 10 and one.diameters.perpendicular_mm >= 5,
        5,
        0.2,
        -0.3,
        None,
        for_metastases=True,
    ),
}


@dataclass(frozen=True)
class Judgment:
    """There is a reason unless the targets' sum, `size`, decides. A change is a share, or None from nothing."""

    call: str
    reason: str | None
    size: float | None = None
    from_baseline: float | None = None
    from_nadir: float | None = None


def default_targets(criterion: Criterion, baseline: Sequence[Component]) -> list[Component]:
    return sorted(filter(criterion.measurable, baseline), key=criterion.size, reverse=True)[: criterion.most_targets]


def judge(
    criterion: Criterion,
    tracks: Sequence[Track],
    targets: Collection[Component],
    visits: Sequence[int],
    enhancing: bool,
) -> Judgment:
    """`visits` are those that can be compared: the baseline first, and last the one to judge."""
    baseline, *_, now = visits
    counted = [
        track
        for track in tracks
        if any(one in targets for one in track.components) or _has_become_a_target(criterion, track, baseline, now)
    ]
    sums = {visit: sum(criterion.track_size(track, visit) for track in counted) for visit in visits}
    nadir = min(visits[:-1], key=sums.__getitem__)
    size = sums[now]
    figures = (round(size, 3), change(size, sums[baseline]), change(size, sums[nadir])) if counted else (None,) * 3
    new = [one for track in tracks if not track.at(baseline) for one in track.at(now)]
    if any(criterion.for_metastases or criterion.measurable(one) for one in new):
        return Judgment(
            PROGRESSION, f"There is a new {'measurable ' * (not criterion.for_metastases)}lesion.", *figures
        )
    if not any(track.at(now) for track in tracks) and any(track.at(baseline) for track in tracks):
        return Judgment(COMPLETE, "Nothing is left of the region.", *figures)
    if not counted:
        return Judgment(NOT_MEASURABLE, "No lesion is large enough to be a target.")
    call = criterion.call(size, sums[baseline], sums[nadir], enhancing)
    growth = max(criterion.track_size(track, now) - criterion.track_size(track, nadir) for track in counted)
    if call == PROGRESSION and criterion.for_metastases and growth < _GROWTH_MM - _ROUNDING:
        reason = f"No lesion has grown by {_GROWTH_MM} mm."
        return Judgment(criterion.response(size, sums[baseline], enhancing), reason, *figures)
    return Judgment(call, None, *figures)


def change(size: float, earlier: float) -> float | None:
    return round(size / earlier - 1, 4) if earlier else None


def _has_become_a_target(criterion: Criterion, track: Track, baseline: int, now: int) -> bool:
    """A lesion that was too small joins the sum once it is measurable and has grown by 5 mm in both diameters."""
    if not (track.at(baseline) and track.at(now)) or criterion.measurable(track.at(baseline)[0]):
        return False
    then, present = track.at(baseline)[0].diameters, track.at(now)[0].diameters
    growth = min(present.long_mm - then.long_mm, present.perpendicular_mm - then.perpendicular_mm)
    return criterion.measurable(track.at(now)[0]) and growth >= _GROWTH_MM
