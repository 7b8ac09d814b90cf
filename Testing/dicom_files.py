"""Synthetic DICOM files, as scanners and archives write them."""

import zlib

import numpy as np
import pydicom
from pydicom import Dataset, uid

TIMINGS = {"t1": (10, 500, None), "t2": (100, 4000, None), "flair": (120, 9000, 2500)}


def named_uid(*parts):
    return uid.generate_uid(entropy_srcs=[str(part) for part in parts])


def header(image, description, number, patient, date, timing, tags):
    data = Dataset()
    data.file_meta = pydicom.dataset.FileMetaDataset()
    data.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    data.SOPClassUID, data.Modality, data.ImageType = uid.MRImageStorage, "MR", ["ORIGINAL", "PRIMARY", "M"]
    data.PatientID, data.PatientName, data.PatientBirthDate = patient, f"Synthetic^{patient}", "19610203"
    data.StudyDate, data.StudyInstanceUID = date, named_uid(patient, date)
    data.FrameOfReferenceUID = named_uid(patient, date, "frame")
    data.SeriesInstanceUID, data.SeriesNumber = named_uid(patient, date, number), number
    data.SeriesDescription = description
    if timing:
        data.EchoTime, data.RepetitionTime, data.InversionTime = TIMINGS[timing]
    data.Rows, data.Columns = image.grid.shape[1:]
    data.SamplesPerPixel, data.PhotometricInterpretation, data.PixelRepresentation = 1, "MONOCHROME2", 1
    data.BitsAllocated, data.BitsStored, data.HighBit = 16, 16, 15
    for keyword, value in tags.items():
        setattr(data, keyword, value)
    return data


def place(data, image, index):
    lps = image.grid.affine[:3] * [[-1], [-1], [1]]
    spacing = image.grid.spacing_mm
    data.ImagePositionPatient = (lps @ [index, 0, 0, 1]).round(4).tolist()
    data.ImageOrientationPatient = np.r_[lps[:, 2] / spacing[2], lps[:, 1] / spacing[1]].round(6).tolist()
    data.PixelSpacing = spacing[1:].round(6).tolist()
    # Not the spacing, as with overlapping slices.
    data.SliceThickness = round(1.5 * spacing[0], 3)


def write_series(image, folder, description, number=1, patient="P1", date="20250101", timing=None, syntax=None, **tags):
    """One file for each slice, under names that say nothing of their order. Returns the files, in order."""
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for index, pixels in enumerate(image.voxels):
        data = header(image, description, number, patient, date, timing, tags)
        place(data, image, index)
        data.SOPInstanceUID, data.PixelData = (
            named_uid(data.SeriesInstanceUID, index, tags),
            pixels.astype("<i2").tobytes(),
        )
        if syntax:
            data.compress(syntax, generate_instance_uid=False)
        files.append(folder / f"IM{zlib.crc32(data.SOPInstanceUID.encode()):08X}")
        data.save_as(files[-1], enforce_file_format=True)
    return files


def write_enhanced(image, path, contrast, number=1, syntax=None):
    """One file with all slices, the last one first."""
    data = header(image, "", number, "P1", "20250101", None, {})
    data.SOPClassUID, data.SOPInstanceUID = uid.EnhancedMRImageStorage, named_uid(path.name)
    data.NumberOfFrames, data.PerFrameFunctionalGroupsSequence = len(image.voxels), []

    def group(source, **sequences):
        groups = Dataset()
        for sequence, keywords in sequences.items():
            setattr(groups, sequence, [item := Dataset()])
            for keyword in keywords.split():
                item[keyword] = source[keyword]
        return groups

    for index in reversed(range(len(image.voxels))):
        place(facts := Dataset(), image, index)
        data.PerFrameFunctionalGroupsSequence.append(group(facts, PlanePositionSequence="ImagePositionPatient"))
    facts.AcquisitionContrast = contrast
    data.SharedFunctionalGroupsSequence = [
        group(
            facts,
            PlaneOrientationSequence="ImageOrientationPatient",
            PixelMeasuresSequence="PixelSpacing SliceThickness",
            MRImageFrameTypeSequence="AcquisitionContrast",
        )
    ]
    data.PixelData = image.voxels[::-1].astype("<i2").tobytes()
    if syntax:
        data.compress(syntax, generate_instance_uid=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    data.save_as(path, enforce_file_format=True)
