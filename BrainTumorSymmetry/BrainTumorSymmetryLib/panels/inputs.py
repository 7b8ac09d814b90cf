"""The selectors for the scans."""

from collections.abc import Callable
from functools import partial

import qt
import slicer
from slicer.i18n import tr as _

from brain_tumor_symmetry.sequences import SEQUENCES

from ..scene.inputs import Volume, guessVolumes

_BRAIN_MASK = "brainMask"


class InputSelectors:
    """They fill themselves from node names. Only the user's own choices are kept, in the module's parameter node."""

    def __init__(
        self, form: qt.QFormLayout, state: Callable[[], slicer.vtkMRMLScriptedModuleNode], onChanged: Callable[[], None]
    ) -> None:
        self._state, self._onChanged = state, onChanged
        self.selectors = {}
        for role, title in {**SEQUENCES, _BRAIN_MASK: _("Brain mask")}.items():
            selector = self.selectors[role] = slicer.qMRMLNodeComboBox()
            selector.objectName = f"{role}Selector"
            selector.nodeTypes = ["vtkMRMLLabelMapVolumeNode" if role == _BRAIN_MASK else "vtkMRMLScalarVolumeNode"]
            selector.showChildNodeTypes = selector.addEnabled = selector.removeEnabled = False
            selector.noneEnabled = True
            selector.noneDisplay = _("Automatic") if role == _BRAIN_MASK else _("None")
            selector.setMRMLScene(slicer.mrmlScene)
            selector.connect("currentNodeChanged(vtkMRMLNode*)", partial(self._onSelected, role))
            form.addRow(f"{title}:", selector)
        self._shown: dict[str, Volume | None] = {}

    @property
    def volumes(self) -> dict[str, Volume]:
        return {name: node for name in SEQUENCES if (node := self.selectors[name].currentNode())}

    @property
    def brainMask(self) -> Volume | None:
        return self.selectors[_BRAIN_MASK].currentNode()

    def refresh(self) -> None:
        state = self._state()
        chosen = {
            role: state.GetNodeReference(role)
            for role in SEQUENCES
            if state.GetNodeReference(role) or state.GetParameter(role) == "none"
        }
        self._shown = guessVolumes(slicer.mrmlScene, chosen) | {_BRAIN_MASK: state.GetNodeReference(_BRAIN_MASK)}
        for role, node in self._shown.items():
            blocked = self.selectors[role].blockSignals(True)
            self.selectors[role].setCurrentNode(node)
            self.selectors[role].blockSignals(blocked)
        self._onChanged()

    def forgetChoices(self) -> None:
        for role in self.selectors:
            self._state().SetNodeReferenceID(role, None)
            self._state().UnsetParameter(role)
        self.refresh()

    def _onSelected(self, role: str, node: Volume | None) -> None:
        if not slicer.mrmlScene.IsBatchProcessing():
            self._onChanged()
            qt.QTimer.singleShot(0, partial(self._keepChoice, role, node, self._shown.get(role)))

    def _keepChoice(self, role: str, node: Volume | None, previous: Volume | None) -> None:
        """Deferred, since a selector also moves by itself, just before its node leaves the scene."""
        if node is not previous and all(one.GetScene() for one in (node, previous) if one):
            self._state().SetNodeReferenceID(role, node.GetID() if node else None)
            self._state().SetParameter(role, "" if node else "none")
        self.refresh()
