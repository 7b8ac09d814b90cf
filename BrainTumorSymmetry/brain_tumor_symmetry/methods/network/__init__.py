"""A small 3D network that sees each sequence beside its difference from the other hemisphere."""
