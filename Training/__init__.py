"""Rebuilds the networks that ship in the package. PyTorch is imported nowhere else."""
