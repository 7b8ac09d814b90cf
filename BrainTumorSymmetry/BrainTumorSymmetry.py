"""The main scripted module. The library loads only when the module is opened, to keep Slicer's start fast."""

import json
from collections.abc import Mapping

import qt
import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleLogic,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)
from slicer.util import VTKObservationMixin

from brain_tumor_symmetry.methods import DEFAULT_METHOD


class BrainTumorSymmetry(ScriptedLoadableModule):
    def __init__(self, parent: slicer.qSlicerScriptedLoadableModule) -> None:
        super().__init__(parent)
        parent.title = _("Brain Tumor Symmetry")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Segmentation")]
        parent.dependencies = ["Segmentations", "Tables"]
        parent.contributors = ["The BrainTumorSymmetry contributors"]
        parent.helpText = _(
            "Finds, outlines and measures brain tumors in MRI. Load one visit's scans, check the selectors and press "
            "Apply. This is research software, not a medical device."
        )
        parent.acknowledgementText = _("The demo's anatomy is the ICBM152 atlas of the McConnell Brain Imaging Centre.")


class BrainTumorSymmetryWidget(ScriptedLoadableModuleWidget, VTKObservationMixin):
    def __init__(self, parent: qt.QWidget | None = None) -> None:
        ScriptedLoadableModuleWidget.__init__(self, parent)
        VTKObservationMixin.__init__(self)

    def setup(self) -> None:
        from BrainTumorSymmetryLib.panels.main import MainPanel

        super().setup()
        self.logic = BrainTumorSymmetryLogic()
        self.panel = MainPanel(self.layout, self.logic.getParameterNode)
        # Deferred, because a node has neither its name nor its file yet when the scene announces it.
        self._refreshTimer = qt.QTimer()
        self._refreshTimer.setSingleShot(True)
        self._refreshTimer.timeout.connect(self.enter)
        scene = slicer.mrmlScene
        for event in (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndBatchProcessEvent):
            self.addObserver(scene, event, self._onSceneChanged)
        self.addObserver(scene, scene.StartCloseEvent, self._onSceneClosing)

    def enter(self) -> None:
        if not slicer.mrmlScene.IsBatchProcessing():
            self.panel.inputs.refresh()

    def cleanup(self) -> None:
        self.removeObservers()
        self._refreshTimer.stop()
        self.panel.cancel()

    def _onSceneChanged(self, *_arguments: object) -> None:
        if self.parent.isEntered:
            self._refreshTimer.start(0)

    def _onSceneClosing(self, *_arguments: object) -> None:
        self.panel.cancel()


class BrainTumorSymmetryLogic(ScriptedLoadableModuleLogic):
    def segment(
        self,
        volumes: Mapping[str, slicer.vtkMRMLScalarVolumeNode],
        method: str = DEFAULT_METHOD,
        settings: Mapping[str, object] | None = None,
        brainMask: slicer.vtkMRMLScalarVolumeNode | None = None,
    ) -> slicer.vtkMRMLScriptedModuleNode:
        """Segment volumes keyed by "t1", "t1c", "t2" and "flair". This needs no main window.

        The returned node has the references "segmentation" and "table", and report.json as its parameter "report".
        """
        from BrainTumorSymmetryLib.panels.requirements import ensureRequirements
        from BrainTumorSymmetryLib.scene.run import Run

        ensureRequirements()
        run = Run(volumes, method, settings, brainMask)
        return run.store(run.compute())


class BrainTumorSymmetryTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        """The synthetic tumor is found on its side, at about its true volume."""
        from brain_tumor_symmetry.phantom.head import synthetic_head
        from BrainTumorSymmetryLib.scene.volumes import addVolume

        scans, truth = synthetic_head()
        volumes = {name: addVolume(slicer.mrmlScene, image, f"Self-test {name}") for name, image in scans.items()}
        lesion = json.loads(BrainTumorSymmetryLogic().segment(volumes).GetParameter("report"))["lesions"][0]
        self.assertEqual(lesion["side"], "left")
        self.assertAlmostEqual(lesion["volume_ml"] / truth.image.volume_ml, 1, delta=0.15)
        self.delayDisplay(_("Test passed"))
