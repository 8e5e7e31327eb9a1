"""A miss never improves a result, and every output gives the same number."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import blobs, folders

METRICS = ["dice", "hd"]
SEEDS = range(5)


def make_cohort(seed, count=7):
    """Give each case a reference with two labels, and two predictions that are moved at random."""
    rng = np.random.default_rng(seed)
    masks = [blobs(rng, (24, 24), 2) * np.repeat([1, 2], 12).astype(np.uint8) for _ in range(count)]
    return {
        f"c{i}": [mask, *(np.roll(mask, rng.integers(0, 4), 0) for _ in range(2))]
        for i, mask in enumerate(masks)
    }


def evaluate(cases, models=("unet", "swin")):
    references, *predictions = (
        {case: masks[side] for case, masks in cases.items()} for side in range(len(models) + 1)
    )
    return sv.evaluate(references, dict(zip(models, predictions, strict=True)), METRICS, jobs=1)


def spoil_hardest(cases, results, spoil):
    """Replace the prediction on which swin does worst."""
    case = results.table.query("model == 'swin'").groupby("case")["dice"].mean().idxmin()
    return cases | {case: [*cases[case][:2], spoil(cases[case][0])]}


def find_first_place(results, metric):
    return results.comparison().ranking(metric).set_index("model").loc["swin", "rank 1"]


def is_called_better(results, metric):
    return "swin is better" in results.comparison().conclude(metric, metric)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_miss_improves_no_summary_ranking_or_test(seed):
    cases = make_cohort(seed)
    before = evaluate(cases)
    after = evaluate(spoil_hardest(cases, before, np.zeros_like))
    for options in ({"by_label": True}, *({"average": x} for x in ("rows", "cases", "labels"))):
        old, new = (each.summary(**options).query("model == 'swin'") for each in (before, after))
        assert (new["dice"] <= old["dice"]).all()
        assert (new["hd"] >= old["hd"]).all()
    old, new = before.compare(), after.compare()
    assert (new["n"] == old["n"]).all()
    assert (new["wins"] <= old["wins"]).all()
    assert (new["losses"] >= old["losses"]).all()
    for metric in METRICS:
        assert find_first_place(after, metric) <= find_first_place(before, metric)
        assert is_called_better(after, metric) <= is_called_better(before, metric)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("spoil", [lambda _: None, lambda mask: mask[:9]], ids=["none", "broken"])
def test_a_gap_leaves_the_same_cases_to_all_and_wins_nothing(seed, spoil):
    cases = make_cohort(seed)
    before = evaluate(cases)
    spoilt = spoil_hardest(cases, before, spoil)
    after = evaluate(spoilt)
    rest = evaluate({case: masks for case, masks in cases.items() if spoilt[case] is masks})
    for by_label in (False, True):
        found, expected = (
            each.summary(by_label=by_label)[["n", *METRICS]] for each in (after, rest)
        )
        pd.testing.assert_frame_equal(found, expected)
    for metric in METRICS:
        assert find_first_place(after, metric) <= find_first_place(before, metric)
        assert is_called_better(after, metric) <= is_called_better(before, metric)
    alone = evaluate(spoilt, ["unet"]).table
    pd.testing.assert_frame_equal(after.table.query("model == 'unet'"), alone)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_output_gives_the_same_numbers(seed, tmp_path, command):
    cases, run = make_cohort(seed), tmp_path / "run"
    if seed % 2:
        cases["c0"][2] = None
    score = "score", *folders(tmp_path, cases), "-m", "dice", "-m", "hd", "--jobs", 1, "--out", run
    results, terminal = evaluate(cases), command(*score)[1]
    for words, table, columns in (
        (score, results.table, METRICS),
        (("compare", run), results.compare(), ["difference", "low", "high", "p", "p_holm"]),
    ):
        as_csv = pd.read_csv(io.StringIO(command(*words, "--format", "csv")[1]))
        as_json = pd.DataFrame(json.loads(command(*words, "--format", "json")[1]))
        for other in (as_csv, as_json):
            np.testing.assert_allclose(other[columns].astype(float), table[columns], atol=1e-15)

    command("report", run)
    page = (run / "report.html").read_text("utf-8")
    texts = [command("report", run, "--format", kind)[1] for kind in ("latex", "markdown")]
    paper = pd.read_csv(io.StringIO(command("report", run, "--format", "csv")[1]))
    shared = results.table[results.table["case"] != ("c0" if seed % 2 else "")]
    for model, rows in shared.groupby("model"):
        means = [*rows.groupby("label")["dice"].mean(), rows["dice"].mean()]
        summaries = pd.concat([results.summary(by_label=True), results.summary()])
        for table in (summaries, paper):
            assert table.loc[table["model"] == model, "dice"].tolist() == pytest.approx(means)
        assert all(f"{mean:.3f}" in text for mean in means for text in (terminal, page, *texts))
    assert all(f"{p:.3f}" in text for p in results.compare()["p_holm"] for text in (terminal, page))


def test_no_lead_survives_clearly_on_the_cases_that_a_model_chose():
    bar = np.ones((4, 12), np.uint8)
    bar[[0, -1]] = 0
    references = {str(case): bar for case in range(10)}
    short = {case: bar * (np.arange(12) <= int(case)) for case in references}
    easy = dict.fromkeys(list(references)[:8], bar)
    for own, is_clear in ((references, True), (easy, False)):
        results = sv.evaluate(references, {"unet": short, "swin": own}, "dice")
        first = results.robustness("unet", "swin").iloc[0]
        assert (first["ahead"], first["clear"]) == ("swin", is_clear)
    assert first["note"] == "swin lacks 2 cases"
