"""After "Brain Tumor Segmentation from Multimodal MR Images Using Rough Sets"."""
