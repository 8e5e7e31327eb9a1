import numpy as np
import pytest

from segviz.core import boxes
from segviz.core.region import Region, split_labels


@pytest.mark.parametrize("shape", [(30, 41), (9, 10, 11)])
@pytest.mark.parametrize("orders", ["CC", "FF", "CF"])
def test_hundreds_of_overlapping_regions_unite_as_their_masks_do(shape, orders):
    rng = np.random.default_rng(len(shape))
    maps = [
        np.pad(rng.integers(-200, 150, shape).clip(0).repeat(2, axis=-1), 3).copy(order)
        for order in orders
    ]
    union = Region.union([region for each in maps for region in split_labels(each).values()])
    expected = (maps[0] > 0) | (maps[1] > 0)
    assert (union.mask(boxes.whole(expected.shape)) == expected).all()
    assert union.size == expected.sum()
