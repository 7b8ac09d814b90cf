"""The panel of the main module, and of each paper's."""

import qt
from slicer.i18n import tr as _

from . import views
from .cohort import CohortPart
from .corrections import CorrectionsPart
from .exhibits import ComparePart, ExhibitsPart
from .inputs import InputsPart
from .layers import LayersPart
from .lesions import LesionsPart
from .part import Part
from .running import RunPart
from .signing import SigningPart
from .strokes import StrokesPart
from .tuning import TuningPart
from .widgets import section
from .workbench import sharedWorkbench


class MethodPanel:
    """Without a `method`, the user chooses one. `firstExhibit` is shown as soon as there is evidence."""

    def __init__(self, layout: qt.QVBoxLayout, method: str | None = None, firstExhibit: str = "") -> None:
        self.bench = bench = sharedWorkbench()
        self.jobs = bench.jobs

        def current() -> str:
            return method or bench.state.method

        self.inputs = InputsPart(bench, current, layout)
        self.strokes = StrokesPart(bench, current, self.inputs)
        self.run = RunPart(bench, current, layout, anyMethod=method is None)
        self.tuning = TuningPart(bench, current, layout, self.run.showPreview)
        see = section(layout, _("See"))
        self.exhibits, self.layers = ExhibitsPart(bench, current, see, firstExhibit), LayersPart(bench, current, see)
        correct = section(layout, _("Correct"))
        self.lesions, self.corrections = LesionsPart(bench, current, correct), CorrectionsPart(bench, current, correct)
        self.signing = SigningPart(bench, current, layout)
        if method is None:
            self.compare = ComparePart(bench, current, layout)
            self.cohort = CohortPart(bench, current, layout, self.signing)
        layout.addStretch(1)
        self._parts = [part for part in vars(self).values() if isinstance(part, Part)]

    def setActive(self, active: bool) -> None:
        if self._refresh in self.bench.listeners:
            self.bench.listeners.remove(self._refresh)
        for part in self._parts:
            part.setActive(active)
        if active:
            self.bench.listeners.append(self._refresh)
            with self.bench.acting():
                views.showOnly(self.bench.state.record and self.bench.record())

    def _refresh(self) -> None:
        record = self.bench.state.record
        for part in self._parts:
            part.refresh(record)
