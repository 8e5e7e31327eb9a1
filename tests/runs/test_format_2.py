"""Runs as format 2 wrote them open whole. None of their files exists any more."""

import math

import pytest

import segviz as sv
from tests.runs.test_migrations import restore


def test_models_an_observer_a_map_and_two_reviewers(tmp_path):
    """A 4×4 square of 0.5 mm pixels, which unet moved by one pixel in case 007."""
    results = sv.Results.load(restore("format_2", tmp_path))
    table = results.table.set_index(["model", "case"])
    assert table.loc["unet", "status"].tolist() == ["ok", "missed", "failed"]
    assert table.loc["unet", "dice"].tolist()[:2] == [0.75, 0]
    assert table.loc["unet", "hd95"].tolist()[:2] == [0.5, math.inf]
    assert table.loc["rater", "site"].tolist() == ["Zürich", "B", "B"]
    assert (results.info.observers, results.settings["tau"]) == (["rater"], "1")
    assert "above the threshold 0.6" in table.loc[("swin", "007"), "notes"]
    assert results.sweep(models=["swin"]).set_index("threshold").loc[
        [0.7, 0.8], "dice"
    ].tolist() == [
        1,
        0,
    ]
    assert results.findings["finding"].tolist() == ["shifted", "structure missed"]
    verdicts = results.verdicts.query("model == 'unet'")
    assert verdicts[["case", "reviewer", "verdict", "note"]].to_numpy().tolist() == [
        ["007", "CD", "reference wrong", ""],
        ["008", "AB", "model wrong", "faint"],
    ]


def test_contours_with_aliases_tolerances_and_limits(tmp_path):
    """The model drew two of the four slices of a 10×6 mm mandible, and no 4×4 mm parotid."""
    results = sv.Results.load(restore("format_2_contours", tmp_path))
    table, corners = results.with_verdicts(), 4 * (1 - math.sqrt(0.5))
    assert table[["name", "tau", "verdict"]].to_numpy().tolist() == [
        ["Mandible", 2, ""],
        ["Parotid_L", 3, "model wrong"],
    ]
    assert table["dice"].tolist() == [2 / 3, 0]
    assert table["apl"].tolist() == pytest.approx([2 * (32 - corners), 16 - corners])
    assert str(results.info.structures) == "2 of 3 structures"
    assert results.check_limits().table["limit"].tolist() == [0.6, 0.5]


def test_objects_of_a_coco_file(tmp_path):
    """The model found one of two equal cars."""
    results = sv.Results.load(restore("format_2_objects", tmp_path))
    table = results.with_verdicts()[["case", "name", "dice", "object_f1", "verdict"]]
    assert table.to_numpy().tolist() == [["street", "car", 2 / 3, 2 / 3, "unsure"]]
    assert sorted(results.objects["outcome"]) == ["matched", "matched", "missed"]


@pytest.mark.parametrize("name", ["format_2", "format_2_contours", "format_2_objects"])
def test_it_gives_a_report(name, tmp_path):
    assert "<table" in sv.report.html(sv.Results.load(restore(name, tmp_path)))
