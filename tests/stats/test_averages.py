"""Averages over rows, cases and labels, and pooled counts."""

import io

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.formatting.numbers import format_signed
from segviz.stats.background import compute_background_effect
from tests.support import blobs, boxed, folders


def draw(liver, tumour):
    return boxed((4, 20), np.s_[0, liver]) + boxed((4, 20), np.s_[2, tumour], value=2)


def make_case(has_tumour):
    """The liver has TP 9, FP 1 and FN 1; the tumour has TP 2, FP 3 and FN 3."""
    size = 5 * has_tumour
    return draw(np.s_[:10], np.s_[:size]), draw(np.s_[1:11], np.s_[3 : 3 + size])


CASES = {f"c{n}": make_case(n < 3) for n in range(10)}
CASES["c9"] = draw(np.s_[:20], np.s_[:0]), draw(np.s_[:10], np.s_[:0])  # TP 10, FN 10
LIVERS = 9 * 0.9 + 2 / 3
DICE = {
    "rows": (LIVERS + 3 * 0.4) / 13,
    "cases": (3 * 0.65 + 6 * 0.9 + 2 / 3) / 10,
    "labels": (LIVERS / 10 + 0.4) / 2,
    "pooled": (2 * 91 / (2 * 91 + 9 + 19) + 0.4) / 2,
}


def evaluate(cases, metrics, **options):
    references, predictions = zip(*cases, strict=True)
    return sv.evaluate(references, predictions, metrics, jobs=1, **options)


@pytest.mark.parametrize(("average", "dice"), DICE.items())
def test_every_output_gives_and_names_the_average(tmp_path, command, average, dice):
    arguments = "score", *folders(tmp_path, CASES), "-m", "dice", "--jobs", 1, "--average", average
    status, out, err = command(*arguments, "--out", tmp_path / "run", "--require", "dice>0.99")
    assert status == 3
    assert f"{dice:.3f}" in out
    assert f"is {dice:.6g}, not > 0.99 (average: {average})" in err
    results = sv.Results.load(tmp_path / "run")
    assert results.summary().loc[0, ["average", "dice"]].tolist() == [average, pytest.approx(dice)]
    assert results.summary(average="cases")["dice"][0] == pytest.approx(DICE["cases"])
    line = pd.read_csv(io.StringIO(sv.report.csv(results))).iloc[-1]
    assert line["dice low"] < line["dice"] == pytest.approx(dice)
    assert line["dice"] < line["dice high"]
    wording = {
        "rows": "over all structures of all cases",
        "cases": "and then over cases",
        "labels": "cases, and then over labels",
        "pooled": "counts added over all cases",
    }
    for write in (sv.report.methods, sv.report.markdown, sv.report.html):
        assert wording[average] in write(results)
    assert f"“{average}”" in out


def test_only_counts_are_pooled():
    summary = evaluate(CASES.values(), ["mcc", "hd"]).summary(average="pooled")
    liver = (91 * 681 - 9 * 19) / np.sqrt(100 * 110 * 690 * 700)
    tumour = (6 * 776 - 9 * 9) / (15 * 785)  # with the true negatives of all ten cases
    assert summary.loc[0, ["average", "mcc", "hd"]].tolist() == [
        "pooled (labels for hd)",
        pytest.approx((liver + tumour) / 2),
        pytest.approx(((9 * 1 + 10) / 10 + 3) / 2),
    ]


def test_another_average_scores_nothing_again(tmp_path):
    paths, steps = folders(tmp_path, CASES), []
    sv.evaluate(*paths, "dice", out=tmp_path / "run", jobs=1)
    sv.evaluate(
        *paths, "dice", out=tmp_path / "run", average="labels", progress=lambda *x: steps.append(x)
    )
    assert not steps
    assert sv.Results.load(tmp_path / "run").summary()["dice"][0] == pytest.approx(DICE["labels"])


@pytest.mark.parametrize("seed", range(8))
def test_a_miss_improves_no_average(seed):
    rng = np.random.default_rng(seed)
    masks = [blobs(rng, (24, 24), 3) * rng.integers(1, 4) for _ in range(5)]
    cases = [(mask, np.roll(mask, rng.integers(1, 3), 0)) for mask in masks]
    before = evaluate(cases, ["dice", "hd"])
    after = evaluate([(masks[0], 0 * masks[0]), *cases[1:]], ["dice", "hd"])
    for average in DICE:
        old, new = (each.summary(average=average).iloc[0] for each in (before, after))
        assert new["dice"] < old["dice"]
        assert (new["hd"], new["missed"]) == (np.inf, 1)


def test_the_backgrounds_effect_is_no_difference_of_rounded_numbers():
    table = pd.DataFrame({"label": [0, 1], "dice": [0.99956, 0.99948]})
    summary = pd.DataFrame({"n": [1, 2], "dice": [0.99948, 0.99952]})
    assert format_signed(compute_background_effect(table, summary, "dice").change) == "+4.00e-05"


def test_an_unknown_average_is_refused():
    with pytest.raises(sv.InputError, match="average= must be one of rows, cases, labels, pooled"):
        evaluate(CASES.values(), "dice", average="macro")
