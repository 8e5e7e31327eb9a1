"""Pictures are thinned to scikit-image's skeleton, pixel for pixel."""

import numpy as np
import pytest
from skimage.morphology import skeletonize

from segviz.core.thinning_2d import thin_picture
from tests.support import blobs


def test_every_picture_of_four_by_four_pixels():
    # They lie side by side, and have a border that is long enough to be thinned in several bands.
    pictures = (np.arange(2**16)[:, None] >> np.arange(16) & 1).astype(bool).reshape(256, 256, 4, 4)
    apart = np.pad(pictures, [(0, 0), (0, 0), (0, 1), (0, 1)])
    mask = np.pad(apart.transpose(0, 2, 1, 3).reshape(1280, 1280), 1)
    assert (thin_picture(mask) == skeletonize(mask)).all()


@pytest.mark.parametrize("seed", range(20))
def test_noise_and_blobs(seed):
    rng = np.random.default_rng(seed)
    shape = (600, 700) if seed < 2 else tuple(rng.integers(1, 120, 2))
    mask = np.pad(blobs(rng, shape, rng.choice([0.3, 1, 3, 8]), rng.uniform(0.1, 0.95)), 1)
    expected, before = skeletonize(mask), mask.copy()
    assert (thin_picture(mask) == expected).all()
    assert (mask == before).all()
