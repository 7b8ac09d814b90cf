from dataclasses import dataclass

from ..parameters import Parameters, parameter


@dataclass(frozen=True)
class RoughParameters(Parameters):
    t2_weight: float = parameter(0.3, 0, 1, "", "analyze", "Share of T2 in the image of the whole tumor")
    split_threshold: float = parameter(
        0.75, 0, 3, "", "analyze", "Spread of the correlation vectors at which a granule splits; 0 splits all"
    )
    rounds: int = parameter(10, 0, 30, "", "analyze", "Rounds of k-means; 0 keeps the starting classes")

    spread_factor: float = parameter(
        1.0, 0, 3, "", "decide", "Multiplies f, the deviations by which each approximation reaches below its class"
    )
    boundary_share: float = parameter(
        0.65, 0, 1, "", "decide", "Where the outline lies, from the lower approximation (0) to the upper (1)"
    )
    core_share: float = parameter(0.2, 0, 1, "", "decide", "The same for the core")
    enhancing_share: float = parameter(0.8, 0, 1, "", "decide", "The same for enhancing tumor")
    max_symmetry: float = parameter(
        0.6, 0, 1, "", "decide", "Components that their mirror image matches by more than this are left out"
    )
    min_score: float = parameter(0.75, -1, 2, "", "decide", "Components that score less are listed but left out")
