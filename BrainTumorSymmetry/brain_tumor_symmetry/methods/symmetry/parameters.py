from dataclasses import dataclass

from ..parameters import Parameters, parameter


@dataclass(frozen=True)
class SymmetryParameters(Parameters):
    median_mm: float = parameter(0.0, 0, 14, "mm", "analyze", "Width of the median filter; 6 is 3 x 3 pixels")
    clusters: int = parameter(2, 2, 5, "", "analyze", "Fuzzy c-means clusters, not counting the background")
    fuzziness: float = parameter(2.0, 1.2, 4, "", "analyze", "The exponent m of fuzzy c-means")
    t2_weight: float = parameter(0.3, 0, 1, "", "analyze", "Share of T2 in the tumor contrast")
    bias_order: int = parameter(2, 0, 3, "", "analyze", "Degree of the bias field that is removed; 0 leaves it")

    mean_threshold: float = parameter(0.03, 0, 0.2, "", "decide", "Mean difference at which a slice gets a vote")
    distance_threshold: float = parameter(
        0.005, 0, 0.2, "", "decide", "Histogram distance, 1 - Bhattacharyya coefficient, at which a slice gets a vote"
    )
    area_threshold_mm2: float = parameter(
        100.0, 0, 2000, "mm²", "decide", "Difference in bright area at which a slice gets a vote"
    )
    votes_needed: int = parameter(2, 0, 3, "", "decide", "Votes that flag a slice; 0 flags every slice")
    seed_threshold: float = parameter(1.0, 0.2, 4, "z", "decide", "Least asymmetry from which a tumor may grow")
    tumor_threshold: float = parameter(
        0.47, 0.1, 1, "", "decide", "Edge of the whole tumor, as a share of its cluster's center"
    )
    opening_mm: float = parameter(2.0, 0, 6, "mm", "decide", "Radius of the opening that cuts off thin parts")
    enhancing_threshold: float = parameter(
        0.4, 0, 1, "", "decide", "Edge of the active core, from the cluster below it (0) to its own center (1)"
    )
    closing_mm: float = parameter(12.0, 0, 24, "mm", "decide", "Radius of the closing that finds necrosis")
    min_lesion_ml: float = parameter(1.0, 0, 100, "mL", "decide", "Smaller candidates are listed but left out")
