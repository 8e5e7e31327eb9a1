"""Verdicts in the user's data folder follow their files, and no other files."""

from pathlib import Path

import numpy as np
import pytest

import segviz as sv
from segviz.api import run_pipeline
from segviz.runs.data_folder import identify_run, open_default_store
from segviz.runs.pipeline import Pipeline
from segviz.runs.store import Store
from tests.runs.test_migrations import read_format, restore
from tests.runs.test_several_models import make_plan
from tests.support import boxed, folders, npy

WHITE = boxed((8, 8), np.s_[2:6, 2:6], value=255)
MOVED = np.roll(WHITE, 1, 0)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "segviz.runs.data_folder.user_data_path", lambda *_, **__: tmp_path / "data/segviz"
    )
    return folders(tmp_path / "study", dict.fromkeys("abc", (WHITE, MOVED, MOVED)))


def visit(reference, predictions, **options):
    plan = make_plan(reference, predictions, **options)
    return run_pipeline(Pipeline(plan, open_default_store(plan)))


def list_notes(results):
    return results.verdicts[["model", "case", "note", "outdated"]].to_numpy().tolist()


def test_verdicts_follow_their_files_and_stay_taken_back(study):
    reference, unet, swin = study
    visit(reference, unet, names={1: "node"}).set_verdict("a", 1, "unsure", note="first")
    assert list_notes(visit(reference, unet)) == [["unet", "a", "first", False]]
    assert list_notes(visit(reference, {"x": swin, "y": unet})) == [["y", "a", "first", False]]
    for paths in [(unet, reference), (swin, unet), (reference, {"unet": swin})]:
        assert visit(*paths).verdicts.empty
    npy(unet / "a.npy", WHITE)
    both = visit(reference, [unet, swin])
    assert list_notes(both) == [["unet", "a", "first", True]]
    both.set_verdict("a", 1, "", note="", model="unet")
    for predictions in (unet, [swin, unet], {"x": swin, "y": unet}):
        assert visit(reference, predictions).verdicts.empty


def test_the_released_apps_verdicts_return_where_they_were_given(study, tmp_path):
    reference, unet, swin = study
    (runs := tmp_path / "data/segviz/runs").mkdir(parents=True)
    old = restore("format_1_data_folder", runs / "released")
    (runs / "damaged").mkdir()
    (runs / "damaged/run.sqlite").write_text("no database")
    expected = [["unet", "a", "with names", False], ["unet", "b", "without names", False]]
    assert list_notes(visit(reference, unet, names={1: "other"})) == expected
    assert list_notes(visit(unet, reference)) == [["labels", "c", "swapped", False]]
    results = visit(reference, [unet, swin])
    assert (list_notes(results), read_format(old)) == (expected, 1)
    results.set_verdict("a", 1, "acceptable", model="unet", reviewer="AB")
    assert list(results.verdicts["reviewer"]) == ["", "AB", ""]
    row = results.with_verdicts().loc[0, ["verdict", "verdict note", "reviewer"]]
    assert list(row) == ["acceptable", "with names", "AB"]


def test_a_mistyped_path_creates_nothing(study, tmp_path):
    with pytest.raises(sv.InputError, match=r"z\.npy does not exist"):
        open_default_store(make_plan(study[0] / "a.npy", study[1] / "z.npy"))
    assert open_default_store(make_plan([WHITE], [WHITE])) is None
    assert not (tmp_path / "data").exists()


def test_a_data_folder_that_cannot_be_made_gives_no_store(study, tmp_path):
    (tmp_path / "data").touch()
    assert open_default_store(make_plan(*study[:2])) is None


def test_runs_of_one_name_have_their_own_ids():
    ids = [identify_run(Store(Path(folder))) for folder in ("a/run", "b/run", "b/../a/run")]
    assert ids[0] == ids[2] != ids[1]
