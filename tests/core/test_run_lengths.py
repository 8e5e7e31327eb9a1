import numpy as np
import pytest
from scipy import ndimage

from segviz.core import run_lengths as module
from segviz.core.errors import InputError

LAYOUTS = [
    np.ascontiguousarray,
    np.asfortranarray,
    lambda a: a[::-1, ::2],
    lambda a: a.swapaxes(0, 1),
]


def boxes_and_sizes(labels):
    return {
        value: (run_lengths.box, run_lengths.size)
        for value, run_lengths in module.encode_runs(labels).items()
    }


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(17, 12), (9, 8, 11), (1, 7), (5, 1, 4)])
def test_boxes_and_sizes_equal_scipys(monkeypatch, shape, layout):
    monkeypatch.setattr(module, "_CHUNK", 30)
    rng = np.random.default_rng(0)
    labels = layout(rng.integers(0, 25, shape) * (rng.random(shape) < 0.4))
    boxes = enumerate(ndimage.find_objects(labels), 1)
    expected = {label: (box, (labels == label).sum()) for label, box in boxes if box}
    assert boxes_and_sizes(labels) == expected


def test_cost_does_not_follow_the_largest_value():
    assert boxes_and_sizes(np.array([[0, 2**60]])) == {2**60: (np.s_[0:1, 1:2], 1)}


def test_too_many_labels_are_refused():
    with pytest.raises(InputError, match="limit is 65,535"):
        module.encode_runs(np.arange(300 * 300).reshape(300, 300))
