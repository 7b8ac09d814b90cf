from brain_tumor_symmetry.io.folders import find_scans
from brain_tumor_symmetry.io.images import read_image
from brain_tumor_symmetry.parallel import map_values


def read_scans(folder):
    return map_values(read_image, find_scans(folder, {}))


def print_row(*cells):
    """One line of a Markdown table."""
    texts = ["" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)
