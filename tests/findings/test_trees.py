"""Missed branches, and what each break cuts off."""

import numpy as np
import pytest
from scipy import ndimage

import segviz as sv
from tests.support import SAMPLES, boxed

# A trunk five pixels wide goes on as a line, which has two twigs.
SHAPE = 60, 200
TREE = boxed(SHAPE, np.s_[8:13, :60], np.s_[10, 60:160], np.s_[10:41, 100], np.s_[10:31, 130])
FRAME = boxed((60, 60), np.s_[5:55, 5:55]) - boxed((60, 60), np.s_[6:54, 6:54])


def explain_without(reference, *gaps, metrics="dice", **options):
    prediction = reference * (1 - boxed(reference.shape, *gaps))
    return sv.explain(sv.Pair(reference, prediction, **options), metrics)


def list_breaks(explanation):
    return [explanation.place(each) for each in explanation.regions if each.kind == "severed"]


def test_missed_branches_are_listed_longest_first():
    explanation = explain_without(TREE, np.s_[11:, 100], np.s_[21:, 130], spacing=2)
    missed = explanation.missed_branches
    assert [each.length for each in missed] == pytest.approx([61, 41], abs=2)
    assert [each.covered for each in missed] == pytest.approx([0, 0.5], abs=0.03)
    assert missed[0].middle == pytest.approx((25.5, 100), abs=1)
    assert missed[0].box[1] == slice(100, 101)
    assert explanation.branches()["found"].value_counts().to_dict() == {True: 3, False: 2}
    assert "Branches missed: 2 of 5" in repr(explanation)
    bins = [(each.label, each.found, each.total) for each in explanation.bin_by_calibre()]
    assert bins == [("2–3 mm", 2, 4), ("5–10 mm", 1, 1)]
    assert explanation.recall_by_calibre([4])["recall"].tolist() == [0.5, 1]


@pytest.mark.parametrize("edges", [[], [2, 1], [0, 1], [float("nan")]])
def test_bad_edges_are_refused(edges):
    with pytest.raises(sv.InputError, match="rising"):
        explain_without(TREE, (10, 80)).recall_by_calibre(edges)


def test_an_empty_reference_has_tables_without_rows():
    explanation = sv.explain(sv.Pair(np.zeros_like(TREE), TREE))
    assert explanation.branches().shape == (0, 6)
    assert explanation.recall_by_calibre().shape == (0, 4)
    assert "Branches" not in repr(explanation)


def test_the_branches_are_those_of_the_metric_that_was_asked_for():
    pair = sv.Pair(SAMPLES / "vessels" / "reference.png", SAMPLES / "vessels" / "prediction.png")
    for metric in (sv.BranchRecall(), sv.BranchRecall("atm22")):
        assert sv.explain(pair, metric).branches()["found"].mean() == metric(pair).value


def test_under_a_protocol_the_branches_are_those_that_it_scores():
    masks = [SAMPLES / "airways" / f"{role}.nii.gz" for role in ("reference", "prediction")]
    pair = sv.Pair(*masks, protocol="atm22")
    scored = sv.score(*masks, protocol="atm22").table["branch_recall"][0]
    assert sv.explain(pair).branches()["found"].mean() == scored != sv.BranchRecall()(pair).value


def test_breaks_rank_by_what_they_cut_off_and_not_by_their_size():
    explanation = explain_without(TREE, (10, 80), np.s_[18:30, 100])
    first, second = explanation.regions
    # Beyond the one pixel lie 79 of the line and twigs of 30 and 20; beyond the long gap lie 11.
    assert (first.size, first.cutoff.branches, second.size) == (1, 5, 12)
    assert first.cutoff.length == pytest.approx(129, abs=2)
    assert explanation.place(second) == "severs 11 px and 1 branch"
    assert explanation.table()["severed_branches"].tolist() == [5, 1]
    amount = f"{first.cutoff.length:.0f} px and 5 branches"
    assert explanation.findings[0].text == (
        f"the prediction breaks off in 2 places and severs {amount}. "
        f"The worst break severs {amount}."
    )


def test_a_gap_in_a_ring_only_opens_a_loop():
    explanation = explain_without(FRAME, np.s_[5, 20:23])
    assert list_breaks(explanation) == ["only opens a loop"]
    assert explanation.findings[0].text.endswith("1 place, which only opens a loop.")


def test_two_gaps_in_a_ring_sever_the_arc_between_them():
    explanation = explain_without(FRAME, (5, 20), (5, 41))
    assert list_breaks(explanation) == ["severs 20 px and 1 branch with 1 other break"] * 2


def test_each_component_has_its_own_main_part():
    lines = boxed((30, 100), np.s_[3:8, :], np.s_[20, :])
    assert list_breaks(explain_without(lines, (20, 30))) == ["severs 30 px and 1 branch"]


def test_a_break_in_a_volume():
    rod = boxed((80, 5, 5), np.s_[:, 2, 2])
    explanation = explain_without(rod, np.s_[60:63], spacing=(2, 1, 1))
    assert list_breaks(explanation) == ["severs 34 mm and 1 branch"]


def test_a_small_break_leads_among_hundreds_of_larger_errors():
    comb = boxed((30, 1300), np.s_[2, :], np.s_[2:20, 5:1100:4])
    explanation = explain_without(comb, np.s_[12:, :], (2, 1150))
    assert explanation.place(explanation.list_leading()[0]) == "severs 149 px and 1 branch"


@pytest.mark.parametrize("seed", range(6))
def test_a_cut_severs_what_it_parts_from_the_trunk(seed):
    gap = 10, int(np.random.default_rng(seed).choice([*range(70, 95), *range(105, 125)]))
    pieces, _ = ndimage.label(TREE - boxed(SHAPE, gap), np.ones((3, 3)))
    (region,) = explain_without(TREE, gap).regions
    assert region.cutoff.length == pytest.approx((pieces == pieces[10, 159]).sum(), abs=2)


def test_a_blob_keeps_its_break_in_volume():
    bar = boxed((30, 50), np.s_[5:25, 5:45])
    assert list_breaks(explain_without(bar, np.s_[:, 24:26])) == ["40 pixels, up to 1 px deep"]
