"""Boundary IoU, and its picture."""

import numpy as np
import pytest
from scipy import ndimage

import segviz as sv


def find_rim(mask, width):
    """As the paper's code does it: erode again and again, in a frame of zeros."""
    square = np.ones((3,) * mask.ndim)
    return mask & ~ndimage.binary_erosion(mask, square, iterations=width, border_value=0)


@pytest.mark.parametrize("seed", range(20))
def test_it_is_the_iou_of_what_repeated_erosion_removes(seed):
    random = np.random.default_rng(seed)
    shape, width = [(40, 31), (14, 16, 12)][seed % 2], int(random.integers(1, 5))
    masks = [ndimage.gaussian_filter(random.normal(size=shape), 3) > -0.01 for _ in range(2)]
    first, second = (find_rim(mask, width) for mask in masks)
    expected = (first & second).sum() / (first | second).sum()
    assert sv.BoundaryIoU(width=width)(sv.Pair(*masks)).value == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_and_direction_of_the_axes_do_not_matter(seed):
    random = np.random.default_rng(seed)
    masks = [ndimage.gaussian_filter(random.normal(size=(14, 16, 12)), 3) > 0 for _ in range(2)]
    order = random.permutation(3)
    turned = [mask[::-1].transpose(order) for mask in masks]
    assert sv.BoundaryIoU()(sv.Pair(*turned)) == sv.BoundaryIoU()(sv.Pair(*masks))


def test_the_default_width_is_two_percent_of_the_diagonal():
    # The diagonal is 150, so the rims are 3 deep: 400 − 196 pixels, and 380 − 182.
    reference, prediction = np.zeros((2, 90, 120), bool)
    reference[10:30, 10:30] = prediction[10:30, 10:29] = True
    pair = sv.Pair(reference, prediction)
    # One column of 14 is rim in the prediction only, and one of 20 in the reference only.
    assert sv.BoundaryIoU()(pair).value == pytest.approx(184 / 218)
    names = [trace.name for trace in sv.plot(pair, "boundary_iou").data[1:]]
    assert names == [
        "In both rims: 184 pixels",
        "Reference's rim only: 20 pixels",
        "Prediction's rim only: 14 pixels",
    ]


def test_the_picture_of_a_volume_counts_the_rims():
    reference, prediction = np.zeros((2, 6, 6, 6), bool)
    reference[:4, :4, :4] = prediction[:4, :4, :3] = True
    figure = sv.plot(sv.Pair(reference, prediction), "boundary_iou:width=1", plane="3d")
    assert [trace.name.split(": ")[1] for trace in figure.data] == [
        "40 voxels", "16 voxels", "4 voxels",
    ]  # fmt: skip


@pytest.mark.parametrize("width", [0, 1.5, "wide"])
def test_a_width_is_a_whole_number(width):
    with pytest.raises(sv.InputError, match="whole number"):
        sv.BoundaryIoU(width=width)


def test_a_real_scene_has_the_number_of_the_papers_code(real_data):
    paths = (min((real_data / "ade20k" / x).iterdir()) for x in ("reference_trainid", "prediction"))
    table = sv.score(*paths, "boundary_iou", protocol="ade20k").table.set_index("label")
    assert table["boundary_iou"][1] == pytest.approx(0.492953, abs=1e-6)
