"""A user's own metric works wherever a built-in one does."""

import math
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import segviz as sv
from tests.support import ROOT, boxed, folders

SQUARE = boxed((30, 30), np.s_[5:15, 5:15])
REFERENCES = [SQUARE] * 6
MODELS = {"unet": [np.roll(SQUARE, 2, 0)] * 6, "swin": [np.roll(SQUARE, 1, 0)] * 6}


def missed_pixels(pair):
    reference, prediction = pair.masks
    return (reference & ~prediction).sum()


class MissedLength(sv.Metric):
    title = "Missed outline"
    best, worst, is_length, uses_tau = 0, math.inf, True, True

    def measure(self, pair):
        outline = pair.surfaces.reference
        return outline.areas[outline.distances > self.tau].sum()


class Missed(sv.Metric):
    name = "fn"
    best, worst = 0, math.inf

    def measure(self, pair):
        return pair.counts.fn


def test_a_function_is_a_column_under_its_name_and_sees_empty_masks():
    results = sv.evaluate(
        [SQUARE] * 2, [np.roll(SQUARE, 2, 0), 0 * SQUARE], ["dice", missed_pixels]
    )
    assert list(results.table["missed_pixels"]) == [20, 100]
    assert results.summary()["missed_pixels"][0] == 60
    assert list(results.findings["missed_pixels"]) == [-20, -100]


def test_a_subclass_gets_its_tau_its_unit_and_the_rule_for_empty_masks():
    predictions = [np.roll(SQUARE, 12, 0), 0 * SQUARE]
    results = sv.evaluate([SQUARE] * 2, predictions, MissedLength(), tau={1: 0}, spacing=1)
    # Four sides of nine pixels, and four cut corners.
    assert list(results.table["missed_length"]) == pytest.approx([36 + 2 * math.sqrt(2), math.inf])
    assert "Missed outline (mm)" in sv.report.markdown(results)
    with pytest.raises(sv.InputError, match="missed_length needs a tolerance"):
        sv.score(SQUARE, SQUARE, MissedLength())


def test_only_a_metric_with_a_direction_calls_a_model_better():
    results = sv.evaluate(REFERENCES, MODELS, [missed_pixels, Missed()])
    function, subclass = results.compare().to_dict("records")
    assert (function["difference"], subclass["difference"], subclass["wins"]) == (-10, -10, 6)
    assert "does not say which way is better" in function["note"]
    assert results.comparison().conclude("missed_pixels", "").endswith("unet scores higher.")
    assert results.comparison().conclude("fn", "").endswith("swin is better.")
    assert results.worst("fn", 1)["model"].item() == "unet"


def test_a_run_with_a_users_metric_reopens_in_python_and_in_a_terminal(tmp_path, command):
    sv.evaluate(REFERENCES, MODELS, [Missed(), missed_pixels]).save(tmp_path / "run")
    results = sv.Results.load(tmp_path / "run")
    assert list(results.summary()["fn"]) == list(results.summary()["missed_pixels"]) == [20, 10]
    assert results.compare()["wins"][0] == 6
    assert set(results.findings["fn"]) == {-20, -10}
    assert [command(verb, tmp_path / "run")[0] for verb in ("compare", "report")] == [0, 0]


def test_a_resumed_run_never_keeps_the_scores_of_code_that_may_have_changed(tmp_path):
    paths, scores = folders(tmp_path, {"a": (SQUARE, SQUARE)}), []
    for value in (7, 8):

        def dice(pair, value=value):
            return value

        scores.append(sv.evaluate(*paths, dice, out=tmp_path / "run").table["dice"][0])
    assert scores == [7, 8]
    with pytest.raises(sv.InputError, match="one set of settings"):
        sv.evaluate(*paths, "dice", out=tmp_path / "run")


def test_a_function_reaches_other_processes_sweeps_and_explanations():
    def found(pair, scale):
        return scale * pair.counts.tp

    metric = partial(found, scale=2)
    assert (
        list(sv.evaluate(REFERENCES[:2], MODELS["unet"][:2], metric, jobs=2).table["found"])
        == [160] * 2
    )
    pair = sv.Pair(SQUARE, SQUARE * 0.6)
    assert list(sv.sweep(pair, metric, thresholds=[0.5, 0.7])["found"]) == [200, 0]
    curve = sv.score(SQUARE, SQUARE * 0.6, metric).sweep("found").set_index("threshold")
    assert list(curve["found"][[0.5, 0.7]]) == [200, 0]


def test_a_subclass_of_a_built_in_metric_is_a_metric_of_its_own():
    class HalfDice(sv.Dice):
        def measure(self, pair):
            return super().measure(pair) / 2

    pair = sv.Pair(SQUARE, SQUARE * 0.6)
    curves = sv.sweep(pair, ["dice", HalfDice()], thresholds=[0.5])
    assert curves.to_dict("records") == [{"threshold": 0.5, "dice": 1, "half_dice": 0.5}]


def make_function(name, value):
    def function(pair):
        return value

    function.__name__ = name
    return function


