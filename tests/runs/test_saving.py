"""Saving, reopening and scoring again lose no score and no verdict."""

import shutil

import numpy as np
import pytest

import segviz as sv
from segviz.runs.store import Store
from segviz.ui.state.cohorts import Cohort
from tests.support import boxed, folders

SQUARE = boxed((30, 30), np.s_[5:15, 5:15])
MOVED = np.roll(SQUARE, 2, 0)


def test_a_mask_that_the_run_never_held_has_not_changed(tmp_path):
    sv.evaluate({"a": sv.load(SQUARE)}, {"a": MOVED}, "dice", out=tmp_path / "run")
    assert sv.Results.load(tmp_path / "run").changed() == {}
    with pytest.raises(sv.InputError, match="again from Python"):
        Cohort.of_run(Store(tmp_path / "run")).refresh()


def test_the_app_does_not_trade_scores_for_failures_when_files_have_moved(tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, MOVED)})
    sv.evaluate(*paths, "dice", out=tmp_path / "run")
    shutil.move(paths[1], tmp_path / "elsewhere")
    with pytest.raises(sv.InputError, match="unet"):
        Cohort.of_run(Store(tmp_path / "run")).refresh()
    assert list(sv.Results.load(tmp_path / "run").table["dice"]) == [0.8]


@pytest.mark.parametrize("last", ["model wrong", ""])
def test_the_newer_verdict_wins_after_a_backup(tmp_path, last):
    results = sv.evaluate({"a": SQUARE}, {"a": MOVED}, "dice", out=tmp_path / "run")
    results.set_verdict("a", 1, "unsure", note="first")
    results.save(tmp_path / "backup")
    results.set_verdict("a", 1, last, note="final")
    results.save(tmp_path / "run")
    row = sv.Results.load(tmp_path / "run").with_verdicts().iloc[0]
    assert (row["verdict"], row["verdict note"]) == (last, "final")


def test_a_copy_keeps_its_arrays_when_the_original_is_deleted(tmp_path):
    sv.evaluate({"a": SQUARE}, {"a": MOVED}, "dice", out=tmp_path / "first")
    results = sv.Results.load(tmp_path / "first")
    results.save(tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    results.save(tmp_path / "second")
    assert sv.Results.load(tmp_path / "second").open_case("a").pair(1).counts.tp == 80


def test_a_run_in_which_every_case_failed_takes_the_advised_option(tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE.repeat(2, 0).repeat(2, 1), SQUARE)})
    assert list(sv.evaluate(*paths, out=tmp_path / "run").table["status"]) == ["failed"]
    assert list(sv.evaluate(*paths, out=tmp_path / "run", resample=True).table["dice"]) == [1]


def test_a_question_on_resuming_keeps_the_old_scores_and_saves_no_guess(tmp_path):
    cases = {"a": (255 * SQUARE, 255 * MOVED)}
    sv.evaluate(*folders(tmp_path, cases), "dice", out=tmp_path / "run")
    cases["b"] = (SQUARE + 255 * np.roll(SQUARE, 12, 0), MOVED)
    with pytest.raises(sv.InputError, match="black and white, but"):
        sv.evaluate(*folders(tmp_path, cases), "dice", out=tmp_path / "run")
    assert list(sv.Results.load(tmp_path / "run").table["dice"]) == [0.8]
