"""Objects over a cohort, against hand counts."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import segviz as sv
from segviz.stats.review import find_disagreements
from segviz.viz.palette import CATEGORIES, Code
from segviz.viz.thumbnail import draw_change_thumbnail, draw_object_thumbnail, draw_thumbnail


def strip(text):
    """A picture two pixels high. Each digit is a column of that object."""
    return np.array([[int(digit) for digit in text.replace(".", "0")]] * 2, np.uint8)


# A merge, a split, a miss, a poor outline, a spurious object and a match.
REFERENCE = strip("111222.33333.44.5555555......66")
PREDICTED = strip("999999.11.22....33......444..55")
FOUR = strip("1.2.3333.4444")


def evaluate(predictions, reference=FOUR, **options):
    """``predictions`` has each model's strips, by case."""
    masks = {
        model: {case: strip(x) for case, x in own.items()} for model, own in predictions.items()
    }
    references = {case: reference for own in masks.values() for case in own}
    return sv.evaluate(references, masks, **{"instances": True} | options)


def list_rows(table, *columns):
    return table[list(columns)].to_numpy().tolist()


def test_each_fault_is_listed_once_and_the_largest_first():
    results = sv.score(REFERENCE, PREDICTED, instances=True)
    assert list_rows(results.worst_objects(), "fault", "role", "object", "size") == [
        ["merged", "prediction", 9, 12],
        ["split", "reference", 3, 10],
        ["spurious", "prediction", 4, 6],
        ["missed", "reference", 4, 4],
        ["poor outline", "reference", 5, 14],
    ]
    assert results.worst_objects(1, faults=["missed", "split"])["object"].tolist() == [3]
    with pytest.raises(sv.InputError, match="A fault is one of"):
        results.worst_objects(faults="lost")
    with pytest.raises(sv.InputError, match="a part of the table"):
        results.worst_objects(rows=["case"])


@pytest.mark.parametrize("seed", range(8))
def test_the_faults_are_those_of_the_findings_whatever_the_numbers(seed):
    rng = np.random.default_rng(seed)
    masks = [np.zeros((20, 20), np.uint8) for _ in range(2)]
    for mask in masks:
        for number, (row, column) in enumerate(rng.integers(0, 17, (9, 2)), 1):
            mask[row : row + 5, column : column + 4] = number
    results = sv.score(*masks, instances=True)
    faults, (row,) = results.worst_objects(None), results.table.to_dict("records")
    counts = faults["fault"].value_counts()
    assert (counts.get("merged", 0), counts.get("split", 0)) == (row["merges"], row["splits"])
    texts = dict(list_rows(results.findings, "finding", "text"))
    names = {"missed": "object missed", "spurious": "spurious object", "poor outline": None}
    for fault, finding in names.items():
        numbers = [int(x) for x in texts.get(finding or fault, "0").split() if x.isdigit()]
        assert [counts.get(fault, 0)] == numbers
    renumbered = sv.score(*(np.r_[0, rng.permutation(9) + 1][x] for x in masks), instances=True)
    again = renumbered.worst_objects(None)
    assert sorted(list_rows(again, "fault", "size")) == sorted(list_rows(faults, "fault", "size"))


def test_detection_by_size_counts_objects_and_resamples_cases():
    results = evaluate({"unet": {"a": "1.2.3333.4444", "b": "....3333.....", "c": "1...3333.4444"}})
    rates = results.detection_by_size()
    assert list_rows(rates, "size_from", "size_to", "cases", "objects", "found") == [
        [2, 4, 3, 6, 3],
        [8, 16, 3, 6, 5],
    ]
    # With three cases the interval reaches from the worst case to the best.
    assert list_rows(rates, "rate", "low", "high") == [[0.5, 0, 1], [5 / 6, 0.5, 1]]
    own = results.detection_by_size([8])
    assert list_rows(own, "size_from", "size_to", "found") == [[0, 8, 3], [8, math.inf, 5]]
    with pytest.raises(sv.InputError, match="edges must be"):
        results.detection_by_size([math.nan])


