"""Finding, making and filing nodes."""

import slicer

# Marks what is only shown, and is never an input.
DERIVED = "BrainTumorSymmetry.Derived"


def nodesOf(scene: slicer.vtkMRMLScene, className: str) -> list[slicer.vtkMRMLNode]:
    nodes = scene.GetNodesByClass(className)
    nodes.UnRegister(None)
    return list(nodes)


def parameterNode(scene: slicer.vtkMRMLScene, module: str) -> slicer.vtkMRMLScriptedModuleNode:
    """The same node as Slicer's `getParameterNode` gives."""
    if node := scene.GetSingletonNode(module, "vtkMRMLScriptedModuleNode"):
        return node
    node = slicer.vtkMRMLScriptedModuleNode()
    node.SetSingletonTag(module)
    node.SetName(module)
    node.SetModuleName(module)
    return scene.AddNode(node)


def hierarchyOf(scene: slicer.vtkMRMLScene) -> slicer.vtkMRMLSubjectHierarchyNode:
    return slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(scene)


def placeBeside(node: slicer.vtkMRMLNode, other: slicer.vtkMRMLNode) -> None:
    hierarchy = hierarchyOf(node.GetScene())
    item, beside = (hierarchy.GetItemByDataNode(one) for one in (node, other))
    if item and beside:
        hierarchy.SetItemParent(item, hierarchy.GetItemParent(beside))


def referenced(owner: slicer.vtkMRMLNode, role: str) -> list[slicer.vtkMRMLNode]:
    nodes = (owner.GetNthNodeReference(role, at) for at in range(owner.GetNumberOfNodeReferences(role)))
    return [node for node in nodes if node]


def removeReferenced(owner: slicer.vtkMRMLNode, *roles: str) -> None:
    for role in roles:
        for node in referenced(owner, role):
            remove(node)
        owner.RemoveNodeReferenceIDs(role)


def remove(node: slicer.vtkMRMLNode) -> None:
    """With what only it uses."""
    if not (scene := node.GetScene()):
        return
    parts = [part for role in ("display", "storage", "parts") for part in referenced(node, role)]
    scene.RemoveNode(node)
    for part in parts:
        remove(part)
