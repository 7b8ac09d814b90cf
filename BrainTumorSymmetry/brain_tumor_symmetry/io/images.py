"""Reading an image file of any supported format."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..errors import InputError
from ..image import Image
from .itk import read_itk
from .nifti import read_nifti

Contents = tuple[list[Image], dict[str, str]]

_READERS: dict[tuple[str, ...], Callable[[Path], Contents]] = {
    (".nii", ".nii.gz"): read_nifti,
    (".nrrd", ".nhdr"): partial(read_itk, image_io="NrrdImageIO"),
    (".mha", ".mhd"): partial(read_itk, image_io="MetaImageIO"),
}
SUFFIXES = tuple(suffix for suffixes in _READERS for suffix in suffixes)


def read_image(path: str | Path) -> Image:
    """Read one 3D volume from a NIfTI, NRRD or MetaImage file."""
    layers, _ = read_layers(Path(path))
    if len(layers) > 1:
        raise InputError(f"{path}: is a segmentation with overlapping segments, where one volume is needed.")
    return layers[0]


def read_layers(path: Path) -> Contents:
    """The volumes in a file (only a segmentation may hold several) and the text fields of its header."""
    if not path.exists():
        raise InputError(f"{path}: no such file.")
    if path.is_dir():
        raise InputError(f"{path}: is a folder, not an image file. DICOM must first be converted to NIfTI or NRRD.")
    read = next((read for suffixes, read in _READERS.items() if path.name.lower().endswith(suffixes)), None)
    if read is None:
        raise InputError(f"{path}: not a supported image. The formats are {', '.join(SUFFIXES)}.")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty.")
    try:
        layers, header = read(path)
    except (InputError, PermissionError):
        raise
    except Exception as error:  # The readers raise a dozen unrelated types for a damaged file.
        raise InputError(f"{path}: the file is cut off, damaged or not an image of the kind its name says.") from error
    if layers[0].voxels.dtype.kind not in "iuf":
        raise InputError(f"{path}: holds colors or complex numbers, not gray values.")
    return layers, header
