import math
from itertools import product

import numpy as np
import pytest
from scipy.stats import wilcoxon

import segviz as sv
from segviz.stats.bootstrap import estimate_centre
from segviz.stats.robustness import conclude
from segviz.stats.signed_rank import compute_signed_rank_p, correct_by_holm
from tests.support import boxed, folders

SQUARE = boxed((40, 40), np.s_[5:25, 5:25])
EMPTY = 0 * SQUARE


def moved(by):
    return np.roll(SQUARE, by, 1)


def evaluated(tmp_path, shifts, metrics=("dice", "hd"), **options):
    """A shift of s gives Dice 1 − s/20 and HD s. "missed" is empty, and None is no file."""

    def mask(shift):
        return None if shift is None else EMPTY if shift == "missed" else moved(shift)

    cases = {f"c{i}": (SQUARE, *map(mask, two)) for i, two in enumerate(shifts)}
    reference, *predictions = folders(tmp_path, cases)
    return sv.evaluate(reference, predictions, metrics, **options)


def test_differences_and_tests_by_hand(tmp_path):
    shifts = [(5, 1), (3, 1), (1, 2), (8, 1), (4, 4), (9, 3), (2, None)]
    results = evaluated(tmp_path, shifts)
    dice, hd = results.compare("unet", "swin").to_dict("records")
    assert list(dice)[:8] == ["label", "metric", "n", "difference", "low", "high", "p", "p_holm"]
    assert (dice["difference"], hd["difference"]) == pytest.approx((3 / 20, -3))
    for row in (dice, hd):
        assert [row[name] for name in ("n", "wins", "ties", "losses", "left_out")] == [
            6,
            4,
            1,
            1,
            1,
        ]
        assert row["low"] < row["difference"] < row["high"]
        assert row["p"] == wilcoxon(*np.array(shifts[:6]).T).pvalue == 0.125
        assert row["p_holm"] == 0.25
    assert results.compare("swin", "unet")["difference"][1] == 3
    assert results.comparison().pairs("dice")["case"][0] == "c2"


@pytest.mark.parametrize("count", [3, 13, 14, 50, 51, 200])
def test_p_is_scipys_without_ties(count):
    differences = np.random.default_rng(count).normal(0.3, 1.5, count)
    padded = np.r_[differences, np.zeros(60)]
    assert compute_signed_rank_p(padded) == pytest.approx(wilcoxon(differences).pvalue)


@pytest.mark.parametrize("seed", range(30))
def test_p_is_the_share_of_all_choices_of_signs(seed):
    rng = np.random.default_rng(seed)
    moved = rng.choice([-math.inf, -2, -1, 1, 1, 2, 3, math.inf], 1 + seed % 15)
    sizes = np.abs(moved)
    ranks = [(sizes < size).sum() + ((sizes == size).sum() + 1) / 2 for size in sizes]
    sums = np.array(list(product([-1, 1], repeat=len(moved)))) @ ranks
    expected = np.mean(np.abs(sums) >= abs(np.sign(moved) @ ranks))
    assert compute_signed_rank_p(np.r_[moved, np.zeros(3 * seed)]) == pytest.approx(expected)


def test_four_equal_wins_among_ten_ties_prove_nothing(tmp_path):
    results = evaluated(tmp_path, [(3, 1)] * 4 + [(2, 2)] * 10)
    assert results.compare()["p"].tolist() == [2 / 2**4] * 2
    assert "does not separate" in results.comparison().conclude("dice", "Dice")


def test_holm_by_hand():
    assert correct_by_holm(np.array([0.01, 0.04, 0.03, 0.5])) == pytest.approx(
        [0.04, 0.09, 0.09, 0.5]
    )


def test_a_miss_ranks_worst_and_never_helps(tmp_path):
    specs = ["dice", "hd", "volume_error"]
    before, after = (
        evaluated(tmp_path / str(last), [(2, 1), (4, 1), ("missed", "missed"), (1, last)], specs)
        for last in (9, "missed")
    )
    hd = after.compare().iloc[1]
    assert (hd["statistic"], hd["difference"], hd["high"]) == ("median", -0.5, math.inf)
    assert (hd["wins"], hd["ties"], hd["losses"]) == (2, 1, 1)
    assert hd["p"] == wilcoxon([-1, -3, 0, 100]).pvalue
    assert (after.compare()["losses"] >= before.compare()["losses"]).all()
    assert after.compare()["losses"][2] == 1
    assert not after.compare().isna().any(axis=None)
    assert after.comparison().ranking("hd")["model"][0] == "unet"


