"""Whatever a region does by its runs, NumPy does on whole masks."""

import numpy as np
import pytest

from segviz.core import boxes
from segviz.core import region as module
from segviz.core.arrays import find_sparse
from segviz.core.region import Region, count_unions, split_labels


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
@pytest.mark.parametrize("shape", [(0,), (5,), (37, 29), (8, 16)])
def test_find_sparse_equals_flatnonzero(shape, share):
    mask = np.random.default_rng(0).random(shape) < share
    for each in (mask, mask.T, mask.ravel()[1:], mask.ravel()[::2]):
        assert np.array_equal(find_sparse(each), np.flatnonzero(each))


def draw(rng, shape):
    """A mask, and its region in one of the forms that regions have."""
    mask = rng.random(shape) < rng.choice([0, 0.05, 0.5, 0.95, 1], p=[0.1, 0.2, 0.3, 0.3, 0.1])
    form = rng.choice(["whole", "fortran", "placed", "compact"], p=[0.5, 0.1, 0.3, 0.1])
    if form == "placed":
        mask[:2] = mask[..., :1] = False
        return mask, Region.of_mask(mask[2:, ..., 1:], (2, *[0] * (len(shape) - 2), 1))
    region = Region.of_mask(np.asfortranarray(mask) if form == "fortran" else mask)
    return mask, region.compact() if form == "compact" else region


def check(region, mask):
    assert np.array_equal(region.mask(boxes.whole(mask.shape)), mask)
    assert region.size == mask.sum()


@pytest.mark.parametrize("seed", range(80))
def test_set_operations_equal_those_on_masks(seed, monkeypatch):
    monkeypatch.setattr(module, "_FEW_VOXELS", 0)
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(3, 9, 2 + seed % 2).tolist())
    (a, first), (b, second), (c, third) = (draw(rng, shape) for _ in range(3))
    assert first.overlap(second) == (a & b).sum()
    check(first.without(second), a & ~b)
    check(Region.union([first, second, third]), a | b | c)
    check(Region.outside([first, second], shape), ~(a | b))
    check(Region.outside([third], shape).without(Region.union([first, second])), ~(a | b | c))
    assert first.without(second).overlap(third) == (a & ~b & c).sum()
    sizes = (a | b).sum(), c.sum(), (a | b | c).sum()
    assert count_unions([first, second], [third], shape) == sizes


def test_spans_count_past_two_to_the_31(monkeypatch):
    monkeypatch.setattr(module, "_FEW_VOXELS", 0)
    first, second = (split_labels(np.ones((4, 4), int), (at, at))[1] for at in (70_000, 70_001))
    assert first.overlap(second) == 9
    assert first.without(second).size == 7
    assert count_unions([first], [second], (80_000, 80_000)) == (16, 16, 23)
