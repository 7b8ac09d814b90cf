"""What the parts of a panel have in common."""

from collections.abc import Callable
from typing import Any

from ..scene.record import Record
from .workbench import Workbench


class Part:
    """`method` gives the name of the method that the panel is for."""

    def __init__(self, bench: Workbench, method: Callable[[], str]) -> None:
        self.bench, self.state, self.method = bench, bench.state, method
        self.active = False

    def refresh(self, record: Record | None) -> None:
        """Show the scene as it is now. `record` is the reported result."""

    def setActive(self, active: bool) -> None:
        """The panel has been shown or hidden."""
        self.active = active

    def act(self, action: Callable[..., object], *arguments: Any) -> Callable[[], None]:
        """The action as a slot, whose errors become the panel's message."""

        def slot() -> None:
            with self.bench.acting():
                action(*arguments)

        return slot
