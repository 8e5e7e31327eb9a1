import nibabel
import numpy as np
import pytest

import segviz as sv
from segviz.core.elongation import measure_elongation

Z, Y, X = np.ogrid[-30:31, -30:31, -30:31]
BALL = Z**2 + Y**2 + X**2 < 20**2


def measure(mask, spacing=(1, 1, 1)):
    pair = sv.Pair(mask, mask, spacing=spacing)
    return measure_elongation(pair.surfaces.reference, pair.reference.size, pair.grid)


def test_a_ball_gives_four_at_any_spacing():
    # Its breadth is its width d and its area is pi d², though voxels add about a tenth to that.
    assert measure(BALL) == pytest.approx(4, rel=0.15)
    assert measure(BALL[::2], (2, 1, 1)) == pytest.approx(4, rel=0.2)


@pytest.mark.parametrize(
    ("mask", "is_elongated"),
    [
        (np.pad(np.ones((100, 3, 3), bool), 1), True),
        ((abs(Z - Y) < 2) & (abs(Y - X) < 2), True),
        (np.pad(np.ones((60, 60, 1), bool), 1), False),
        (BALL & (Z**2 + Y**2 + X**2 > 18**2), False),
        ((Z % 10 < 3) & (Y % 10 < 3) & (X % 10 < 3), False),
        (np.pad(np.ones((50, 3), bool), 1), True),
        (((Y % 10 < 5) & (X % 10 < 5))[0], False),
        (np.tile(np.pad(np.arange(81).reshape(9, 9) != 40, 1), (5, 5)), False),
    ],
    ids=["rod", "slanted rod", "sheet", "shell", "specks", "line", "cells", "holed cells"],
)
def test_only_tubes_are_elongated(mask, is_elongated):
    assert sv.Pair(mask, mask).is_elongated == is_elongated
    assert sv.Pair(np.zeros_like(mask), mask).is_elongated == is_elongated


def test_a_real_liver_is_no_tube_but_its_vein_is(real_data):
    masks = sv.load(real_data / "abdomen" / "example_seg.nii.gz")
    assert not sv.Pair(masks, masks, "liver").is_elongated
    assert not sv.Pair(masks, masks, "vertebrae_L2").is_elongated
    assert sv.Pair(masks, masks, "portal_vein_and_splenic_vein").is_elongated


@pytest.mark.parametrize("ndim", [2, 3])
def test_a_ragged_outline_makes_no_tube(ndim):
    # Bristles of 9 voxels stand on a ball of radius 20.
    bristles = (Z % 4 == 0) & (Y % 4 == 0) & (Z**2 + Y**2 + X**2 < 29**2)
    mask = (BALL | bristles)[30] if ndim == 2 else BALL | bristles | bristles.transpose(2, 0, 1)
    assert measure(mask, (1,) * ndim) > 10
    assert not sv.Pair(mask, mask).is_elongated


def test_a_tilted_gantry_makes_no_tube_and_hides_none():
    tilted = np.eye(4)
    tilted[1, 2] = 0.3
    for mask, is_elongated in ((BALL, False), (np.pad(np.ones((100, 3, 3), bool), 1), True)):
        image = nibabel.Nifti1Image(mask.astype(np.uint8), tilted)
        pair = sv.Pair(image, image)
        assert pair.grid.is_sheared
        assert pair.is_elongated == is_elongated
