"""Volume nodes as images in world coordinates."""

import slicer
import slicer.util
import vtk
from vtkmodules.util import numpy_support

from brain_tumor_symmetry.errors import InputError
from brain_tumor_symmetry.grid import Grid
from brain_tumor_symmetry.image import Image


def imageFromNode(node: slicer.vtkMRMLScalarVolumeNode) -> Image:
    """A copy of the volume where the views show it, so with its parent transforms applied."""
    name, data = node.GetName(), node.GetImageData()
    if data is None or data.GetPointData().GetScalars() is None:
        raise InputError(f"{name}: the volume is empty.")
    if data.GetNumberOfScalarComponents() != 1:
        raise InputError(f"{name}: holds colors or vectors, not gray values.")
    parent, ijkToRas, toWorld = node.GetParentTransformNode(), vtk.vtkMatrix4x4(), vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(ijkToRas)
    if parent and parent.IsTransformToWorldLinear():
        parent.GetMatrixTransformToWorld(toWorld)
    elif parent:
        warp, data = vtk.vtkGeneralTransform(), vtk.vtkImageData()
        parent.GetTransformToWorld(warp)
        if not slicer.vtkMRMLVolumeNode.GetTransformedImageData(node, warp, data, ijkToRas):
            raise InputError(f"{name}: its transform cannot be applied.")
    voxels = numpy_support.vtk_to_numpy(data.GetPointData().GetScalars()).reshape(data.GetDimensions()[::-1]).copy()
    ijkToWorld = slicer.util.arrayFromVTKMatrix(toWorld) @ slicer.util.arrayFromVTKMatrix(ijkToRas)
    return Image(voxels, Grid.from_ijk_to_ras(voxels.shape, ijkToWorld), name)


def addVolume(scene: slicer.vtkMRMLScene, image: Image, name: str) -> slicer.vtkMRMLScalarVolumeNode:
    node = scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", name)
    node.SetIJKToRASMatrix(slicer.util.vtkMatrixFromArray(image.grid.ijk_to_ras))
    slicer.util.updateVolumeFromArray(node, image.voxels)
    node.CreateDefaultDisplayNodes()
    return node
