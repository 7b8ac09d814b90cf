"""Labels as a segmentation node."""

import zlib

import numpy as np
import slicer
import slicer.util
import vtk
from vtkmodules.util import numpy_support

from brain_tumor_symmetry.grid import bounding_box
from brain_tumor_symmetry.labels import EDEMA, ENHANCING, Labels
from brain_tumor_symmetry.segments import STAMP_TAG, VALUE_TAG, segments_of, stamp

_OPACITY_3D = {EDEMA: 0.3, ENHANCING: 0.85}
_LABELMAP = "Binary labelmap"


def setLabels(node: slicer.vtkMRMLSegmentationNode, labels: Labels) -> None:
    """Replace the node's segments. They share one labelmap, cropped to the tumor, on the labels' own grid."""
    node.CreateDefaultDisplayNodes()
    segmentation, display = node.GetSegmentation(), node.GetDisplayNode()
    labelmap, labelsStamp = _labelmap(labels), stamp(labels)
    with slicer.util.NodeModify(node):
        segmentation.RemoveAllSegments()
        segmentation.SetConversionParameter(
            slicer.vtkSegmentationConverter.GetReferenceImageGeometryParameterName(), _geometry(labels)
        )
        for style in segments_of(labels):
            segment = slicer.vtkSegment()
            segment.SetName(style.name)
            segment.SetColor(*style.color)
            segment.SetLabelValue(style.value)
            segment.SetTerminology(style.terminology)
            segment.SetTag(VALUE_TAG, str(style.value))
            segment.SetTag(STAMP_TAG, labelsStamp)
            segment.AddRepresentation(_LABELMAP, labelmap)
            segmentation.AddSegment(segment, style.identifier)
    for style in segments_of(labels):
        display.SetSegmentOpacity3D(style.identifier, _OPACITY_3D.get(style.value, 1) if labels.shows.core else 1)
    display.SetOpacity2DFill(0.2)
    node.CreateClosedSurfaceRepresentation()


def contentSignature(node: slicer.vtkMRMLSegmentationNode) -> str:
    """A text that changes when someone edits the segments, but not when the scene is saved and reopened."""
    segmentation, parts = node.GetSegmentation(), []
    for identifier in segmentation.GetSegmentIDs():
        segment = segmentation.GetSegment(identifier)
        labelmap = segment.GetRepresentation(_LABELMAP)
        parts.append(segment.GetName())
        if labelmap is not None and not labelmap.IsEmpty():
            voxels = numpy_support.vtk_to_numpy(labelmap.GetPointData().GetScalars())
            mask = voxels.reshape(labelmap.GetDimensions()[::-1]) == segment.GetLabelValue()
            parts.append(str(zlib.crc32(np.ascontiguousarray(mask[bounding_box(mask)]).data) if mask.any() else ""))
    return "|".join(part for part in parts if part)


def _labelmap(labels: Labels) -> slicer.vtkOrientedImageData:
    box = bounding_box(labels.image.voxels, 1)
    labelmap = slicer.vtkOrientedImageData()
    labelmap.SetImageToWorldMatrix(slicer.util.vtkMatrixFromArray(labels.image.grid.ijk_to_ras))
    labelmap.SetExtent([end for side in box[::-1] for end in (side.start, side.stop - 1)])
    labelmap.AllocateScalars(vtk.VTK_UNSIGNED_CHAR, 1)
    numpy_support.vtk_to_numpy(labelmap.GetPointData().GetScalars())[:] = labels.image.voxels[box].ravel()
    return labelmap


def _geometry(labels: Labels) -> str:
    grid = labels.image.grid
    extent = [end for size in grid.shape[::-1] for end in (0, size - 1)]
    return slicer.vtkSegmentationConverter.SerializeImageGeometry(
        slicer.util.vtkMatrixFromArray(grid.ijk_to_ras), extent
    )
