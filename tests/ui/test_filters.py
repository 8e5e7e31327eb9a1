import numpy as np
import pytest

import segviz as sv
from segviz.stats.review import tabulate_disputes
from segviz.ui.pages.review.filters import DISPUTED, OUTDATED, UNREVIEWED, select_rows
from segviz.ui.state.views import ReviewView
from tests.support import boxed, folders, npy

SQUARE = boxed((40, 40), np.s_[5:15, 5:15])
STRAY = SQUARE | boxed((40, 40), np.s_[30:34, 30:34])


@pytest.fixture
def results(tmp_path):
    cases = {"a": (SQUARE, SQUARE), "b": (SQUARE, STRAY), "c": (SQUARE, 0 * SQUARE)}
    paths = folders(tmp_path, cases | {"d": cases["a"]})
    (tmp_path / "sites.csv").write_text("case,site\na,north\nb,north\nc,south\nd,south\n")
    scored = sv.evaluate(*paths, manifest=tmp_path / "sites.csv", findings=True)
    for case, verdict, reviewer in (
        ("a", "acceptable", "AB"),
        ("a", "unsure", "CD"),
        ("b", "acceptable", "CD"),
        ("c", "acceptable", "AB"),
    ):
        scored.set_verdict(case, 1, verdict, reviewer=reviewer)
    npy(paths[1] / "c.npy", SQUARE)
    return scored


@pytest.mark.parametrize(
    ("filters", "cases"),
    [
        ({}, "cbad"),
        ({"findings": ["stray island"]}, "b"),
        ({"where": {"site": ["south"], "gone": ["x"]}}, "cd"),
        ({"labels": [2]}, ""),
        ({"verdicts": ["acceptable"]}, "ba"),
        ({"verdicts": [OUTDATED]}, "c"),
        ({"verdicts": [UNREVIEWED]}, "cbd"),
        ({"verdicts": [DISPUTED]}, "a"),
        ({"verdicts": [UNREVIEWED], "where": {"site": ["north"]}}, "b"),
    ],
)
def test_filters_give_their_rows_worst_first(results, filters, cases):
    selection = select_rows(results, results.findings, ReviewView(**filters), "AB")
    assert "".join(selection.sort(results)["case"]) == cases


def test_a_dispute_names_each_reviewers_verdict(results):
    disputes = tabulate_disputes(results.verdicts)
    assert disputes.to_numpy().tolist() == [["unet", "a", 1, "AB: acceptable; CD: unsure"]]
