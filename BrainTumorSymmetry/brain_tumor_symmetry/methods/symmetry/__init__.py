"""After "Automatic Brain Tumor Detection and Volume Estimation in Multimodal MRI Scans via a Symmetry Analysis"."""
