"""One run, in three parts, so that the slow one can leave the main thread."""

from collections.abc import Mapping

import slicer

from brain_tumor_symmetry.errors import InputError
from brain_tumor_symmetry.pipeline import Result, segment_scans
from brain_tumor_symmetry.progress import Progress, silent

from .results import storeResult
from .volumes import imageFromNode


class Run:
    """Copies its inputs out of the scene as it is made."""

    def __init__(
        self,
        volumes: Mapping[str, slicer.vtkMRMLScalarVolumeNode],
        method: str,
        settings: Mapping[str, object] | None = None,
        brainMask: slicer.vtkMRMLScalarVolumeNode | None = None,
    ) -> None:
        self._volumes, self._method, self._settings = dict(volumes), method, settings
        nodes = list(volumes.values())
        if twice := [node for node in nodes if nodes.count(node) > 1]:
            raise InputError(f"{twice[0].GetName()}: is chosen for more than one sequence.")
        self._scans = {name: imageFromNode(node) for name, node in volumes.items()}
        self._brainMask = imageFromNode(brainMask) if brainMask else None

    def compute(self, progress: Progress = silent) -> Result:
        """Touches no node, so any thread may call it."""
        return segment_scans(
            self._scans, method=self._method, settings=self._settings, brain_mask=self._brainMask, progress=progress
        )

    def store(self, result: Result) -> slicer.vtkMRMLScriptedModuleNode:
        for node in self._volumes.values():
            if node.GetScene() is None:
                raise InputError(f"{node.GetName()}: was removed during the run.")
        return storeResult(result, self._volumes)