def test_more_objects_in_the_same_cases_do_not_narrow_the_interval():
    found = np.random.default_rng(0).random((12, 4)) < 0.6

    def estimate(copies):
        numbers = np.arange(1, 4 * copies + 1)
        predictions = [np.tile(numbers * np.tile(x, copies), (2, 1)) for x in found]
        references = [np.tile(numbers, (2, 1))] * 12
        results = sv.evaluate(references, predictions, "object_f1", instances=True)
        return list_rows(results.detection_by_size(), "rate", "low", "high")[0]

    rate, low, high = estimate(1)
    assert low < rate == found.mean() < high
    assert estimate(30) == pytest.approx([rate, low, high])


TWO = {
    "unet": {"a": "1.2.3333.....", "b": "1...3333.....", "c": "............."},
    "swin": {"a": "1...3333.4444", "b": "1.2.3333.4444"},
}


def test_two_models_gain_and_lose_objects_on_the_cases_that_they_share():
    results = evaluate(TWO)
    changes = results.object_changes("unet", "swin")
    moved = changes[changes["change"].isin(["gained", "lost"])]
    assert list_rows(moved, "case", "object", "change") == [
        ["a", 4, "gained"],
        ["b", 4, "gained"],
        ["a", 2, "lost"],
        ["b", 2, "gained"],
    ]
    table = results.compare_objects("unet", "swin")
    assert list_rows(table, "n", "gained", "lost", "both", "neither") == [[2, 3, 1, 4, 0]]
    assert list_rows(table, "rate_first", "rate_second", "difference", "low", "high") == [
        [5 / 8, 7 / 8, 2 / 8, 0, 0.5]
    ]
    assert results.compare_objects("swin", "unet")["difference"].tolist() == [-2 / 8]
    with pytest.raises(sv.InputError, match="two or more different models"):
        results.object_changes("unet", "unet")


def test_rates_side_by_side_cover_the_same_cases_under_any_filter():
    results = evaluate(TWO)
    table = results.table

    def count(rows):
        curve = results.object_curve(by_label=False, rows=rows).query("iou == 0.5")
        rates = results.detection_by_size([], rows=rows)
        assert curve["found"].tolist() == rates["found"].tolist()
        return list_rows(rates, "model", "found", "objects")

    assert count(None) == [["unet", 5, 8], ["swin", 7, 8]]
    assert count(table[table["model"] == "unet"]) == [["unet", 5, 12]]
    crossed = (table["model"] + table["case"]).isin(["uneta", "unetc", "swinb"])
    assert count(table[crossed]) == count(None)
    assert count(table[:0]) == []


def test_a_group_is_resampled_as_one(tmp_path):
    (tmp_path / "m.csv").write_text("case,patient\na,p\nb,p\nc,q\n")
    results = evaluate(TWO, manifest=tmp_path / "m.csv")
    (row,) = results.compare_objects("unet", "swin", group="patient").to_dict("records")
    assert (row["n"], row["difference"], math.isnan(row["low"])) == (1, 0.25, True)
    assert results.detection_by_size(group="patient")["low"].isna().all()


def test_class_masks_are_read_again_once_and_changed_files_are_marked(tmp_path):
    masks = {"unet": strip("1.1.1111....."), "swin": strip("1...1111.1111")}
    for model, mask in masks.items():
        np.save(tmp_path / f"{model}.npy", mask)
    results = sv.score(FOUR > 0, {model: tmp_path / f"{model}.npy" for model in masks}, "dice")
    steps = []
    for _ in range(2):
        results.find_objects(progress=lambda share, _: steps.append(share))
    assert steps == [1]
    assert list_rows(results.worst_objects(), "model", "size") == [["unet", 8], ["swin", 2]]
    np.save(tmp_path / "swin.npy", masks["unet"])
    for table in (results.worst_objects(), results.detection_by_size(), results.object_curve()):
        assert table["inputs changed"].tolist() == (table["model"] == "swin").tolist()
    for ask in (results.object_changes, results.compare_objects):
        assert ask("unet", "swin")["inputs changed"].all()


