import math
import warnings

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.special import expit, softmax
from sklearn import metrics as oracle

import segviz as sv
from tests.support import blobs, boxed, by_label, nifti, picture, row

REFERENCE = np.array([[1, 1], [0, 0]])
MAP = np.array([[0.9, 0.4], [0.6, 0.1]])


def test_soft_and_hard_scores_by_hand():
    found = row(REFERENCE, MAP, ["dice", "soft_dice", "soft_iou", "auc", "average_precision"])
    assert found["dice"] == 0.5
    assert found["soft_dice"] == pytest.approx(2 * 1.3 / (2 + 2))
    assert found["soft_iou"] == pytest.approx(1.3 / 2.7)
    assert found["auc"] == 0.75
    assert found["average_precision"] == pytest.approx((1 + 2 / 3) / 2)


@pytest.mark.parametrize("seed", range(12))
def test_ranking_scores_equal_scikit_learns_with_ties_and_one_class(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((20, 30)) < [0.3, 0.02, 0, 1][seed % 4]
    levels = np.clip(np.round(rng.normal(0.4 + 0.2 * truth, 0.2), 1), 0, 1)
    stored = [levels, levels.astype(np.float32), np.rint(levels * 255).astype(np.uint8)][seed % 3]
    found = row(
        truth,
        stored,
        ["auc", "average_precision", "mcc", "dice"],
        values="probability",
        threshold=0.55,
    )
    truth, levels = truth.ravel(), levels.ravel()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = [
            oracle.roc_auc_score(truth, levels),
            oracle.average_precision_score(truth, levels),
            oracle.matthews_corrcoef(truth, levels > 0.55),
            oracle.f1_score(truth, levels > 0.55),
        ]
    scores = [found[name] for name in ("auc", "average_precision", "mcc", "dice")]
    assert scores == pytest.approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize(("threshold", "dice"), [(0.3, 0.8), (0.4, 0.5), ("3/5", 2 / 3), (0.9, 0)])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_mask_is_strictly_above_the_threshold(threshold, dice, kind):
    assert row(REFERENCE, MAP.astype(kind), threshold=threshold)["dice"] == pytest.approx(dice)


def test_the_threshold_is_recorded():
    assert sv.score(REFERENCE, MAP).settings["threshold"] == 0.5
    results = sv.score(REFERENCE, MAP, threshold="223/255")
    assert results.settings["threshold"] == 223 / 255
    assert "threshold 223/255" in results.table["notes"][0]


@pytest.mark.parametrize("threshold", [-0.1, 128, "half", math.nan])
def test_a_threshold_is_a_probability(threshold):
    with pytest.raises(sv.InputError, match="from 0 to 1"):
        sv.score(REFERENCE, MAP, threshold=threshold)


def test_a_faint_map_is_a_miss_that_still_ranks():
    found = row(REFERENCE, MAP / 25, ["dice", "soft_dice", "auc"])
    assert (found["status"], found["dice"], found["auc"]) == ("missed", 0, 0.75)
    assert found["soft_dice"] == pytest.approx(2 * 0.052 / 2.08)
    assert row(REFERENCE, MAP / 25, threshold=0.012)["dice"] == 0.8


def test_logits_and_attention_must_be_declared():
    logits = np.log(MAP / (1 - MAP))
    with pytest.raises(sv.InputError, match="values='logits' or values='attention'"):
        sv.score(REFERENCE, logits)
    found = row(REFERENCE, logits, ["dice", "soft_dice"], values="logits", threshold=0.3)
    assert (found["dice"], found["soft_dice"]) == pytest.approx((0.8, 0.65))
    assert row(REFERENCE, 100 * logits, "auc", values="logits")["auc"] == 0.75  # no saturation
    # Scaled to 1, 0.375, 0.625 and 0.
    assert row(REFERENCE, 7 * MAP - 3, "soft_dice", values="attention")[
        "soft_dice"
    ] == pytest.approx(1.375 / 2)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_grey_picture_is_scaled_by_its_type_and_keeps_white_when_255_is_ignored(tmp_path, kind):
    white = np.iinfo(kind).max
    y, x = np.mgrid[:64, :64]
    shares = np.clip(1.3 - np.hypot(y - 32, x - 32) / 25, 0, 1)
    stored, truth = np.rint(shares * white).astype(kind), shares > 0.7
    found = row(
        truth, picture(tmp_path / "p.png", stored), ["dice", "soft_dice"], threshold=0.7, ignore=255
    )
    assert found["dice"] == pytest.approx(1, abs=0.01)
    assert found["soft_dice"] == pytest.approx(
        2 * shares[truth].sum() / (shares.sum() + truth.sum()), abs=1e-3
    )


@pytest.fixture
def classes():
    logits = np.random.default_rng(0).normal(size=(3, 5, 6, 7)).astype(np.float32)
    return logits, softmax(logits, 0), np.random.default_rng(1).integers(0, 3, (5, 6, 7), np.uint8)


def soft_dice(truth, shares):
    return 2 * shares[truth].sum() / (truth.sum() + shares.sum())


def test_softmax_goes_by_argmax_and_independent_channels_by_threshold(classes):
    logits, shares, labels = classes
    for prediction, options in [(shares, {}), (logits, {"values": "logits"})]:
        assert by_label(labels, prediction, **options) == by_label(labels, shares.argmax(0))
        assert by_label(
            labels, prediction, "soft_dice", include_background=True, **options
        ) == pytest.approx(
            {label: soft_dice(labels == label, shares[label]) for label in range(3)}, abs=1e-6
        )
    expected = row(labels == 2, expit(logits[1]) > 0.7)["dice"]
    assert by_label(labels, expit(logits[:2]), threshold=0.7)[2] == expected
    assert by_label(labels, logits[:2], values="sigmoid", threshold=0.7)[2] == expected


def test_a_union_of_softmax_classes_adds_them(classes):
    _, shares, labels = classes
    found = row(labels, shares, ["dice", "soft_dice"], labels="both=1+2")
    assert found["dice"] == row(labels > 0, shares.argmax(0) > 0)["dice"]
    assert found["soft_dice"] == pytest.approx(soft_dice(labels > 0, 1 - shares[0]), abs=1e-6)


@pytest.mark.parametrize("side", [5, 7])
def test_nnunets_archive_has_its_axes_reversed(tmp_path, classes, side):
    shares = np.resize(np.moveaxis(classes[1], 0, -1), (5, 5, side, 3))
    np.savez(tmp_path / "p.npz", probabilities=shares.T)
    labels = shares.argmax(-1).astype(np.uint8)
    found = sv.score(
        nifti(tmp_path / "r.nii", labels), tmp_path / "p.npz", ["dice", "soft_dice"]
    ).table
    assert list(found["dice"]) == [1, 1]
    assert found["soft_dice"][1] == pytest.approx(soft_dice(labels == 2, shares[..., 2]), abs=1e-6)


def test_a_map_follows_its_mask_when_reoriented_and_is_counted_inside_the_roi(tmp_path, classes):
    shares, truth = classes[1][1], classes[2] == 1
    flipped = np.diag([-1.0, 1, 1, 1]) + np.eye(4, k=3) * 4
    paths = (
        nifti(tmp_path / "r.nii", truth.astype(np.uint8)),
        nifti(tmp_path / "p.nii", shares[::-1], flipped),
    )
    roi = boxed(truth.shape, np.s_[:3]) > 0
    assert row(*paths, "auc", roi=roi)["auc"] == pytest.approx(
        oracle.roc_auc_score(truth[roi], shares[roi])
    )


def test_a_batch_scores_as_cases(torch):
    logits = torch.randn(3, 2, 8, 9, generator=torch.Generator().manual_seed(0), requires_grad=True)
    target = logits.argmax(1)
    target[1] = 1 - target[1]
    for reference in (target, target[:, None], torch.stack([1 - target, target], 1)):
        results = sv.score(reference, logits, "dice", axes="NCHW", values="logits")
        assert results.table[["case", "dice"]].to_numpy().tolist() == [["0", 1], ["1", 0], ["2", 1]]
    with pytest.raises(sv.InputError, match="2 references but 3"):
        sv.score(target[:2], logits, axes="NCHW", values="logits")


def test_hits_come_with_the_predicted_area():
    truth, attention = boxed((40, 40), np.s_[0:10, 0:10]), np.zeros((4, 4))
    attention[0, 0], attention[3, 3] = 6, 8
    found = row(truth, attention, ["hit", "peak_hit"], values="attention", resample=True)
    assert (found["hit"], found["peak_hit"]) == (1, 0)
    assert 0.05 < found["predicted_area"] < 0.125
    everything = row(truth, np.ones((40, 40)), ["hit", "peak_hit"])
    assert [everything[name] for name in ("hit", "peak_hit", "predicted_area")] == [1, 1 / 16, 1]
    assert math.isnan(row(0 * truth, np.ones((40, 40)), "hit")["hit"])
    assert row(truth, 0 * truth, "peak_hit")["peak_hit"] == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_sweep_equals_scoring_at_each_threshold(seed):
    rng = np.random.default_rng(seed)
    truth = blobs(rng, (30, 30))
    shares = np.round(expit(3 * truth - 1.5 + rng.normal(size=truth.shape)), 2).astype(np.float32)
    specs = ["dice", "mcc", "cldice", "surface_dice"]
    sweep = sv.sweep(sv.Pair(truth, shares), specs, tau=1).set_index("threshold")
    for threshold in (0.05, 0.3, 0.5, 0.85):
        expected = row(truth, shares > threshold, specs, tau=1)
        assert list(sweep.loc[threshold]) == pytest.approx([expected[spec] for spec in specs])


@pytest.mark.parametrize(
    ("values", "inside", "outside"),
    [
        ("attention", 12, 10),
        ("logits", 50, -50),
        ("logits", [0, 50], [50, 0]),
        ("probability", [0, 1], [1, 0]),
        ("sigmoid", [50, -50], [-50, -50]),
    ],
)
def test_ignored_nans_mark_nothing(values, inside, outside):
    truth = boxed((12, 14), np.s_[2:6, 2:6])
    stored = np.array([outside, inside], float)[truth]
    stored[9:] = np.nan
    found = sv.score(
        truth, stored, ["dice", "soft_dice"], values=values, ignore="nan", threshold=0.3
    ).table
    assert list(found.iloc[0][["dice", "soft_dice"]]) == pytest.approx([1, 1])


def test_softmax_logits_do_not_saturate():
    logits = (100 * (MAP - 0.2)).astype(np.float32)
    assert (
        row(REFERENCE, np.stack([-logits, logits])[None], "auc", values="logits", axes="NCHW")[
            "auc"
        ]
        == 0.75
    )


def test_a_batch_is_read_as_one():
    truth = boxed((40, 48), np.s_[5:20, 5:25])
    blurred = gaussian_filter(truth.astype(float), 3)
    greys = np.stack([blurred * peak for peak in (255, 255, 100, 1.9)]).astype(np.uint8)
    table = sv.score(np.stack([truth] * 4), greys, "dice", axes="NHW").table
    assert list(table["status"]) == ["ok", "ok", "missed", "missed"]

    labels = np.stack([2 - truth, truth + 2 * np.roll(truth, 18, 0)])
    channels = np.stack([labels == 1, labels == 2], 1) * 0.96 + 0.02
    assert list(sv.score(labels, channels, "dice", axes="NCHW").table["dice"]) == [1] * 4


def test_merging_classes_comes_after_resampling_them(classes):
    shares, labels = classes[1][:, 0], np.kron(classes[2][0], np.ones((3, 3), np.uint8))
    options = {"resample": True, "axes": "prediction=CHW"}
    assert (
        by_label(labels, shares, map="2=0", **options)[1] == by_label(labels, shares, **options)[1]
    )


@pytest.mark.parametrize(("label", "thresholds"), [(1, [128]), (0, None)])
def test_a_sweep_takes_probabilities_and_foreground(label, thresholds):
    with pytest.raises(sv.InputError):
        sv.sweep(sv.Pair(REFERENCE, MAP, label), thresholds=thresholds)
