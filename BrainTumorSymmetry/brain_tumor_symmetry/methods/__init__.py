"""The methods. Only their parameters are imported here, so that listing them costs nothing."""

import importlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..sequences import SEQUENCES
from .network.parameters import NetworkParameters
from .parameters import Parameters
from .symmetry.parameters import SymmetryParameters

if TYPE_CHECKING:
    from ..prepare.study import Study
    from .outline import Outline


@dataclass(frozen=True)
class Method:
    """A method's `steps` module, beside its parameters, has the functions `analyze` and `decide`."""

    name: str
    purpose: str
    parameters: type[Parameters]
    needs: tuple[str, ...] = ()

    def check_sequences(self, sequences: Collection[str]) -> None:
        if missing := [SEQUENCES[name] for name in self.needs if name not in sequences]:
            raise InputError(f"The {self.name} method needs a {' and a '.join(missing)} scan.")

    def analyze(self, study: "Study", parameters: Parameters) -> Any:
        """The slow work. Its evidence serves any number of calls to `decide`."""
        self.check_sequences(study.scans)
        return self._steps().analyze(study, parameters)

    def decide(self, evidence: Any, parameters: Parameters) -> "Outline":
        """Labels from the evidence and the `decide` parameters, fast enough to follow a slider."""
        return self._steps().decide(evidence, parameters)

    def _steps(self) -> Any:
        return importlib.import_module(f"{self.parameters.__module__.rpartition('.')[0]}.steps")


METHODS = {
    method.name: method
    for method in [
        Method("network", "The most accurate: a small trained network, for any sequences.", NetworkParameters),
        Method("symmetry", "Compares the hemispheres on FLAIR, without training.", SymmetryParameters, ("flair",)),
    ]
}
DEFAULT_METHOD = "network"


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"Unknown method {name}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
