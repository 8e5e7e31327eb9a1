"""Sentences that go into a paper unedited."""

import re

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.metrics.registry import METRICS
from segviz.stats.robustness import conclude
from tests.support import boxed, folders

SQUARE = boxed((20, 20), np.s_[5:15, 5:15])
MOVED, TWO = np.roll(SQUARE, 2, 0), SQUARE + boxed((20, 20), np.s_[:3, :3], value=2)


def test_every_metric_is_spelled_out_and_all_but_plain_counts_are_cited():
    plain = {"hit", "predicted_area", "objects_found", "objects_missed", "objects_spurious"}
    plain |= {"reference_volume", "predicted_volume", "centroid_distance"}
    plain |= {"superior_slices", "inferior_slices"}
    assert [name for name, kind in METRICS.items() if not kind.full_name] == []
    assert {name for name, kind in METRICS.items() if not kind.citation} <= plain


def test_the_text_describes_only_what_was_computed():
    results = sv.score(SQUARE, {"a": MOVED, "b": SQUARE}, ["dice", "assd"])
    for text in (sv.report.methods(results), sv.report.markdown(results)):
        assert "the average symmetric surface distance (ASSD" in text
        assert not re.search("(?i)bootstrap|Wilcoxon|median|percentile|voxel|1 cases", text)
    assert "distance" not in sv.report.methods(sv.score(SQUARE, MOVED, "dice"))


def test_a_parameter_follows_the_name():
    text = sv.report.methods(sv.score(SQUARE, MOVED, ["tversky:alpha=0.7", "hd:percentile=90"]))
    assert "the Tversky index (alpha=0.7; Tversky, 1977)" in text
    assert "the Hausdorff distance (HD percentile=90; Huttenlocher et al., 1993)" in text


def test_tolerances_and_unions_are_given_by_name():
    options = {"names": {1: "liver", 2: "cyst"}, "labels": "1,2,both=1+2"}
    results = sv.score(TWO, TWO, "surface_dice", tau="2,1=2.8", **options)
    caption = sv.report.figures(results, format="svg")["captions.txt"].decode()
    for text in (sv.report.methods(results), sv.report.markdown(results), caption):
        assert "2.8 px for liver; 2 px for all other labels" in text
        assert "=" not in text
    assert "liver, cyst and both (the union of labels 1 and 2)" in sv.report.methods(results)


def test_patients_are_named_where_they_are_the_unit(tmp_path):
    paths = folders(tmp_path, dict.fromkeys("abcd", (SQUARE, MOVED, SQUARE)))
    (tmp_path / "cases.csv").write_text("case,Patient_ID\na,1\nb,1\nc,2\nd,2\n")
    results = sv.evaluate(paths[0], paths[1:], "dice", manifest=tmp_path / "cases.csv", jobs=1)
    for write in (sv.report.methods, sv.report.latex, sv.report.html):
        text = write(results, "Patient_ID")
        assert "4 cases from 2 patients" in text
        assert "resamples of whole patients" in text
    assert re.search(
        r"uncorrected p = 0.500\). swin wins 2, ties 0 and loses 0 of 2 patients", text
    )


@pytest.mark.parametrize(
    ("predictions", "expected"),
    [
        ({"a": [MOVED] * 2, "b": [SQUARE] * 2}, "b ranks first by Dice in 100% of resamples."),
        (
            {"a": [MOVED] * 2, "b": [MOVED] * 2},
            "a and b tie for first by Dice in 100% of resamples.",
        ),
        (
            {"a": [MOVED], "b": [SQUARE]},
            "b ranks first by Dice. One case gives nothing to resample.",
        ),
    ],
)
def test_a_shared_first_place_is_a_tie(predictions, expected):
    results = sv.evaluate([SQUARE] * len(predictions["a"]), predictions, "dice")
    assert results.comparison().describe_ranking("dice", "Dice") == expected


def test_resamples_in_which_two_models_tie_are_counted_apart():
    results = sv.evaluate([SQUARE] * 2, {"a": [SQUARE, MOVED], "b": [SQUARE] * 2}, "dice")
    text = results.comparison().describe_ranking("dice", "Dice")
    # They tie when the first case is drawn twice.
    assert list(map(int, re.findall(r"(\d+)%", text))) == pytest.approx([75, 25], abs=2)


def test_a_clear_lead_counts_only_for_its_own_model():
    rows = {"choice": list("wxyz"), "ahead": list("aabb"), "clear": [True, True, True, False]}
    text = conclude(pd.DataFrame(rows).assign(metric="Dice"))
    assert text.endswith("The lead of a is clear under 2 of the 4 choices, and that of b under 1.")


def test_one_infinite_score_is_singular():
    results = sv.evaluate([SQUARE] * 2, {"a": [0 * SQUARE, MOVED], "b": [MOVED] * 2}, "hd")
    assert "has 1 infinite score and the second 0" in results.compare()["note"][0]
