"""Runs of every earlier format open whole."""

import hashlib
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import segviz as sv
from segviz.runs.migrations import FORMAT
from tests.support import boxed, folders

SQUARE = boxed((8, 8), np.s_[2:6, 2:6])
VERDICT = ["verdict", "verdict note"]


def restore(name, folder):
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        database.executescript(Path(__file__).with_name(f"{name}.sql").read_text("utf-8"))
    return folder


def read_format(run):
    with closing(sqlite3.connect(run / "run.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def check_format_1(results):
    table = results.with_verdicts()
    assert table[["model", "case", "status", "site", *VERDICT]].to_numpy().tolist()[1:] == [
        ["unet", "008", "missed", "B", "model wrong", "faint"],
        ["unet", "009", "failed", "B", "", ""],
        ["swin", "007", "ok", "Zürich", "", ""],
    ]
    assert not table["verdict outdated"].any()
    assert list(table["dice"].dropna()) == [0.75, 0, 1]
    assert list(table["hd95"].dropna()) == [0.5, np.inf, 0]
    assert "cannot be read as a NumPy array" in table["notes"][2]
    assert list(results.findings["finding"]) == ["shifted", "structure missed"]
    assert list(results.sweep().set_index("threshold").loc[[0.7, 0.8], "dice"]) == [1, 0]
    assert results.counts.loc[0, ["label", "tp", "fp", "fn"]].tolist() == [0, 44, 4, 4]
    assert (results.settings["tau"], len(results.unpaired)) == ("1", 2)
    assert results.versions["segviz"] == "0.1.0"


def test_reading_format_1_changes_nothing_and_the_first_write_upgrades_it(tmp_path):
    run = restore("format_1", tmp_path)
    before = (run / "run.sqlite").read_bytes()
    results, other_tab = sv.Results.load(run), sv.Results.load(run)
    check_format_1(results)
    assert [path.read_bytes() for path in run.iterdir()] == [before]
    results.set_verdict("007", "node", "acceptable", model="unet")
    assert read_format(run) == FORMAT
    for reopened in (other_tab, sv.Results.load(run)):
        check_format_1(reopened)
        assert reopened.with_verdicts()["verdict"][0] == "acceptable"


READ_ONLY = """
import os, sys
import segviz as sv
print(sv.Results.load(sys.argv[1]).to_csv())  # loads every module while we may still read them
if os.geteuid() == 0:  # root may write anywhere
    os.setuid(65534)
results = sv.Results.load(sys.argv[1])
print(results.with_verdicts()["verdict"][1])
try:
    results.set_verdict("007", 1, "unsure", model="unet")
except sv.InputError as error:
    print(error)
"""


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="needs POSIX permissions")
def test_format_1_opens_from_a_read_only_folder():
    with TemporaryDirectory() as folder:  # unlike tmp_path, other users can reach it
        run = restore("format_1", Path(folder))
        (run / "run.sqlite").chmod(0o444)
        run.chmod(0o555)
        printed = subprocess.check_output([sys.executable, "-c", READ_ONLY, run], text=True)
        verdict, refusal = printed.splitlines()[-2:]
        assert (verdict, "readonly" in refusal, read_format(run)) == ("model wrong", True, 1)


KILLED = """
import os, sqlite3, sys
import segviz as sv

results, connect = sv.Results.load(sys.argv[1]), sqlite3.connect
results.with_verdicts()

def connect_and_die(*arguments, **options):
    database = connect(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")  # so that changes reach the file before the commit
    database.set_trace_callback(lambda sql: sql.startswith(sys.argv[2]) and os._exit(9))
    return database

sqlite3.connect = connect_and_die
results.set_verdict("007", 1, "unsure", model="unet")
"""


@pytest.mark.parametrize("statement", ["DROP TABLE", "REPLACE INTO verdicts"])
def test_a_migration_that_is_killed_loses_nothing(tmp_path, statement):
    run = restore("format_1", tmp_path)
    assert subprocess.run([sys.executable, "-c", KILLED, run, statement]).returncode == 9
    assert (run / "run.sqlite-journal").exists()
    check_format_1(sv.Results.load(run))
    assert read_format(run) == 1


def test_the_notes_of_format_1_still_write_the_methods(tmp_path):
    results = sv.Results.load(restore("format_1_notes", tmp_path))
    methods = sv.report.methods(results)
    for sentence in [
        "each voxel took its likeliest class",
        "resampled to the reference's by nearest neighbour",
        "Reference pixels of value 255 were excluded",
    ]:
        assert sentence in methods
    assert "void: The reference has 8 pixels of 255, which were left out as void." in results.notes
    assert any("Labels 1 and 2 seem to be swapped" in note for note in results.notes)


def test_format_1_with_a_users_metric_opens_and_is_saved_again(tmp_path):
    sv.Results.load(restore("format_1_notes", tmp_path / "old")).save(tmp_path / "new")
    for name in ("old", "new"):
        table = sv.Results.load(tmp_path / name).with_verdicts().set_index(["case", "label"])
        row = table.loc[("softmax", 1), ["dice", "missed_pixels", *VERDICT]]
        assert row.tolist() == [0.75, 4, "reference wrong", "Größe prüfen"]


def test_format_1_from_arrays_keeps_its_scores_and_says_what_it_lacks(tmp_path):
    results = sv.Results.load(restore("format_1_arrays", tmp_path))
    assert results.with_verdicts()[["dice", *VERDICT]].to_numpy().tolist() == [
        [0.75, "unsure", "from arrays"]
    ]
    assert "no longer at hand" in sv.report.html(results)
    with pytest.raises(sv.InputError, match="does not hold the reference"):
        results.open_case("case")


def test_scoring_into_format_1_keeps_its_verdicts(tmp_path):
    run = restore("format_1", tmp_path / "run")
    reference, *models = folders(
        tmp_path, {"007": (SQUARE, None, SQUARE), "008": (SQUARE, 0 * SQUARE, None)}
    )
    options = {"tau": 1, "spacing": 0.5, "names": {1: "node"}, "out": run}
    table = sv.evaluate(
        reference, models, ["dice", "hd95", "surface_dice"], **options
    ).with_verdicts()
    assert table[["dice", *VERDICT]].to_numpy().tolist()[0] == [0, "model wrong", "faint"]


def test_the_array_of_an_npz_counts_without_outdating_format_1(tmp_path):
    archive, manifest = tmp_path / "p.npz", tmp_path / "m.csv"
    np.savez(archive, truth=np.eye(2), raw=np.ones((2, 2)), post=np.eye(2))
    run = restore("format_1_npz", tmp_path / "run")
    # The bytes of an archive depend on the platform, so the run gets this one's hash.
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    with closing(sqlite3.connect(run / "run.sqlite")) as database, database:
        database.execute(
            "UPDATE records SET record = "
            "replace(record, substr(record, instr(record, 'eb943cbad211'), 64), ?)",
            [digest],
        )
        database.execute("UPDATE verdicts SET inputs = ?", [2 * digest[:12]])
    assert sv.Results.load(run).changed() == {}
    for member, dice, is_outdated in [("raw", 2 / 3, False), ("post", 1, True)]:
        manifest.write_text(f"case,reference,prediction\na,p.npz:truth,p.npz:{member}\n")
        table = sv.evaluate(manifest=manifest, metrics="dice", out=run, jobs=1).with_verdicts()
        assert table.loc[0, ["dice", "verdict"]].tolist() == [dice, "model wrong"]
        assert table["verdict outdated"][0] == is_outdated