def test_inventing_a_structure_loses_to_leaving_it_out(tmp_path):
    reference, *predictions = folders(
        tmp_path, {"a": (EMPTY, EMPTY, SQUARE), "b": (EMPTY, EMPTY, EMPTY), "c": (SQUARE,) * 3}
    )
    row = sv.evaluate(reference, predictions, "dice").compare().iloc[0]
    assert (row["n"], row["losses"], row["difference"]) == (2, 1, -0.5)


@pytest.mark.parametrize(
    ("shifts", "reason"),
    [
        ([(1, 2)], "One case"),
        ([(2, 2)] * 30, "identical"),
        ([(1, None), (None, 1)], "No shared case"),
    ],
)
def test_what_cannot_be_tested_says_why(tmp_path, shifts, reason):
    results = evaluated(tmp_path, shifts)
    assert all(reason in note for note in results.compare()["note"])
    assert (results.compare()["p"] == 1).all()
    assert reason in results.comparison().conclude("dice", "Dice")
    assert len(results.robustness("unet", "swin")) >= 4


def test_a_patients_cases_count_once(tmp_path):
    manifest = tmp_path / "patients.csv"
    manifest.write_text("case,Patient\n" + "".join(f"c{i},{'ab'[i == 7]}\n" for i in range(8)))
    results = evaluated(tmp_path, [(3, 1)] * 7 + [(1, 5)], manifest=manifest)
    row = results.compare(group="patient").iloc[1]
    assert (row["n"], row["difference"], row["low"], row["high"], row["p"]) == (2, 1, -2, 4, 1)
    with pytest.raises(sv.InputError, match="no column 'site'"):
        results.compare(group="site")


@pytest.mark.parametrize("cases", [8, 30])
@pytest.mark.parametrize("by_median", [False, True])
def test_intervals_cover_a_known_difference(cases, by_median):
    samples = np.random.default_rng(cases).normal(0.02, 0.05, (300 if by_median else 1000, cases))
    found = [estimate_centre(each, by_median=by_median) for each in samples]
    assert 0.925 <= np.mean([each.low <= 0.02 <= each.high for each in found]) <= 0.99


def test_the_winner_changes_with_tau(tmp_path):
    island = SQUARE | boxed((40, 40), np.s_[34:38, 34:38])
    reference, *predictions = folders(tmp_path, dict.fromkeys("abc", (SQUARE, moved(2), island)))
    table = sv.evaluate(reference, predictions, tau=1).robustness("unet", "swin")
    ahead = table.set_index("choice")["ahead"]
    assert (
        list(ahead[["per case", "all voxels pooled", "tau 1 px", "tau 2 px", "deepmind"]])
        == ["swin"] * 3 + ["unet"] * 2
    )
    assert table["difference"][1] == pytest.approx(800 / 816 - 0.9)
    assert conclude(table).startswith(
        "swin is ahead by Dice per case, but unet is ahead by Surface Dice (tau 2 px; tau 4 px)"
    )


def test_tau_from_two_observers_pools_their_boundaries(tmp_path, command):
    results = evaluated(tmp_path, [(1, 0)] * 19 + [(7, 0)], spacing=0.5, out=tmp_path / "run")
    assert results.estimate_tau("unet") == {1: 0.5}
    status, printed, said = command(
        "compare", tmp_path / "run", "--observer", "unet", "--robustness"
    )
    assert (status, "--tau 1=0.5" in said, "swin is ahead" in printed) == (0, True, True)
    assert "share 20 of 20 cases" in printed


@pytest.mark.parametrize(
    ("last", "bound", "status"),
    [
        (2, "dice>=0.85", 0),
        (2, "dice > 0.95", 3),
        (2, "tversky:alpha=0.7>=0.9", 0),
        ("missed", "hd<99", 3),
        (None, "dice>0", 3),
        (2, "dice", 2),
        ("missed", "volume_error<5e-2", 3),
    ],
)
def test_require(tmp_path, command, last, bound, status):
    evaluated(tmp_path, [(1, 1), (last, 1)])
    assert command("score", tmp_path / "labels", tmp_path / "unet", "--require", bound)[0] == status


def test_a_model_that_misses_more_is_never_called_better(tmp_path):
    results = evaluated(tmp_path, [(3, 2)] * 26 + [(3, "missed")] * 4)
    assert (
        "does not separate them. unet has 0 infinite scores, and swin 4"
        in results.comparison().conclude("hd", "HD")
    )
    assert set(results.robustness("unet", "swin").query("metric == 'HD95'")["ahead"]) == {"unet"}


def test_opposite_misses_cancel_and_leave_the_rest(tmp_path):
    manifest = tmp_path / "patients.csv"
    manifest.write_text("case,patient\nc0,a\nc1,a\nc2,a")
    results = evaluated(tmp_path, [("missed", 0), (0, 12), (0, "missed")], manifest=manifest)
    assert results.compare(group="patient")["difference"][1] == 4
