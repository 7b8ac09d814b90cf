"""The synthetic head as volume nodes."""

import slicer

from brain_tumor_symmetry.phantom.head import synthetic_head
from brain_tumor_symmetry.sequences import SEQUENCES

from .volumes import addVolume


def addDemoVolumes(scene: slicer.vtkMRMLScene) -> dict[str, slicer.vtkMRMLScalarVolumeNode]:
    scans, _ = synthetic_head()
    prefix = scene.GenerateUniqueName("Synthetic")
    return {name: addVolume(scene, image, f"{prefix} {SEQUENCES[name]}") for name, image in scans.items()}
