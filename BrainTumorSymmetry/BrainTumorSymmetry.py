"""The main scripted module. The library loads only when a module is opened, to keep Slicer's start fast."""

from collections.abc import Mapping
from pathlib import Path

import slicer
from slicer.i18n import tr as _
from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleLogic

from brain_tumor_symmetry.methods import DEFAULT_METHOD
from BrainTumorSymmetryLib import modules
from BrainTumorSymmetryLib.layouts import registerLayouts


class BrainTumorSymmetry(ScriptedLoadableModule):
    def __init__(self, parent: slicer.qSlicerScriptedLoadableModule) -> None:
        super().__init__(parent)
        purpose = _("Finds, outlines and measures brain tumors in MRI. Load one visit's scans and press Apply.")
        modules.describe(parent, _("Brain Tumor Symmetry"), purpose)
        slicer.app.connect("startupCompleted()", _register)


class BrainTumorSymmetryWidget(modules.PanelWidget):
    def setup(self) -> None:
        # A module that is dropped on a running Slicer has missed the start.
        _register()
        super().setup()


class BrainTumorSymmetryLogic(ScriptedLoadableModuleLogic):
    def segment(
        self,
        volumes: Mapping[str, slicer.vtkMRMLScalarVolumeNode],
        method: str = DEFAULT_METHOD,
        settings: Mapping[str, object] | None = None,
        brainMask: slicer.vtkMRMLNode | None = None,
        marks: slicer.vtkMRMLSegmentationNode | None = None,
    ) -> slicer.vtkMRMLScriptedModuleNode:
        """Segment volumes keyed by "t1", "t1c", "t2" and "flair". This needs no main window.

        The returned node has the references "segmentation" and "table", and report.json as its parameter "report".
        """
        from BrainTumorSymmetryLib import logic

        return logic.segment(volumes, method, settings, brainMask, marks).node

    def export(
        self, result: slicer.vtkMRMLScriptedModuleNode, folder: str | Path, dicomSeg: bool = False, stl: bool = False
    ) -> None:
        """Write the command line's files for what `segment` returned, with any edits."""
        from BrainTumorSymmetryLib import logic
        from BrainTumorSymmetryLib.scene.record import Record

        logic.export(Record(result), Path(folder), dicomSeg, stl)


class BrainTumorSymmetryTest(modules.MethodTest):
    method = DEFAULT_METHOD


def _register() -> None:
    import SampleData

    registerLayouts()
    SampleData.SampleDataLogic.registerCustomSampleDataSource(
        category="BrainTumorSymmetry",
        sampleName=_("Synthetic brain tumor"),
        uris=[],
        fileNames=[],
        customDownloader=_loadDemo,
        thumbnailFileName=str(modules.ICON),
    )


def _loadDemo(_source: object) -> None:
    from BrainTumorSymmetryLib.panels.inputs import loadDemo

    loadDemo()
