"""DICOM in and out. pydicom loads only when a folder is seen to hold DICOM."""
