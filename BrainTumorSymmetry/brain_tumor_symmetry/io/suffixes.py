"""The endings of the files that are read, apart from the readers, which Slicer may not have yet."""

NIFTI_SUFFIXES, NRRD_SUFFIXES, META_SUFFIXES = (".nii", ".nii.gz"), (".nrrd", ".nhdr"), (".mha", ".mhd")
VOLUME_SUFFIXES = NIFTI_SUFFIXES + NRRD_SUFFIXES + META_SUFFIXES
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
