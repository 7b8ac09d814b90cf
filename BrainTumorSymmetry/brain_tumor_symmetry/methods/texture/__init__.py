"""After "Recognition of brain tumors in MRI images using texture analysis"."""
