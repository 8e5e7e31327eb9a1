"""The captions and methods of runs that combine maps, thresholds, observers and failures."""

import pytest

import segviz as sv

REFERENCES = {"a": [[1, 1, 0, 0]] * 2, "b": [[0, 0, 0, 0]] * 2}
MAPS = {"a": [[0.4, 0.4, 0.1, 0.1]] * 2, "b": [[0.1, 0.1, 0.1, 0.1]] * 2}
MASKS = {"a": [[1, 0, 0, 0]] * 2, "b": [[0, 0, 0, 0]] * 2}


def test_only_the_thresholds_of_the_shown_maps_are_stated():
    results = sv.evaluate(REFERENCES, {"unet": MAPS, "swin": MASKS}, "dice", threshold="unet=0.3")
    caption = sv.report.markdown(results)
    assert "threshold of unet 0.3" in caption
    assert "threshold 0.5" not in caption
    for write in (sv.report.markdown, sv.report.methods):
        assert "threshold" not in write(results, models=["swin"])


def test_the_calibration_of_a_mask_is_called_so():
    results = sv.evaluate(REFERENCES, {"unet": MAPS, "swin": MASKS}, "ece")
    for write in (sv.report.markdown, sv.report.methods):
        assert "For ECE, the masks of swin counted as maps of 0 and 1" in write(results)
        assert "counted as maps" not in write(results, models=["unet"])


def test_a_missed_map_is_not_said_to_score_zero():
    results = sv.evaluate(REFERENCES, {"unet": MAPS}, "soft_dice")
    assert results.table["status"][0] == "missed"
    assert results.table["soft_dice"][0] == pytest.approx(2 * 0.8 / (2 + 1))
    assert "overlap of 0" not in sv.report.methods(results)


def test_pooled_calibration_counts_a_case_without_the_structure():
    results = sv.evaluate(REFERENCES, {"unet": MAPS}, ["brier", "dice:absent=1"], average="pooled")
    line = sv.report.markdown(results).splitlines()[2]
    assert float(line.split("|")[6].split()[0]) == pytest.approx((0.72 + 0.06) / 8, abs=1e-3)
    assert "n = 1" not in line
    text = sv.report.methods(results)
    assert "with its map for Brier score, and was left out of the other metrics" in text
    assert "undefined" not in text


def test_a_count_is_not_said_to_leave_out_empty_cases():
    results = sv.evaluate(REFERENCES, {"unet": MASKS}, ["dice", "objects_found"])
    assert results.summary()["objects_found"][0] == (1 + 0) / 2
    assert "counted in the means, with 0 for Objects found" in sv.report.methods(results)


def test_the_caption_says_that_an_observer_does_not_vote_on_their_own_row():
    people = {"unet": MASKS, "r2": MASKS}
    results = sv.evaluate(REFERENCES, people, "dice", observers=["r2"], consensus="majority")
    assert "for r2 left out their own mask" in sv.report.markdown(results, models=["unet", "r2"])


def test_the_methods_own_up_to_failed_cases():
    results = sv.evaluate(REFERENCES, {"unet": MASKS | {"b": [[0, 0]] * 3}}, "dice")
    assert "We left out 1 case of unet that could not be scored." in sv.report.methods(results)