def test_masks_without_objects_give_empty_tables():
    results = evaluate({"unet": {"a": "...."}, "swin": {"a": "...."}}, strip("...."))
    assert results.worst_objects().empty
    assert results.detection_by_size().empty
    assert results.compare_objects("unet", "swin")["objects"].tolist() == [0]
    assert "<h2>Objects" not in sv.report.html(results)


def test_a_label_in_neither_mask_is_not_the_worst():
    results = sv.evaluate([strip("11"), strip("..")], [strip("1."), strip("..")], "dice:absent=1")
    assert results.worst("dice:absent=1")["status"].tolist() == ["ok", "both empty"]


def test_a_merge_disagrees_with_dice():
    results = evaluate({"unet": {"a": "1122", "b": "1111"}}, strip("1122"))
    lists = find_disagreements(results.table, results.findings, results.info.metrics)
    assert lists["Good Dice, wrong objects"]["case"].tolist() == ["b"]


def find_colours(png):
    pixels = pd.unique(
        pd.Series(map(tuple, np.asarray(Image.open(io.BytesIO(png))).reshape(-1, 3).tolist()))
    )
    codes = Code.AGREED, Code.MISSED, Code.SPURIOUS, Code.MERGED, Code.FIXED, Code.BROKEN
    return {code for code in codes if CATEGORIES[code].rgb in list(pixels)}


@pytest.mark.parametrize("depth", [0, 3])
def test_thumbnails_show_a_merge_that_no_voxel_shows(depth):
    def pair(text):
        masks = [np.pad(strip(x).repeat(3, 0).repeat(3, 1), 2) for x in ("1122.33", text)]
        if depth:  # the objects lie in the last slices only
            masks = [np.stack([0 * x] * depth + [x] * 2) for x in masks]
        return sv.Pair(*masks, instances=True)

    merged, partial, matcher = pair("1111.33"), pair("1122..."), sv.ObjectF1()
    fault = {Code.MERGED, Code.MISSED}
    assert find_colours(draw_thumbnail(merged, None, matcher=matcher)) == {*fault, Code.AGREED}
    assert find_colours(draw_object_thumbnail([merged], matcher, "prediction-1", None)) == fault
    both = draw_object_thumbnail([merged, partial], matcher, "reference-3", None)
    assert find_colours(both) == {Code.AGREED, Code.MISSED}
    changes = draw_change_thumbnail(merged, partial, None, matcher=matcher)
    assert find_colours(changes) == {Code.FIXED, Code.BROKEN}


def test_the_report_has_the_objects_and_states_each_rule_once():
    results = evaluate(TWO)
    page, text = sv.report.html(results), sv.report.methods(results)
    assert "swin gains 3 that unet missed and loses 1" in page
    assert "".join(f'<td class="n">{count}' for count in (0, 0, 7, 1, 0)) in page  # swin's totals
    assert "Worst cases by Object F1" in page
    assert "<small>2 of 4</small>" in page  # unet, on the large objects of the shared cases
    assert text.count("matched one to one") == text.count("Kirillov et al.") == 1
    assert "infinite distance" not in text
    mixed = sv.report.methods(sv.score(FOUR > 0, FOUR > 0, ["object_f1", "pq", "sq"]))
    assert "above 0 for Object F1, and above 0.5 for PQ and SQ." in mixed


def test_the_methods_of_brats_do_not_contradict_its_rules_for_empty_masks():
    cube = np.ones((5, 5, 5), np.uint8)
    text = sv.report.methods(sv.score(cube, cube, protocol="brats23", spacing=1))
    assert "1 for Lesion-wise Dice and Dice, and 0 for Lesion-wise HD95 and HD95." in text
    assert text.count("374 mm") == text.count("in neither mask") == 1
    assert "infinite distance" not in text
