"""Guessing which volume is which sequence."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import slicer

from brain_tumor_symmetry.sequences import SEQUENCES, sequence_of

Volume: TypeAlias = slicer.vtkMRMLScalarVolumeNode
# Where a name stops telling the patient and starts telling the series.
_PROTOCOL = re.compile(r"^\d+:|t1|t2|flair|mprage|(?<![a-z0-9])(ax|axial|sag|cor|tra|3d|ce|acq|pre|post)(?![a-z])")


def guessVolumes(scene: slicer.vtkMRMLScene, chosen: Mapping[str, Volume | None]) -> dict[str, Volume | None]:
    """The user's choices, and for each other sequence the one volume that is named for it.

    Guesses come from one visit only, so that two patients are never mixed: that of the user's choices, or else the
    one loaded last.
    """
    nodes = scene.GetNodesByClass("vtkMRMLScalarVolumeNode")
    nodes.UnRegister(None)
    named = [node for node in nodes if node.GetClassName() == Volume.__name__ and sequence_of(node.GetName() or "")]
    picked = [node for node in chosen.values() if node]
    visits = {_visit(node) for node in picked or named[-1:]}
    candidates = [node for node in named if _visit(node) in visits and node not in picked]
    guesses = {name: [node for node in candidates if sequence_of(node.GetName()) == name] for name in SEQUENCES}
    return {name: nodes[0] if len(nodes) == 1 else None for name, nodes in guesses.items()} | dict(chosen)


def _visit(node: Volume) -> tuple[object, ...]:
    """Volumes of one visit share a study, or else a folder and the words in their names before the sequence."""
    hierarchy = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(node.GetScene())
    item = hierarchy.GetItemByDataNode(node)
    if item and hierarchy.GetItemParent(item) != hierarchy.GetSceneItemID():
        return (hierarchy.GetItemParent(item),)
    storage = node.GetStorageNode()
    folder = Path(storage.GetFileName()).parent if storage and storage.GetFileName() else None
    return folder, _PROTOCOL.split(node.GetName().lower(), maxsplit=1)[0]
