from dataclasses import dataclass

from ..parameters import Parameters, parameter


@dataclass(frozen=True)
class TextureParameters(Parameters):
    window: int = parameter(3, 3, 7, "pixels", "analyze", "Side of the window, in pixels of about 1 mm; made odd")
    rounds: int = parameter(5, 0, 20, "", "analyze", "Rounds in which the class centers move to their members' mean")
    f_to_enter: float = parameter(3.84, 0, 1000, "", "analyze", "The F at which a feature is kept; 0 keeps all")
    discriminant: int = parameter(1, 0, 1, "", "analyze", "1 classifies by the discriminant, 0 by the nearest center")
    smoothing_mm: float = parameter(1.5, 0, 6, "mm", "analyze", "Blur of the tumor's odds, before they are outlined")

    tumor_threshold: float = parameter(0.5, 0.05, 0.95, "", "decide", "Probability at the edge of the tumor")
    reach_weight: float = parameter(
        1.0, 0, 4, "", "decide", "How much it counts whether tumor marks or healthy ones are nearer"
    )
    opening_mm: float = parameter(2.0, 0, 6, "mm", "decide", "Radius of the opening that cuts off thin parts")
    only_marked: int = parameter(1, 0, 1, "", "decide", "1 keeps only the regions that hold a tumor mark")
