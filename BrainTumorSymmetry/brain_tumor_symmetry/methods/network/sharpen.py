"""From the network's 2 mm grid to the reference's, with the detail that the finer scans hold."""

from scipy import ndimage

from ...grid import Array
from ...image import Image
from .encoding import compress

_WINDOW, _FLAT_VARIANCE, _GAIN = 5, 0.003, 1.3


def sharpened(probability: Image, z_scores: Image) -> Array:
    """The probability on the grid of `z_scores`, its edges moved onto those of that scan.

    This is a guided filter: within each small window the probability is regressed on the scan, and the slope carries
    over to the detail that averaging had removed. A ring of enhancement is often thinner than the network's voxels.
    """
    fine = z_scores.grid
    guide = compress(z_scores.averaged_on(probability.grid))
    mean_guide, mean_probability, mean_product, mean_square = (
        ndimage.uniform_filter(one, _WINDOW)
        for one in (guide, probability.voxels, guide * probability.voxels, guide**2)
    )
    slope = (mean_product - mean_guide * mean_probability) / (mean_square - mean_guide**2 + _FLAT_VARIANCE)
    detail = compress(z_scores.voxels) - Image(guide, probability.grid).on(fine)
    return probability.on(fine) + _GAIN * Image(slope, probability.grid).on(fine) * detail