@pytest.mark.parametrize(
    ("metrics", "complaint"),
    [
        (["dice", make_function("dice", 0)], "Two different metrics are called 'dice'"),
        ([lambda pair: 0, lambda pair: 1], "Two different metrics are called 'lambda'"),
        ([make_function("label", 0)], "cannot be called 'label'"),
        ([sv.Dice], r"Give an object of it: Dice\(\)"),
        ([3], "A metric is a spec"),
    ],
)
def test_no_two_things_share_a_column(metrics, complaint):
    with pytest.raises(sv.InputError, match=complaint):
        sv.score(SQUARE, SQUARE, metrics)


def test_the_same_metric_twice_is_one_column_and_nan_has_a_reason():
    table = sv.score(SQUARE, SQUARE, ["dice", sv.Dice(), make_function("odd", math.nan)]).table
    assert list(table.columns[7:]) == ["dice", "odd", "notes"]
    assert table["notes"][0] == "No odd: the metric returned nan."


NEW_METRIC = """
from dataclasses import dataclass
from segviz.metrics.overlap import Overlap

@dataclass(frozen=True)
class Specificity(Overlap):
    name = "specificity"
    formula = "TN / (TN + FP)"

    def _compute_ratio(self, counts):
        return self.divide(counts.tn, counts.tn + counts.fp)
"""
USE_IT = """
import segviz as sv
masks = [[1, 0, 0], [1, 0, 0]], [[1, 1, 0], [1, 0, 0]]
print(sv.score(*masks, "specificity").table["specificity"][0], sv.Specificity()(sv.Pair(*masks)))
"""


def test_a_new_metric_needs_only_its_own_file(tmp_path):
    shutil.copytree(ROOT / "segviz", tmp_path / "segviz")
    (tmp_path / "segviz/metrics/specificity.py").write_text(NEW_METRIC)
    printed = subprocess.check_output([sys.executable, "-c", USE_IT], cwd=tmp_path, text=True)
    assert printed.split() == ["0.75", "0.750"]


def test_a_division_by_zero_costs_one_score_and_hides_no_miss(tmp_path):
    def share_right(pair):
        return pair.counts.tp / (pair.counts.tp + pair.counts.fp)

    def misses_per_extra(pair):  # divides by zero once the stray box is repaired
        return pair.counts.fn / pair.counts.fp

    stray = SQUARE | boxed((30, 30), np.s_[22:27, 22:27])
    metrics = ["dice", share_right, misses_per_extra]
    results = sv.evaluate([SQUARE] * 2, [stray, 0 * SQUARE], metrics, out=tmp_path / "run")
    assert list(results.table["status"]) == ["ok", "missed"]
    assert "ZeroDivisionError" in results.table["notes"][1]
    assert results.summary()["dice"][0] == pytest.approx(200 / 225 / 2)
    assert "share\\_right was undefined for 1 of 2 structures" in sv.report.markdown(results)
    assert "share_right n" in sv.report.csv(results)
    assert "share_right was undefined for 1 of 2 structures" in sv.report.methods(results)


def test_what_a_function_cannot_score_is_not_called_equal_or_free():
    def extra(pair):
        return pair.counts.fp

    references = [SQUARE, 0 * SQUARE]
    results = sv.evaluate(references, {"good": references, "bad": [SQUARE] * 2}, extra)
    (note,) = results.compare()["note"]
    assert note.startswith("The test leaves out 1 row in")
    assert "identical" not in note
    assert results.costs("extra")["gain"].isna().tolist() == [True]


def test_a_subclass_of_a_ratio_gives_a_miss_its_own_worst_value():
    class DiceLoss(sv.Dice):
        best, worst = 0, 1

        def measure(self, pair):
            return 1 - super().measure(pair)

    assert sv.score(SQUARE, 0 * SQUARE, DiceLoss()).table["dice_loss"][0] == 1


def test_a_killed_run_never_mixes_two_versions_of_a_function(tmp_path):
    def stop(share, _):
        if share > 0.4:
            raise KeyboardInterrupt

    sv.evaluate(REFERENCES, REFERENCES, lambda _: 1, out=tmp_path / "run")
    with pytest.raises(KeyboardInterrupt):
        sv.evaluate(REFERENCES, REFERENCES, lambda _: 100, out=tmp_path / "run", progress=stop)
    assert set(sv.Results.load(tmp_path / "run").table["lambda"]) == {100}


def test_a_function_cannot_change_what_other_metrics_measure():
    def in_centimetres(pair):
        distances = pair.surfaces.prediction.distances
        distances /= 10
        return distances.max()

    row = sv.score(SQUARE, np.roll(SQUARE, 3, 0), [in_centimetres, "hd"]).table.iloc[0]
    assert row["hd"] == 3
    assert "read-only" in row["notes"]


def test_names_fields_and_evidence_of_a_subclass():
    @dataclass(eq=False)
    class Weighted(sv.Metric):
        weights: np.ndarray

        def __post_init__(self):
            self.name = f"weighted{len(self.weights)}"

        def measure(self, pair):
            return self.weights.sum()

    metric = Weighted(np.ones(2))
    assert metric.title == "weighted2"
    assert sv.score(SQUARE, SQUARE, metric).table[metric.spec][0] == 2
    metric.evidence = "surface"
    with pytest.raises(sv.InputError, match="must be None or one of overlap"):
        sv.score(SQUARE, SQUARE, metric)
