"""NRRD and MetaImage, through SimpleITK."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from ..grid import Grid
from ..image import Image
from ..limits import check_grid

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
_ANATOMICAL_HEADER = re.compile(
    rb"^(space: *(left|right|LPS|RAS|LAS)|(TransformMatrix|Orientation|Rotation) *=)", re.MULTILINE | re.IGNORECASE
)
_MAX_LAYERS = 32


def read_itk(path: Path, image_io: str) -> tuple[list[Image], dict[str, str]]:
    reader = sitk.ImageFileReader()
    reader.SetImageIO(image_io)
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    volumes = int(np.prod(reader.GetSize()[3:])) * reader.GetNumberOfComponents()
    layered = reader.HasMetaDataKey("Segment0_ID") and volumes <= _MAX_LAYERS
    if volumes != 1 and not layered:
        raise InputError(f"{path}: holds {volumes} volumes or colors. Save each sequence as a 3D file of its own.")
    # ITK assumes LPS where a header names no directions, and does not say that it did.
    with path.open("rb") as file:
        grid = replace(_grid(reader), oriented=bool(_ANATOMICAL_HEADER.search(file.read(1 << 16))))
    check_grid(grid, str(path))
    layers = sitk.GetArrayFromImage(reader.Execute()).reshape(*grid.shape, volumes)
    header = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys()}
    return [Image(layers[..., layer], grid, str(path)) for layer in range(volumes)], header


def _grid(reader: sitk.ImageFileReader) -> Grid:
    dimension = reader.GetDimension()
    spatial = min(dimension, 3)
    steps = np.reshape(reader.GetDirection(), (dimension, dimension)) * reader.GetSpacing()
    ijk_to_lps = np.eye(4)
    ijk_to_lps[:spatial, :spatial] = steps[:spatial, :spatial]
    ijk_to_lps[:spatial, 3] = reader.GetOrigin()[:spatial]
    return Grid.from_ijk_to_ras((*reader.GetSize(), 1, 1)[:3][::-1], RAS_TO_LPS @ ijk_to_lps)


def write_itk(image: Image, path: Path, header: dict[str, str]) -> None:
    ijk_to_lps = RAS_TO_LPS @ image.grid.ijk_to_ras
    spacing = image.grid.spacing_mm[::-1]
    file = sitk.GetImageFromArray(image.voxels)
    file.SetSpacing(spacing.tolist())
    file.SetDirection((ijk_to_lps[:3, :3] / spacing).ravel().tolist())
    file.SetOrigin(ijk_to_lps[:3, 3].tolist())
    for key, value in header.items():
        file.SetMetaData(key, value)
    sitk.WriteImage(file, str(path), useCompression=True, compressionLevel=1)
