"""HOG against scikit-image's.

That one drops a gradient's sign and gives its whole vote to one bin. With very narrow bins it is thus the
distribution of the gradients, from which the broad votes that are used here follow.
"""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage.feature import hog

from workbench.model.picture_ops import gradient_histograms

SIDE, DOWN, ACROSS = 8, 4, 3  # of a cell, and the cells
ANGLES = np.arange(12) * np.pi / 6
NARROW = (np.arange(1800) + 0.5) * np.pi / 1800


def make_picture(seed):
    """With a frame one cell wide, since scikit-image has no gradients at the edge."""
    noise = np.random.default_rng(seed).random(((DOWN + 2) * SIDE, (ACROSS + 2) * SIDE))
    return gaussian_filter(noise, (1 + seed, 2)) * np.linspace(1, 4, noise.shape[1])


def histograms(picture):
    """[down, across, bins], before the final square root."""
    inner = picture[SIDE - 1 : 1 - SIDE, SIDE - 1 : 1 - SIDE]
    directions = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    cells = (np.eye(count).repeat(SIDE, axis=1) for count in (DOWN, ACROSS))
    row = gradient_histograms(inner[None], directions, *cells)[0]
    return np.square(row).reshape(-1, DOWN, ACROSS).transpose(1, 2, 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_histograms_follow_from_those_of_scikit_image(seed):
    picture, whole = make_picture(seed), (DOWN + 2, ACROSS + 2)
    narrow = hog(picture, len(NARROW), (SIDE, SIDE), whole, block_norm="L1", feature_vector=False)
    expected = narrow[0, 0, 1:-1, 1:-1] @ np.cos(NARROW[:, None] - ANGLES[:6]) ** 8
    energy = expected.sum(axis=2, keepdims=True)
    expected /= energy + energy.mean()
    unsigned = sum(np.split(histograms(picture), 2, axis=2))
    np.testing.assert_allclose(unsigned, expected / expected.sum(), rtol=3e-3)


def test_a_gradient_keeps_its_sign():
    rows, columns = np.indices(make_picture(0).shape, float)
    for ramp, strongest in ((columns, 0), (rows, 3), (-columns, 6), (-rows, 9)):
        assert (histograms(ramp).argmax(axis=2) == strongest).all()
