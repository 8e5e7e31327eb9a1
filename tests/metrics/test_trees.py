"""Tree length and branch recall, and what their pictures count."""

import math

import nibabel
import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import segviz as sv
from segviz.core.region import Region
from segviz.viz.legends import make_legend
from segviz.viz.palette import Code
from tests.support import boxed, random_pair, row

SHAPE = 21, 31
CROSS = boxed(SHAPE, np.s_[10, :], np.s_[:, 15])
ATM22 = ["tree_length:convention=atm22", "branch_recall:convention=atm22"]


def test_a_cross_without_one_arm():
    pair = sv.Pair(CROSS, CROSS - boxed(SHAPE, np.s_[:10, 15]), spacing=(2, 0.5))
    # The lines are 42 and 15.5 mm long, and ten pixels of 2 mm are missed.
    assert sv.TreeLength()(pair).value == pytest.approx(37.5 / 57.5)
    assert sv.TreeLength("atm22")(pair).value == pytest.approx(41 / 51)
    assert sv.BranchRecall()(pair).value == sv.BranchRecall("atm22")(pair).value == 0.75
    assert sv.TreeLength().describe_score(pair)[0] == "37.5 / 57.5 mm"
    assert sv.BranchRecall().describe_score(pair) == (
        "3 / 4 branches",
        "1 branch missed, 21 mm long",
    )
    names = [trace.name for trace in sv.plot(pair, "branch_recall").data]
    assert "Branch found: 3 branches" in names
    assert make_legend(pair, sv.TreeLength()).counted_in == "mm"


@pytest.mark.parametrize("spec", ["branch_recall", ATM22[1]])
@pytest.mark.parametrize(("covered", "score"), [(16, 1), (15, 0)])
def test_a_branch_needs_80_percent(spec, covered, score):
    line, part = boxed((3, 22), np.s_[1, 1:21]), boxed((3, 22), np.s_[1, 1 : 1 + covered])
    assert row(line, part, spec, spacing=0.7)[spec] == score


def test_atm22_joins_an_only_child_to_its_parent():
    def count(twig):
        mask = boxed((20, 60), np.s_[2, 2:58], np.s_[2 : 3 + twig, 30])
        return sv.BranchRecall("atm22").select_branches(sv.Pair(mask, mask)).branches.count

    assert (count(3), count(12)) == (1, 3)


def test_atm22_refuses_a_reference_without_branches():
    dash = boxed((5, 5), np.s_[2, 1:4])
    scores = row(dash, dash, [*ATM22, "branch_recall"])
    assert (scores[ATM22[0]], scores["branch_recall"]) == (1, 1)
    assert math.isnan(scores[ATM22[1]])
    assert "no branch of 5 voxels" in scores["notes"]
    with pytest.raises(sv.InputError, match="segviz or atm22"):
        sv.TreeLength("monai")


@pytest.mark.parametrize("kind", [sv.TreeLength, sv.BranchRecall])
@pytest.mark.parametrize("convention", ["segviz", "atm22"])
def test_an_empty_reference_has_no_tree(kind, convention):
    pair, metric = sv.Pair(np.zeros_like(CROSS), CROSS), kind(convention)
    assert metric(pair).value == 0
    assert "no tree" in metric.describe_score(pair)[0]
    assert list(make_legend(pair, metric).totals.values()) == [0, 0]


@pytest.mark.parametrize("metric", [sv.TreeLength(), sv.TreeLength("atm22"), sv.BranchRecall()])
@pytest.mark.parametrize("seed", range(4))
def test_the_legend_rebuilds_the_score_and_more_prediction_never_lowers_it(metric, seed):
    reference, prediction, spacing = random_pair(seed)
    pair = sv.Pair(reference, prediction, spacing=spacing)
    totals = make_legend(pair, metric).totals
    assert list(totals) == [Code.REFERENCE_COVERED, Code.REFERENCE_UNCOVERED]
    assert totals[Code.REFERENCE_COVERED] / sum(totals.values()) == pytest.approx(
        metric(pair).value
    )
    grown = sv.Pair(reference, ndimage.binary_dilation(prediction), spacing=spacing)
    assert metric(grown).value >= metric(pair).value


def test_the_challenges_own_numbers(real_data):
    def load_largest_component(team):
        mask = np.asarray(nibabel.load(real_data / "airway" / team / "ATM_305_0000.nii.gz").dataobj)
        box = Region.of_mask(mask > 0).box
        numbers, _ = ndimage.label(mask[box])
        kept = np.zeros_like(mask, bool)
        kept[box] = ndimage.binary_fill_holes(numbers == np.bincount(numbers[numbers > 0]).argmax())
        return kept

    expected = pd.read_csv(real_data / "airway" / "expected.csv")
    reference = load_largest_component("timi")
    box = Region.of_mask(reference).box
    box = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)  # nothing else counts
    models = {team: [load_largest_component(team)[box]] for team in expected["prediction"]}
    table = sv.evaluate([reference[box]], models, ATM22, jobs=1).table
    table = table.set_index("model").loc[expected["prediction"]]
    assert (100 * table[ATM22[0]]).round(2).tolist() == expected["TD"].tolist()
    assert table[ATM22[1]].tolist() == (expected["detected"] / expected["branches"]).tolist()
