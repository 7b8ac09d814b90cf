from dataclasses import dataclass

from ..parameters import Parameters, parameter


@dataclass(frozen=True)
class PatchParameters(Parameters):
    patch_mm: float = parameter(100.0, 40, 400, "mm", "analyze", "Side of a patch; the paper's 200 pixels of 0.5 mm")
    shifts: int = parameter(4, 1, 4, "", "analyze", "Grids of patches, each shifted against the last")
    enlargement: int = parameter(3, 1, 4, "", "analyze", "How many times finer small objects are outlined")
    contrast_steps: int = parameter(1, 0, 1, "", "analyze", "1 searches the image with raised contrast")
    second_pass: int = parameter(1, 0, 1, "", "analyze", "1 searches each patch again at 30 to 70% contrast")
    original_pass: int = parameter(1, 0, 1, "", "analyze", "1 searches the unmodified image")

    votes_needed: int = parameter(2, 1, 4, "", "decide", "Shifted grids on which an object must be found")
    min_contrast: float = parameter(
        0.18, 0, 1, "", "decide", "How much brighter than its surroundings an object must be"
    )
    edge: float = parameter(0.5, 0.2, 0.9, "", "decide", "Edge of an object, from its surroundings (0) to its core (1)")
    skull_distance: float = parameter(
        1.25, 0, 3, "", "decide", "Least distance of small objects from the edge, as a multiple of the paper's"
    )
    max_elongation: float = parameter(
        1.62, 1, 10, "", "decide", "Small objects that are longer for their width, as vessels are, are left out"
    )
    min_diameter_mm: float = parameter(3.0, 0, 30, "mm", "decide", "Smaller objects are listed but left out")
