import math

import numpy as np
import pytest

import segviz as sv
from segviz.metrics.registry import METRICS, parse_metric
from tests.support import boxed, nifti, random_pair, row

VESSEL = boxed((40, 120), np.s_[15:24, 10:110])
THINNER = boxed((40, 120), np.s_[16:23, 10:110])
SEVERED = boxed((40, 120), np.s_[15:24, 10:55], np.s_[15:24, 65:110])
SQUARE, EMPTY = boxed((100, 100), np.s_[20:30, 20:30]), boxed((100, 100))


def test_the_four_counts_by_hand():
    reference = boxed((4, 4), np.s_[1:3, 1:3])
    prediction = boxed((4, 4), (1, 1), (2, 1), (2, 2), (2, 3), (3, 2))  # TP 3, FP 2, FN 1, TN 10
    expected = {
        "dice": 6 / 9,
        "iou": 3 / 6,
        "precision": 3 / 5,
        "recall": 3 / 4,
        "mcc": 28 / math.sqrt(5 * 4 * 12 * 11),
        "tversky": 6 / 9,
        "tversky:alpha=0.7": 3 / (3 + 0.7 * 1 + 0.3 * 2),
        "volume_error": 1 / 4,
        "dice:smooth=1": 7 / 10,
        "iou:smooth=2": 5 / 8,
    }
    scores = row(reference, prediction, list(expected))
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("prediction", "dice", "cldice"), [(THINNER, 0.875, 1), (SEVERED, 0.947, 0.943)]
)
def test_dice_prefers_the_severed_vessel_and_cldice_the_thin_one(prediction, dice, cldice):
    scores = row(VESSEL, prediction, ["dice", "cldice:iterations=5,smooth=1"])
    assert scores["dice"] == pytest.approx(dice, abs=5e-4)
    assert scores["cldice:iterations=5,smooth=1"] == pytest.approx(cldice, abs=5e-4)


@pytest.mark.parametrize("smooth", [0, 1])
def test_too_few_iterations_are_refused_with_the_number_that_would_do(smooth):
    scores = row(VESSEL, SEVERED, ["cldice:iterations=2", "cldice:iterations=4"], smooth=smooth)
    assert math.isnan(scores["cldice:iterations=2"])
    assert "iterations=4 would do" in scores["notes"]
    assert scores["cldice:iterations=4"] == pytest.approx(0.943, abs=1e-3)


def test_a_skeleton_that_scikit_image_erases_never_reads_as_one():
    rod = boxed((8, 8, 40), np.s_[2:6, 2:6, 2:38])
    score = sv.ClDice(skeleton="skimage", smooth=1)(sv.Pair(rod, rod))
    assert math.isnan(score.value)
    assert "erased" in score.reason


def test_identical_rods_have_cldice_one():
    rod = boxed((8, 8, 20), np.s_[2:6, 2:6, 2:18])
    assert row(rod, rod, "cldice")["cldice"] == 1


def test_bars_that_do_not_touch_have_cldice_zero():
    assert row(boxed((20, 30), np.s_[2:5]), boxed((20, 30), np.s_[12:15]), "cldice")["cldice"] == 0


def test_hd95_weighs_a_stray_island_by_its_boundary():
    reference = boxed((64, 64), np.s_[10:30, 10:30])
    prediction = reference | boxed((64, 64), np.s_[50:52, 50:53])
    assert row(reference, prediction, "hd95")["hd95"] == pytest.approx(30.414, abs=5e-4)


def test_surface_dice_of_nested_cubes():
    cubes = (boxed((12, 12, 12), (slice(start, -start),) * 3) for start in (2, 3))
    assert row(*cubes, "surface_dice", tau=1)["surface_dice"] == pytest.approx(0.889, abs=5e-4)


@pytest.mark.parametrize("name", METRICS)
def test_the_rule_for_empty_masks(name):
    pairs = [(SQUARE, EMPTY), (EMPTY, SQUARE), (EMPTY, EMPTY)]
    missed, spurious, absent = rows = [row(*pair, name, tau=1) for pair in pairs]
    expected = {"hd": (math.inf,) * 2, "volume_error": (-1, math.inf)}
    expected |= {
        "auc": (0.5, math.nan),
        "average_precision": (0.01, 0),
        "predicted_area": (0, 0.01),
    }
    expected |= dict.fromkeys(["hit", "peak_hit"], (0, math.nan))
    expected |= dict.fromkeys(["ece", "brier"], (0.01, 0.01))  # the square's share of the picture
    expected |= {"objects_missed": (1, 0), "objects_spurious": (0, 1)}
    expected |= {"reference_volume": (100, 0), "predicted_volume": (0, 100)}
    expected |= {"apl": (4 * 9 + 4 * 0.5**0.5, math.nan)}
    distances = "hd95", "assd", "betti_error", "lesion_hd95", "centroid_distance"
    kind = "hd" if name in distances or name.endswith("_slices") else name
    assert [each["status"] for each in rows] == ["missed", "spurious", "absent"]
    assert (missed[name], spurious[name]) == pytest.approx(expected.get(kind, (0, 0)), nan_ok=True)
    is_count = name in ("splits", "merges") or name.startswith("objects_")
    assert absent[name] == 0 if is_count else math.isnan(absent[name])


