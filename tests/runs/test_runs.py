import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest

import segviz as sv
from segviz.runs import pipeline
from tests.support import blobs, boxed, folders, npy

SQUARE = boxed((30, 30), np.s_[5:15, 5:15])
CASES = {
    "007": (SQUARE, np.roll(SQUARE, 1, 0)),
    "1e3": (SQUARE, 0 * SQUARE),
    "NA": (0 * SQUARE,) * 2,
}


@pytest.fixture
def scored(monkeypatch):
    """The names of the cases that get scored."""
    names, score_case = [], pipeline.score_case

    def record(key, *arguments, **options):
        names.append(key[1])
        return score_case(key, *arguments, **options)

    monkeypatch.setattr(pipeline, "score_case", record)
    return names


def test_a_saved_run_has_the_same_table(tmp_path):
    paths = folders(tmp_path, CASES | {"x": (SQUARE, SQUARE[1:])})
    options = {"tau": {"a": 1.5}, "names": {1: "a"}, "spacing": (2, 1), "labels": [1, 2]}
    for name, results in {
        "cohort": sv.evaluate(*paths, **options),
        "arrays": sv.score(*CASES["007"], **options),
    }.items():
        results.save(tmp_path / name)
        loaded = sv.Results.load(tmp_path / name)
        assert loaded.table.equals(results.table)
        assert (loaded.settings, loaded.versions, loaded.notes) == (
            results.settings,
            results.versions,
            results.notes,
        )
    assert list(sv.Results.load(tmp_path / "cohort").table["case"].unique()) == [
        "007",
        "1e3",
        "NA",
        "x",
    ]


def test_resuming_scores_only_what_is_new_or_changed_and_keeps_verdicts(tmp_path, scored):
    paths, run = folders(tmp_path, CASES), tmp_path / "run"
    first = sv.evaluate(*paths, out=run)
    first.set_verdict("007", 1, "unsure", note="=1+1")
    scored.clear()
    sv.evaluate(*paths, out=run)
    assert scored == []
    times = (paths[1] / "007.npy").stat()
    os.utime(npy(paths[1] / "007.npy", SQUARE), ns=(times.st_atime_ns, times.st_mtime_ns))
    folders(tmp_path, {"new": (SQUARE, SQUARE)})
    assert sv.Results.load(run).changed() == {("unet", "007"): ["prediction"]}
    table = sv.evaluate(*paths, out=run).with_verdicts()
    assert scored == ["007", "new"]
    assert list(table.loc[0, ["dice", "verdict", "verdict note"]]) == [1, "unsure", "=1+1"]
    assert ",unsure,'=1+1,True" in (run / "table.csv").read_text()


def test_a_verdict_follows_its_structure_when_numbers_change(tmp_path):
    (case := tmp_path / "masks" / "a").mkdir(parents=True)
    npy(case / "spleen.npy", SQUARE)
    options = {"structures": True, "out": tmp_path / "run"}
    first = sv.evaluate(case.parent, case.parent, **options)
    first.set_verdict("a", "spleen", "acceptable")
    npy(case / "liver.npy", SQUARE)
    table = sv.evaluate(case.parent, case.parent, **options).with_verdicts()
    assert dict(zip(table["name"], table["verdict"], strict=True)) == {
        "liver": "",
        "spleen": "acceptable",
    }


def test_two_tabs_do_not_undo_each_other(tmp_path):
    sv.evaluate(*folders(tmp_path, CASES), out=tmp_path / "run")
    one, two = (sv.Results.load(tmp_path / "run") for _ in range(2))
    one.set_verdict("007", 1, verdict="model wrong")
    two.set_verdict("007", 1, note="leaks")
    assert list(one.with_verdicts().loc[0, ["verdict", "verdict note"]]) == ["model wrong", "leaks"]


def test_settings_are_never_mixed_and_other_folders_never_touched(tmp_path):
    paths = folders(tmp_path, CASES)
    sv.evaluate(*paths, tau=1, out=tmp_path / "run")
    with pytest.raises(sv.InputError, match="tau 1, not 2"):
        sv.evaluate(*paths, tau=2, out=tmp_path / "run")
    with pytest.raises(sv.InputError, match="not empty"):
        sv.evaluate(*paths, out=paths[0])
    with closing(sqlite3.connect(tmp_path / "run/run.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(sv.InputError, match="newer segviz"):
        sv.Results.load(tmp_path / "run")


@pytest.mark.parametrize("moved", ["project", "project/run"])
def test_a_run_finds_its_inputs_after_a_move(tmp_path, moved):
    sv.evaluate(*folders(tmp_path / "project", CASES), out=tmp_path / "project/run")
    shutil.move(tmp_path / moved, tmp_path / "elsewhere")
    results = sv.Results.load(tmp_path / ("elsewhere/run" if moved == "project" else "elsewhere"))
    assert results.changed() == {}
    assert results.open_case("007").pair(1).counts.tp == 90


def test_a_killed_run_resumes_to_the_same_table(tmp_path, scored):
    rng = np.random.default_rng(0)
    paths = folders(
        tmp_path, {str(n): (blobs(rng, (60, 60), 4), blobs(rng, (60, 60), 4)) for n in range(30)}
    )
    run = tmp_path / "run"

    def finished():
        try:
            return len(sv.Results.load(run).table)
        except sv.InputError:
            return 0

    with subprocess.Popen(
        [sys.executable, "-m", "segviz", "score", *paths, "--out", run, "--jobs", "1"]
    ) as process:
        while finished() < 3 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    done = finished()
    resumed = sv.evaluate(*paths, out=run, jobs=1)
    assert 0 < len(scored) == 30 - done < 30
    assert resumed.table.equals(sv.evaluate(*paths, jobs=1).table)


def test_other_settings_are_named_as_one_would_type_them(tmp_path):
    masks = {"case": np.ones((2, 2), bool)}
    sv.evaluate(masks, masks, ["dice", "hd95"], out=tmp_path)
    with pytest.raises(sv.InputError, match=r"scored with metrics dice,hd95, not iou\."):
        sv.evaluate(masks, masks, "iou", out=tmp_path)
