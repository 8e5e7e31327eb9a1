"""Volumes, the distance between centroids, and the slices at each end."""

import itertools
import math

import numpy as np
import pytest
from scipy import ndimage

import segviz as sv
from tests.support import boxed, nifti, random_pair, row

VOLUMES = ["reference_volume", "predicted_volume"]
ENDS = ["superior_slices", "inferior_slices"]
# In RAS order. The prediction stops two slices below the top, and goes one slice further down.
REFERENCE = boxed((6, 7, 12), np.s_[1:4, 1:5, 3:9])
PREDICTION = boxed((6, 7, 12), np.s_[1:4, 1:5, 2:7])


@pytest.mark.parametrize("seed", range(8))
def test_volumes_and_centroids_are_scipys(seed):
    *masks, spacing = random_pair(seed)
    masks[0] = np.asfortranarray(masks[0])
    scores = row(*masks, [*VOLUMES, "centroid_distance"], spacing=spacing)
    first, second = (np.multiply(ndimage.center_of_mass(mask), spacing) for mask in masks)
    assert scores["centroid_distance"] == pytest.approx(math.dist(first, second))
    assert [scores[x] for x in VOLUMES] == pytest.approx(
        [x.sum() * np.prod(spacing) for x in masks]
    )


def test_a_tilted_gantry_changes_the_distance_but_not_the_volume(tmp_path):
    shear = [[1, 0, 3, 0], [0, 1, 0, 0], [0, 0, 4, 0], [0, 0, 0, 1]]
    paths = [nifti(tmp_path / f"{i}.nii", x, shear) for i, x in enumerate([REFERENCE, PREDICTION])]
    scores = row(*paths, ["reference_volume", "centroid_distance"])
    assert scores["reference_volume"] == pytest.approx(72 * 4)
    assert scores["centroid_distance"] == pytest.approx(1.5 * 5)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("step", [1, -1])
def test_the_ends_are_the_patients_in_any_order_of_storage(order, step, tmp_path):
    affine = np.diag([1, 1, 2.5 * step, 1])[:, [*order, 3]]
    paths = [
        nifti(tmp_path / f"{side}.nii", mask[..., ::step].transpose(order), affine)
        for side, mask in enumerate([REFERENCE, PREDICTION])
    ]
    scores = row(*paths, ENDS)
    assert [scores[name] for name in ENDS] == [-2, 1]
    sentence = "Superior end: 2 slices missing (5 mm). Inferior end: 1 slice extra (2.5 mm)."
    assert sentence in repr(sv.explain(sv.Pair(*paths), "dice"))


def test_without_an_orientation_no_end_is_guessed():
    scores = row(REFERENCE, PREDICTION, ENDS)
    assert np.isnan([scores[name] for name in ENDS]).all()
    assert "at which end of the volume the head is" in scores["notes"]


def test_volumes_rank_nothing(tmp_path):
    references = {"large": REFERENCE | PREDICTION, "small": REFERENCE}
    models = {"a": dict.fromkeys(references, PREDICTION), "b": references}
    results = sv.evaluate(references, models, [*VOLUMES, "dice"], spacing=2, jobs=1)
    assert results.info.leading_metric == "dice"
    assert list(results.comparison().metrics) == ["dice"]
    assert results.info.name_metric("predicted_volume") == "Predicted volume (mm³)"
    for rank in (results.worst, results.costs):
        with pytest.raises(sv.InputError, match="volume_error"):
            rank("predicted_volume")
    only = sv.evaluate(references, models, VOLUMES, jobs=1)
    page = sv.report.html(only)
    assert "Predicted volume" in page
    assert "Worst cases" not in page