def test_smoothing_empty_masks():
    names = ["dice", "recall", "precision", "mcc", "hd95"]
    missed, absent = row(SQUARE, EMPTY, names, smooth=1), row(EMPTY, EMPTY, names, smooth=1)
    assert [missed[name] for name in names] == [1 / 101, 1 / 101, 0, 0, math.inf]
    assert [absent[name] for name in names[:4]] == [1, 1, 1, 1]
    assert math.isnan(absent["hd95"])


def test_a_sheared_grid_has_overlap_but_no_distances(tmp_path):
    shear = [[1, 0, 0.3, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    path = nifti(tmp_path / "tilted.nii", boxed((6, 6, 6), np.s_[1:4]), shear)
    scores = row(path, path, ["dice", "hd95", "surface_dice"], tau=1)
    assert scores["dice"] == 1
    assert np.isnan([scores["hd95"], scores["surface_dice"]]).all()
    assert "sheared" in scores["notes"]


@pytest.mark.parametrize("seed", range(12))
def test_properties_on_random_shapes(seed):
    first, second, spacing = random_pair(seed)
    forth, back = (
        row(*pair, list(METRICS), tau=1, spacing=spacing)
        for pair in [(first, second), (second, first)]
    )
    for name in ["dice", "iou", "mcc", "cldice", "surface_dice", "hd", "hd95", "assd"]:
        assert forth[name] == pytest.approx(back[name])
    assert forth["precision"] == back["recall"]
    assert forth["iou"] == pytest.approx(forth["dice"] / (2 - forth["dice"]))
    same, pair = sv.Pair(first, first), sv.Pair(first, second, spacing=spacing)
    for name in METRICS:
        if name.endswith("_slices") or (name == "apl" and first.ndim == 3):
            continue  # they need to know where the head is
        metric = parse_metric(f"{name}:tau=1" if METRICS[name].uses_tau else name)
        perfect = {"predicted_area": first.mean(), "objects_found": same.betti_numbers[0][0]}
        perfect |= dict.fromkeys(["reference_volume", "predicted_volume"], first.sum())
        assert metric(same).value == pytest.approx(perfect.get(name, metric.best))
        assert metric(pair).value == forth[name]


@pytest.mark.parametrize(
    "spec", ["dice", "tversky:alpha=0.7", "cldice:iterations=5,smooth=1", "surface_dice:tau=1.5"]
)
def test_a_metric_knows_its_spec(spec):
    assert parse_metric(spec).spec == spec


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ("dyce", "no metric 'dyce'"),
        ("dice:alpha=1", "dice takes smooth"),
        ("tversky:alpha=2", "from 0 to 1"),
        ("dice:smooth=nan", "finite"),
        ("cldice:iterations=2.5", "whole number"),
        ("cldice:skeleton=zhang", "thinning or skimage"),
        ("hd:percentile=high", "from 0 to 100"),
        ("surface_dice", "no default"),
    ],
)
def test_a_bad_spec_says_what_is_wrong(spec, complaint):
    with pytest.raises(sv.InputError, match=complaint):
        sv.score(SQUARE, SQUARE, spec)


def test_conventions_of_other_libraries():
    reference = boxed((64, 64), np.s_[10:30, 10:30])
    specs = ["hd95:convention=monai", "hd95:convention=medpy"]
    scores = row(reference, reference | boxed((64, 64), np.s_[50:52, 50:53]), specs)
    assert [scores[spec] for spec in specs] == pytest.approx([30.378, 0], abs=5e-4)
    cubes = sv.Pair(*(boxed((12, 12, 12), (slice(start, -start),) * 3) for start in (2, 3)))
    metric = sv.SurfaceDice(1, convention="monai")
    assert metric(cubes).value == pytest.approx(0.821, abs=5e-4)
    assert "voxels" in sv.plot(cubes, metric).data[1].name
    with pytest.raises(sv.InputError, match="deepmind, monai, medpy"):
        sv.HD95(convention="itk")
