import math

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.findings.planted import scene
from tests.support import SAMPLES, blobs, boxed, random_pair, row

FAULTS = [
    "structure missed", "object missed", "stray island", "severed", "falsely joined", "hole",
    "too thick", "too thin", "shifted", "confused with another label", "labels swapped",
    "mirrored", "leak", "part missed",
]  # fmt: skip
BLOCK = boxed((64, 64), np.s_[10:30, 10:30])
ISLAND = boxed((64, 64), np.s_[50:52, 50:53])


def kinds(*masks, label=1, **options):
    return [finding.kind for finding in sv.explain(sv.Pair(*masks, label, **options)).findings]


def test_planted_faults_get_their_finding_and_no_other():
    outcomes = [
        kinds(*scene(seed, fault)) == [fault] for fault in FAULTS for seed in range(100, 112)
    ]
    assert np.mean(outcomes) >= 0.95


def test_noise_alone_gets_no_finding():
    assert np.mean([bool(kinds(*scene(seed))) for seed in range(100, 160)]) <= 0.05


def test_a_cut_ring_is_severed():
    ring = abs(np.hypot(*(np.indices((64, 64)) - 31.5)) - 20) < 3
    assert kinds(ring, ring & ~boxed((64, 64), np.s_[:32, 30:32]).astype(bool)) == ["severed"]


def test_an_island_by_hand():
    explanation = sv.explain(sv.Pair(BLOCK, BLOCK | ISLAND, spacing=0.5), tau=1)
    (region,) = explanation.table().to_dict("records")
    assert (region["kind"], region["size"]) == ("stray island", 1.5)
    assert region["gap"] == pytest.approx(0.5 * math.hypot(21, 21))
    assert region["dice"] == pytest.approx(1 - 800 / 806)
    assert region["hd95"] == pytest.approx(-30.414 / 2, abs=1e-3)
    assert "stray island, 1.5 mm², 15 mm away: Dice +0.007" in repr(explanation)


class SpuriousPixels(sv.Metric):
    def measure(self, pair):
        return pair.counts.fp


def test_the_effect_on_a_metric_without_a_best_value():
    beside = sv.explain(sv.Pair(BLOCK, BLOCK | ISLAND), SpuriousPixels())
    assert beside.effect(beside.findings[0]) == {"spurious_pixels": -6}
    assert repr(beside).endswith("spurious_pixels −6.000")

    # The repair leaves two empty masks, for which only Dice says what it would be.
    pair = sv.Pair(np.zeros_like(ISLAND), ISLAND)
    both = sv.explain(pair, ["dice", SpuriousPixels()])
    expected = {"dice": 1, "spurious_pixels": math.nan}
    assert both.effect(both.findings[0]) == pytest.approx(expected, nan_ok=True)
    assert repr(both).endswith("Dice +1.000")
    assert repr(sv.explain(pair, SpuriousPixels())).endswith("effect undefined")


def test_the_hausdorff_points():
    assert sv.Pair(BLOCK, BLOCK | ISLAND).hausdorff_points == ((30, 30), (52, 53))


@pytest.mark.parametrize("seed", range(8))
def test_regions_share_out_the_errors_and_their_effects_are_new_scores(seed):
    reference, prediction, spacing = random_pair(seed)
    explanation = sv.explain(sv.Pair(reference, prediction, spacing=spacing), tau=1)
    metrics, covered = list(explanation.score_settings.metrics), np.zeros(reference.shape, int)
    before = row(reference, prediction, metrics, tau=1, spacing=spacing)
    for region in explanation.regions:
        covered[tuple(region.points.T)] += 1
        repaired = prediction.copy()
        repaired[tuple(region.points.T)] = region.is_missed
        after = row(reference, repaired, metrics, tau=1, spacing=spacing)
        assert explanation.effect(region) == pytest.approx(
            {name: after[name] - before[name] for name in metrics}
        )
    assert (covered == (reference != prediction)).all()


@pytest.mark.parametrize("seed", range(6))
def test_the_effects_of_a_runs_findings_are_new_scores(seed):
    rng = np.random.default_rng(seed)
    shape = (20, 24, 22) if seed % 2 else (90, 80)
    reference = blobs(rng, shape, 2)
    prediction = reference ^ blobs(rng, shape, 2, share=0.15)
    metrics = ["dice", "cldice", "surface_dice", "hd95", "assd"]
    listed = sv.evaluate([reference], [prediction], metrics, tau=1, findings=True).findings
    findings = sv.explain(sv.Pair(reference, prediction)).findings
    before = row(reference, prediction, metrics, tau=1)
    assert findings
    for finding, effect in zip(findings, listed[metrics].to_dict("records"), strict=True):
        repaired = prediction.copy()
        for region in finding.regions:
            repaired[tuple(region.points.T)] = region.is_missed
        after = row(reference, repaired, metrics, tau=1)
        assert effect == {name: after[name] - before[name] for name in metrics}


def test_objects_are_matched_one_to_one():
    reference = boxed((9, 30), np.s_[1:4, 1:4], np.s_[1:4, 6:9], np.s_[1:4, 12:15], np.s_[7, 1])
    prediction = boxed((9, 30), np.s_[1:4, 1:9], np.s_[1:4, 12:14], np.s_[7, 20])
    scores = row(reference, prediction, ["object_f1", "object_f1:iou=0.5"])
    assert (scores["object_f1"], scores["object_f1:iou=0.5"]) == (4 / 7, 2 / 7)
    assert "2 found, 2 missed, 1 spurious" in scores["notes"]


def test_betti_numbers_by_hand():
    solid = boxed((9, 9, 9), np.s_[1:6, 1:6, 1:6])
    hollow, pierced = (
        solid - boxed((9, 9, 9), (3, 3, 3)),
        solid - boxed((9, 9, 9), np.s_[1:6, 3, 3]),
    )
    pair = sv.Pair(hollow, pierced + boxed((9, 9, 9), (8, 8, 8)))
    assert pair.betti_numbers == ((1, 0, 1), (2, 1, 0))
    assert (sv.BettiError()(pair).value, sv.BettiError(1)(pair).value) == (3, 1)
    assert sv.Pair(hollow[3], solid[3]).betti_numbers == ((1, 1), (1, 0))


def test_the_confusion_matrix_equals_a_cross_tabulation():
    reference, prediction = np.random.default_rng(0).integers(0, 5, (2, 12, 13))
    expected = pd.crosstab(reference.ravel(), prediction.ravel())
    assert (sv.confusion(reference, prediction).to_numpy() == expected.to_numpy()).all()


def test_the_samples_planted_failures_are_found():
    folder = SAMPLES / "cohort"
    found = sv.evaluate(manifest=folder / "manifest.csv", metrics="dice").findings
    found = set(zip(found["case"], found["model"], found["label"], found["finding"], strict=True))
    planted = pd.read_csv(folder / "planted.csv")
    assert {(*each[:3],) for each in planted.itertuples(index=False)} <= {
        each[:3] for each in found
    }
