"""Models that differ in their cases. A square that is moved by s has Dice 1 − s/20."""

import io

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import boxed, folders

SQUARE = boxed((40, 40), np.s_[5:25, 5:25])
GAPS = {"no file": None, "broken": SQUARE[:9]}


def moved(by):
    return np.roll(SQUARE, by, 1)


def evaluate(shifts, gap=None, height=1, **options):
    predictions = {
        model: [gap if by is None else moved(by) * height for by in own]
        for model, own in shifts.items()
    }
    count = len(next(iter(shifts.values())))
    return sv.evaluate([SQUARE] * count, predictions, "dice", jobs=1, **options)


@pytest.mark.parametrize("gap", GAPS)
def test_every_mean_covers_the_shared_cases(gap):
    results = evaluate({"unet": [1, 1, 10], "swin": [2, 2, None]}, GAPS[gap], 0.8)
    means = pytest.approx([0.95, 0.9])
    for average in ("rows", "cases", "labels", "pooled"):
        assert results.summary(average=average)["dice"].tolist() == means
    summary = results.summary()
    assert summary["cases"].tolist() == ["2 of 3"] * 2
    assert summary["lacking cases"].tolist() == [0, 1]
    assert summary["failed"].tolist() == [0, gap == "broken"]
    assert results.summary(by_label=True)["dice"].tolist() == means
    assert results.pooled().query("labels == 'foreground'")["micro pooled"].tolist() == means
    assert results.soft_scores()["dice"].tolist() == means
    assert results.best_thresholds()["at 0.5"].tolist() == means
    assert results.diagnosis()["cases"].tolist() == [2, 2]
    assert pd.read_csv(io.StringIO(sv.report.csv(results)))["dice"].tolist() == means
    for write in (sv.report.html, sv.report.latex, sv.report.markdown, sv.report.methods):
        assert "only the 2 cases that the models share, as swin lacks 1 case" in write(results)
    assert results.summary("unet").loc[0, ["cases", "dice"]].tolist() == [
        "3 of 3",
        pytest.approx(0.8),
    ]
    assert results.sweep("hd").query("threshold == 0.5")["hd"].tolist() == [1, 2]
    for table in (results.pooled(), results.soft_scores(), results.best_thresholds()):
        assert set(table["shared cases"]) == {2}
    assert "| 0.800 " in sv.report.markdown(results, models=["unet"])


def test_a_model_without_scores_blanks_no_other():
    summary = evaluate({"unet": [2, 4], "swin": [None, None]}, SQUARE[:9]).summary()
    assert summary["cases"].tolist() == ["2 of 2", "0 of 2"]
    assert summary["dice"][0] == pytest.approx(0.85)


def test_skipping_the_hard_cases_wins_nothing():
    results = evaluate({"unet": [2] * 12, "swin": [1] * 8 + [None] * 4})
    comparison = results.comparison()
    assert "swin leads, but not clearly if" in comparison.conclude("dice", "Dice")
    assert "swin lacks 4 cases" in comparison.describe_coverage(["unet", "swin"])
    assert comparison.ranking("dice")["model"][0] == "unet"
    nearly_whole = evaluate({"unet": [12] * 30, "swin": [1] * 29 + [None]})
    assert "swin is better" in nearly_whole.comparison().conclude("dice", "Dice")


def test_require_fails_on_a_row_that_the_manifest_lacks(tmp_path, command):
    folders(tmp_path, dict.fromkeys("ab", (SQUARE,) * 3))
    listed = ("unet", "a"), ("unet", "b"), ("swin", "a")
    lines = [f"{model},labels/{case}.npy,{model}/{case}.npy" for model, case in listed]
    (tmp_path / "all.csv").write_text("\n".join(["model,reference,prediction", *lines]))
    status, printed, said = command(
        "score", "--manifest", tmp_path / "all.csv", "--require", "dice>0.5", "--jobs", 1
    )
    assert status == 3
    assert "requirement not met: swin lacks 1 case" in said
    assert "only the 1 case that the models share" in " ".join(printed.split())


def test_holms_family_is_the_whole_run(tmp_path, command):
    shifts = {"a": [9] * 7, "b": [5] * 7, "c": [1] * 7}
    results = evaluate(shifts, out=tmp_path / "run")
    corrected = 3 * 2 / 2**7  # three tests, each of seven wins
    for models in ([], ["a", "b"], ["c", "a"]):
        assert set(results.compare(*models)["p_holm"]) == {corrected}
    for text in (
        sv.report.html(results, models=["c", "a"]),
        command("compare", tmp_path / "run", "c", "a")[1],
        command("compare", tmp_path / "run", "c", "a", "--format", "csv")[1],
    ):
        assert "0.047" in text or str(corrected) in text
        assert "the run's 3 tests" in text.replace("&#39;", "'")
    assert "the run's 3 tests" in sv.report.methods(results, models=["c", "a"])
