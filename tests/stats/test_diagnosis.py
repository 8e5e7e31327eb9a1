import warnings

import numpy as np
import pytest
from sklearn import metrics as oracle

import segviz as sv
from tests.support import boxed, folders, npy

SQUARE = boxed((8, 8), np.s_[2:5, 2:5])
COLUMNS = ["auc", "average_precision", "mcc", "f1_absent", "f1_present", "f1_weighted", "accuracy"]


def expected(truth, scores):
    calls = scores > 0.5
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [
            oracle.roc_auc_score(truth, scores),
            oracle.average_precision_score(truth, scores),
            oracle.matthews_corrcoef(truth, calls),
            *oracle.f1_score(truth, calls, labels=[False, True], average=None),
            oracle.f1_score(truth, calls, average="weighted"),
            oracle.accuracy_score(truth, calls),
        ]


@pytest.mark.parametrize("share", [0.4, 0.7, 0, 1])
def test_diagnosis_from_peaks_or_columns_equals_scikit_learns(tmp_path, share):
    rng = np.random.default_rng(int(share * 10))
    truth = rng.random(20) < share
    scores = np.clip(np.round(rng.normal(0.4 + 0.2 * truth, 0.2), 1), 0.1, 0.9)
    cases = {f"c{i}": (SQUARE * truth[i], SQUARE * scores[i]) for i in range(20)}
    paths = folders(tmp_path, cases)
    lines = [
        f"c{i};{'yes' if truth[i] else 'No'};{1 - scores[i]:.1f}".replace(".", ",")
        for i in range(20)
    ]
    (tmp_path / "m.csv").write_text("\n".join(["case;Label;Score", *lines]))
    for manifest, ranked in ((None, scores), (tmp_path / "m.csv", np.round(1 - scores, 1))):
        found = sv.evaluate(*paths, "dice", manifest=manifest).diagnosis()[COLUMNS]
        assert list(found.iloc[0]) == pytest.approx(expected(truth, ranked), nan_ok=True)


def test_a_label_that_is_no_answer_is_named(tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, SQUARE)})
    (tmp_path / "m.csv").write_text("case,label,score\na,-1,0.3")
    with pytest.raises(sv.InputError, match="case a the label '-1'"):
        sv.evaluate(*paths, manifest=tmp_path / "m.csv").diagnosis()


def test_a_cohorts_sweep_keeps_a_missing_map_and_survives_saving(tmp_path):
    shares = np.where(SQUARE, 0.4, 0.2)
    paths = folders(tmp_path, {"a": (SQUARE, shares), "b": (SQUARE, None)})
    results = sv.evaluate(*paths, "dice", missing="empty", tau=1, out=tmp_path / "run")
    full = results.sweep(["dice", "surface_dice"]).set_index("threshold")
    assert list(full.loc[0.3, ["dice", "surface_dice"]]) == [0.5, 0.5]
    npy(paths[1] / "a.npy", 1 - shares)
    best = sv.Results.load(tmp_path / "run").best_thresholds().iloc[0]
    assert (best["at 0.5"], best["best"]) == (0, 0.5)
    assert 0.2 <= best["threshold"] < 0.4
    with pytest.raises(sv.InputError, match="have changed"):
        results.sweep("cldice")


def test_a_comparison_of_maps_is_repeated_at_other_thresholds(tmp_path):
    reference, *predictions = folders(
        tmp_path, {"a": (SQUARE, np.roll(SQUARE, 1, 0), SQUARE * 0.6)}
    )
    table = (
        sv.evaluate(reference, predictions, "dice").robustness("unet", "swin").set_index("choice")
    )
    assert list(table.loc[["threshold 0.5", "threshold 0.75"], "difference"]) == pytest.approx(
        [1 / 3, -2 / 3]
    )
