"""Why is my number different?"""

import math

import nibabel
import numpy as np
import pytest
import surface_distance
from scipy import ndimage

import segviz as sv
from segviz.scoring.conventions import tabulate_conventions


def test_the_mean_distance_is_each_peers_own():
    # The prediction's two pixels are 0 and 3 from the reference's one, which is 0 from them.
    table = tabulate_conventions(sv.Pair([[1, 0, 0, 0], [0] * 4], [[1, 0, 0, 1], [0] * 4]), 1)
    table = table.set_index("as in")
    assert table["assd"].dropna().drop("segviz, surface-distance").to_dict() == {
        "MONAI, symmetric=True": 1,
        "MONAI, by default": 1.5,
        "MedPy from 0.5": 1,
        "MedPy up to 0.4": 0.75,
    }
    assert math.isnan(table["surface_dice"]["MedPy from 0.5"])


@pytest.mark.parametrize(
    ("step", "tau", "is_apart"),
    [(0.4, 2, True), (0.8, 4, True), (0.5, 2, False), (0.7, 3.5, False)],
)
def test_a_tie_shows_both_numbers(tmp_path, step, tau, is_apart):
    reference = np.zeros((30, 30, 30), bool)
    reference[10:20, 10:20, 10:20] = True
    prediction = ndimage.binary_dilation(reference, iterations=5)
    paths = [tmp_path / "a.nii", tmp_path / "b.nii"]
    for path, mask in zip(paths, (reference, prediction), strict=True):
        nibabel.save(nibabel.Nifti1Image(mask.astype(np.uint8), np.diag([step] * 3 + [1])), path)

    def score(spacing, tolerance):
        distances = surface_distance.compute_surface_distances(reference, prediction, spacing)
        return surface_distance.compute_surface_dice_at_tolerance(distances, tolerance)

    theirs = score(nibabel.load(paths[0]).header.get_zooms(), tau)
    exact = score((1, 1, 1), round(tau / step))
    shown = tabulate_conventions(sv.Pair(*paths), tau).set_index("as in")["surface_dice"]
    if is_apart:
        assert shown[["segviz", "surface-distance"]].tolist() == pytest.approx([exact, theirs])
    else:
        assert shown["segviz, surface-distance"] == pytest.approx(exact) == theirs


def test_a_miss_still_has_its_table():
    table = tabulate_conventions(sv.Pair([[1, 0], [0, 0]], [[0, 0], [0, 0]]), 1)
    assert table.loc[0, ["dice", "surface_dice", "hd95"]].tolist() == [0, 0, math.inf]
