import io
import json
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import boxed, by_label, row

REFERENCE = boxed((30, 30), np.s_[2:8, 2:8]) + boxed((30, 30), np.s_[15:25, 15:25], value=2)
PREDICTION = np.roll(REFERENCE, 2, 0)


def test_default_columns_and_no_invented_tau():
    leading = ["model", "case", "label", "name", "status", "unit", "tau"]
    without, with_tau = (sv.score(REFERENCE, PREDICTION, tau=tau).table for tau in (None, 2))
    assert list(without) == [*leading, "dice", "iou", "cldice", "hd95", "assd", "notes"]
    assert without["tau"].isna().all()
    assert set(with_tau) - set(without) == {"surface_dice"}


def test_spacing_without_a_unit_is_millimetres():
    assert sv.HD()(sv.Pair(REFERENCE, PREDICTION, 1)) == sv.Score(2, "px")
    assert sv.HD()(sv.Pair(REFERENCE, PREDICTION, 1, spacing=(2.5, 1))) == sv.Score(5, "mm")


@pytest.mark.parametrize(
    "tau", [{1: 2, 2: 0}, "1=2,2=0", "0,Left Lens=2", {"lens_left": 2, "2": 0}]
)
def test_tau_per_label(tau):
    table = sv.score(REFERENCE, PREDICTION, tau=tau, names={1: "left lens"}).table
    assert list(table["tau"]) == [2, 0]
    assert table["surface_dice"][0] == 1 > table["surface_dice"][1]
    assert ["below the pixel size" in note for note in table["notes"]] == [False, True]


def test_a_label_without_tau_says_so():
    results = sv.score(REFERENCE, PREDICTION, "surface_dice", tau={1: 2})
    assert math.isnan(results.table["surface_dice"][1])
    assert results.notes == ("Label 2: No surface_dice: no tau was given for this label.",)
    assert results.summary()["surface_dice undefined"][0] == 1


@pytest.mark.parametrize("tau", [-1, math.nan, "2mm", "1,5", [1, 2]])
def test_bad_tau(tau):
    with pytest.raises(sv.InputError, match="tau"):
        sv.score(REFERENCE, PREDICTION, tau=tau)


def test_the_background_flatters_a_model_that_found_nothing():
    reference = boxed((100, 100), np.s_[:10, :10])
    summary = sv.score(reference, 0 * reference, "dice", include_background=True).summary()
    assert list(summary["labels"]) == ["foreground", "with background"]
    assert list(summary["dice"]) == pytest.approx([0, 0.4975], abs=5e-5)


@pytest.mark.parametrize("smooth", [0, 1])
def test_an_absent_class_is_counted_but_in_no_mean(smooth):
    results = sv.score(REFERENCE, PREDICTION, "dice", labels=[2, 3], smooth=smooth)
    (summary,) = results.summary().to_dict("records")
    assert list(results.table["status"]) == ["ok", "absent"]
    assert (summary["n"], summary["absent"]) == (1, 1)
    assert summary["dice"] == (160 + smooth) / (200 + smooth)


def test_a_spurious_class_halves_a_perfect_mean():
    summary = sv.score(REFERENCE * (REFERENCE == 1), REFERENCE, "dice").summary()
    assert (summary["dice"][0], summary["spurious"][0]) == (0.5, 1)


def test_a_miss_is_never_dropped_from_a_distance():
    summary = sv.score(REFERENCE, PREDICTION * (PREDICTION == 1), "hd").summary()
    assert list(summary.loc[0, ["hd", "hd median", "hd finite mean"]]) == [math.inf, math.inf, 2]


def test_a_spec_keeps_its_own_smooth_and_objects_get_their_spec_as_column():
    metrics = ["dice:smooth=0", sv.Dice(), sv.Tversky(alpha=1)]
    scores = row(REFERENCE == 2, PREDICTION == 2, metrics, smooth=10)
    assert [scores[name] for name in ("dice:smooth=0", "dice", "tversky:alpha=1")] == [
        0.8,
        170 / 210,
        90 / 110,
    ]


def test_csv_and_json_carry_infinity_nan_and_full_precision():
    results = sv.score(REFERENCE, PREDICTION * (PREDICTION == 1), ["dice", "hd"], labels=[1, 2, 3])
    cells = pd.read_csv(io.StringIO(results.to_csv()), dtype=str, keep_default_na=False)
    assert list(cells["hd"]) == ["2.0", "inf", ""]
    assert float(cells["dice"][0]) == 2 / 3
    assert [each["hd"] for each in json.loads(results.to_json())] == [2, "inf", None]


def test_a_notebook_shows_text_and_never_nan():
    results = sv.score(REFERENCE, PREDICTION, labels=[1, 3], names={1: "<script>"})
    page = results._repr_html_()
    assert "&lt;script&gt;" in page
    assert "0.667" in page
    assert "nan" not in (page + repr(results)).lower()


def test_several_models():
    table = sv.score(REFERENCE == 1, {"same": REFERENCE == 1, "moved": PREDICTION == 1}).table
    assert dict(zip(table["model"], table["dice"], strict=True)) == {"same": 1, "moved": 2 / 3}


def test_a_pair_asks_which_label_and_is_safe_from_later_edits():
    with pytest.raises(sv.InputError, match=r"labels \[1, 2\]"):
        sv.Pair(REFERENCE, PREDICTION)
    buffer = PREDICTION.copy()
    pair, loaded = sv.Pair(REFERENCE, buffer, label=2), sv.load(buffer)
    buffer[:] = 0
    assert sv.Dice()(pair).value == by_label(REFERENCE, loaded)[2] == 0.8


def test_importing_segviz_and_scoring_2d_load_nothing_heavy():
    script = """
import sys, segviz
print([name for name in ("streamlit", "plotly", "numba", "scipy.stats") if name in sys.modules])
segviz.score([[0, 1], [1, 1]], [[0, 1], [0, 1]], tau=1)
print("numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [
        "[]",
        "False",
    ]
