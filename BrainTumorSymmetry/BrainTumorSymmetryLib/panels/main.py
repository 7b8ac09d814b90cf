"""The main module's panel: choose the scans, press Apply, read the volumes."""

import json
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from subprocess import CalledProcessError

import qt
import slicer
import slicer.util
from slicer.i18n import tr as _

from brain_tumor_symmetry.errors import InputError
from brain_tumor_symmetry.methods import DEFAULT_METHOD, METHODS
from brain_tumor_symmetry.pipeline import Result
from brain_tumor_symmetry.progress import Stage

from ..scene.demo import addDemoVolumes
from ..scene.results import isEdited
from ..scene.run import Run
from ..scene.state import REPORT, TABLE, resultsFrom
from .inputs import InputSelectors
from .job import Job
from .requirements import ensureRequirements
from .views import showResult


class MainPanel:
    def __init__(self, layout: qt.QVBoxLayout, state: Callable[[], slicer.vtkMRMLScriptedModuleNode]) -> None:
        self._state = state
        self.job: Job | None = None
        form = qt.QFormLayout()
        layout.addLayout(form)
        self.inputs = InputSelectors(form, state, self._showState)
        self.methodBox = qt.QComboBox()
        self.methodBox.addItems(list(METHODS))
        form.addRow(_("Method:"), self.methodBox)
        self.purpose, self.message = qt.QLabel(), qt.QLabel()
        for label in (self.purpose, self.message):
            label.wordWrap = True
            label.textFormat = qt.Qt.PlainText
        form.addRow("", self.purpose)
        self.applyButton, self.demoButton = qt.QPushButton(), qt.QPushButton(_("Load the synthetic demo case"))
        self.progressBar = qt.QProgressBar()
        self.progressBar.maximum = len(Stage) - 1
        self.tableView = slicer.qMRMLTableView()
        self.tableView.setMRMLScene(slicer.mrmlScene)
        self.tableView.verticalHeader().hide()
        self.tableView.horizontalHeader().stretchLastSection = True
        for widget in (self.demoButton, self.applyButton, self.progressBar, self.message):
            layout.addWidget(widget)
        layout.addWidget(self.tableView, 1)

        self.methodBox.connect("currentIndexChanged(int)", self._onMethodChosen)
        self.applyButton.connect("clicked()", self._onApply)
        self.demoButton.connect("clicked()", self._onDemo)
        self.inputs.refresh()

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None

    def _showState(self) -> None:
        """Everything on the panel follows from the scene and from whether a job is running."""
        method = self._state().GetParameter("method") or DEFAULT_METHOD
        blocked = self.methodBox.blockSignals(True)
        self.methodBox.currentText = method
        self.methodBox.blockSignals(blocked)
        self.purpose.text = _(METHODS[method].purpose)
        missing = self._missing(method)
        self.applyButton.text = _("Cancel") if self.job else _("Apply")
        self.applyButton.enabled = bool(self.job) or not missing
        self.applyButton.toolTip = missing or _("Outline and measure the tumor.")
        self.progressBar.visible = bool(self.job)

        record = next(iter(resultsFrom(slicer.mrmlScene, self.inputs.volumes)), None)
        self.tableView.setMRMLTableNode(record.GetNodeReference(TABLE) if record else None)
        self.tableView.resizeColumnsToContents()
        self.message.text = _remarks(record) if record else missing

    def _missing(self, method: str) -> str:
        if not self.inputs.volumes:
            return _("Choose at least one scan.")
        try:
            METHODS[method].check_sequences(self.inputs.volumes)
        except InputError as error:
            return str(error)
        return ""

    def _onMethodChosen(self, _index: int) -> None:
        self._state().SetParameter("method", self.methodBox.currentText)
        self._showState()

    def _onDemo(self) -> None:
        with slicer.util.WaitCursor():
            volumes = addDemoVolumes(slicer.mrmlScene)
        self.inputs.forgetChoices()
        slicer.util.setSliceViewerLayers(background=volumes["flair"], fit=True)

    def _onApply(self) -> None:
        if self.job:
            self.cancel()
            self._showState()
            return
        try:
            ensureRequirements()
            run = Run(self.inputs.volumes, self.methodBox.currentText, brainMask=self.inputs.brainMask)
        except (InputError, RuntimeError, CalledProcessError) as error:
            self.message.text = str(error)
            return
        self.job = Job(run.compute, self._onStage, partial(self._onDone, run))
        self._showState()

    def _onStage(self, stage: Stage) -> None:
        self.progressBar.value = list(Stage).index(stage)
        self.progressBar.setFormat(_(stage.value))

    def _onDone(self, run: Run, outcome: Future[Result]) -> None:
        self.job = None
        try:
            showResult(run.store(outcome.result()))
        except Exception as error:
            self._showState()
            self.message.text = str(error)
            if not isinstance(error, InputError):
                raise
        else:
            self._showState()


def _remarks(record: slicer.vtkMRMLScriptedModuleNode) -> str:
    report = json.loads(record.GetParameter(REPORT))
    remarks = [] if report["lesions"] else [_("No tumor found.")]
    if isEdited(record):
        remarks.append(_("The segmentation has been edited. These volumes are from before the edits."))
    return "\n".join([*remarks, *report["review_flags"], *report["warnings"]])
