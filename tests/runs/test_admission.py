"""All models of a run share one reference, one numbering and one version of the software."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import tifffile

import segviz as sv
from segviz.io.fingerprints import drop_sidecars
from segviz.runs.pipeline import Pipeline
from segviz.runs.store import Store
from tests.runs.test_several_models import (
    CASES,
    MOVED,
    SQUARE,
    make_plan,
    score_plan,
    write_structures,
)
from tests.support import folders, nifti, npy

# Of the square's 10 rows, MOVED shares 8 and HALF 5, so their Dice is 0.8 and 0.5.
HALF = np.roll(SQUARE, 5, 0)


def list_rows(run, *columns):
    table = sv.Results.load(run).table
    return table.loc[table["status"] != "absent", list(columns)].to_numpy().tolist()


def age(run, versions):
    """Make the run look as if other software had scored it, and had found a Dice of 0.1."""
    with closing(sqlite3.connect(run / "run.sqlite")) as database, database:
        for row, text in database.execute("SELECT rowid, result FROM results").fetchall():
            result = json.loads(text)
            result["versions"] |= versions
            result["labels"][0]["scores"]["dice"] = 0.1
            hashes = result["fingerprints"]
            result["fingerprints"] = {role: drop_sidecars(hashes[role]) for role in hashes}
            database.execute(
                "UPDATE results SET result = ? WHERE rowid = ?", [json.dumps(result), row]
            )


def write_manifest(path, model, cases, reference="rater1", prediction="unet"):
    lines = [f"{x},{model},{x}/{reference}.npy,{x}/{prediction}.npy,A" for x in cases]
    path.write_text("\n".join(["case,model,reference,prediction,site", *lines]))
    return path


@pytest.fixture
def score_manifest(tmp_path):
    for case in "abcd":
        (tmp_path / case).mkdir()
        for name, mask in {"rater1": SQUARE, "rater2": MOVED, "unet": MOVED, "swin": HALF}.items():
            npy(tmp_path / case / f"{name}.npy", mask)
    return lambda path: sv.evaluate(manifest=path, metrics="dice", out=tmp_path / "run", jobs=1)


@pytest.mark.parametrize("versions", [{"numpy": "1.0"}, {"format": "1"}])
@pytest.mark.parametrize("way", ["out", "save"])
def test_a_new_model_has_the_older_ones_scored_again(tmp_path, versions, way):
    (reference, unet, swin), run = folders(tmp_path, CASES), tmp_path / "run"
    sv.evaluate(reference, unet, "dice", out=run)
    age(run, versions)
    results = sv.evaluate(reference, swin, "dice", out=run if way == "out" else None)
    if way == "save":
        results.save(run)
    assert list_rows(run, "dice") == [[0.8], [0.8], [1], [1]]
    assert "had scored unet" in results.notes[0]


def test_older_scores_that_cannot_be_taken_again_take_no_new_model(tmp_path):
    (reference, unet, swin), run = folders(tmp_path, CASES), tmp_path / "run"
    sv.evaluate(reference, unet, "dice", out=run)
    age(run, {"numpy": "1.0"})
    sv.evaluate(reference, swin, "dice", out=tmp_path / "new")
    with pytest.raises(sv.InputError, match="scored by one version"):
        sv.Results.load(run).save(tmp_path / "new")
    (unet / "b.npy").unlink()
    with pytest.raises(sv.InputError, match="masks of b are gone"):
        sv.evaluate(reference, swin, "dice", out=run)
    assert list_rows(run, "model", "dice") == [["unet", 0.1]] * 2


def test_a_kill_leaves_no_scores_of_two_versions(tmp_path):
    paths, store = folders(tmp_path, CASES)[:2], Store(tmp_path / "run")
    score_plan(plan := make_plan(*paths), store)
    age(store.folder, {"numpy": "1.0"})

    def stop(share, text):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Pipeline(plan, store, progress=stop).run()
    assert list_rows(store.folder, "case", "dice") == [["a", 0.8]]


@pytest.mark.parametrize("fate", ["gone", "changed"])
def test_structures_that_cannot_be_scored_again_keep_their_numbers(tmp_path, fate):
    reference, unet = (write_structures(tmp_path / x, a=["liver"]) for x in ("labels", "unet"))
    swin, run = write_structures(tmp_path / "swin", a=["aorta", "liver"]), tmp_path / "run"
    sv.evaluate(reference, unet, "dice", structures=True, out=run)
    shutil.rmtree(unet) if fate == "gone" else npy(unet / "a/kidney.npy", SQUARE)
    sv.evaluate(reference, swin, "dice", structures=True, out=run)
    assert list_rows(run, "model", "label", "name", "dice") == [
        ["unet", 1, "liver", 1],
        ["swin", 1, "liver", 1],
        ["swin", 2, "aorta", 0],
    ]


@pytest.mark.parametrize(
    ("model", "cases", "files", "complaint"),
    [
        ("B", "ab", ("rater2", "unet"), "another reference .*rater1.npy"),
        ("B", "cd", ("rater2", "unet"), "another reference"),
        ("A", "ab", ("rater2", "unet"), "another reference"),
        ("A", "ab", ("rater1", "swin"), "has a model called A already"),
        ("A", "cd", ("rater1", "swin"), "has a model called A already"),
    ],
)
def test_other_files_in_the_same_folder_are_refused(
    tmp_path, score_manifest, model, cases, files, complaint
):
    score_manifest(write_manifest(tmp_path / "1.csv", "A", "ab"))
    with pytest.raises(sv.InputError, match=complaint):
        score_manifest(write_manifest(tmp_path / "2.csv", model, cases, *files))
    assert list_rows(tmp_path / "run", "model", "dice") == [["A", 0.8]] * 2


def test_further_cases_are_taken_if_their_reference_is_the_runs(tmp_path, score_manifest):
    score_manifest(write_manifest(tmp_path / "1.csv", "A", "ab"))
    score_manifest(write_manifest(tmp_path / "2.csv", "B", "abcd", prediction="swin"))
    manifest = write_manifest(tmp_path / "3.csv", "A", "abc")
    manifest.write_text(manifest.read_text().replace("c/rater1", "c/rater2"))
    with pytest.raises(sv.InputError, match="another reference"):
        score_manifest(manifest)
    assert list(score_manifest(write_manifest(manifest, "A", "cd")).table["dice"]) == [0.8] * 2


@pytest.mark.parametrize("cases", ["a", "abc"])
@pytest.mark.parametrize(
    ("old", "new", "dice"), [("a/unet", "a/swin", 0.5), ("npy,A", "npy,B", 0.8)]
)
def test_an_edited_manifest_is_a_change(tmp_path, score_manifest, cases, old, new, dice):
    manifest = write_manifest(tmp_path / "m.csv", "A", cases)
    results = score_manifest(manifest)
    assert results.changed() == {}
    manifest.write_text(manifest.read_text().replace(old, new, 1) + "\n")
    store = Store(tmp_path / "run")
    assert results.changed() == sv.Results.load(store.folder).changed()
    assert results.changed() == {("A", "a"): ["manifest"]}
    again = score_plan(store.load_plan().relist(), store)
    assert (again.table["dice"][0], again.changed()) == (dice, {})


def test_a_corrected_reference_marks_the_other_models(tmp_path, score_manifest):
    score_manifest(write_manifest(tmp_path / "2.csv", "B", "ab", prediction="swin"))
    score_manifest(manifest := write_manifest(tmp_path / "1.csv", "A", "ab"))
    manifest.write_text(manifest.read_text().replace("a/rater1", "a/rater2"))
    assert "another reference of a" in score_manifest(manifest).notes[0]
    assert sv.Results.load(tmp_path / "run").changed() == {("B", "a"): ["reference", "manifest"]}


def test_the_report_names_references_by_their_files(tmp_path, score_manifest):
    manifest = write_manifest(tmp_path / "1.csv", "A", "abc")
    second = write_manifest(tmp_path / "2.csv", "B", "abc", "rater2").read_text()
    manifest.write_text(manifest.read_text() + second[second.index("\n") :])
    methods = sv.report.methods(score_manifest(manifest))
    assert ("/*/rater1.npy" in methods, "/*/rater2.npy" in methods) == (True, True)


def test_other_files_are_refused_after_the_earlier_ones_are_gone(tmp_path):
    blanks = dict.fromkeys("bc", (SQUARE, 0 * SQUARE))
    reference, unet = folders(tmp_path / "1", {"a": (SQUARE, MOVED), **blanks})
    other, fold2 = folders(tmp_path / "2", {"a": (MOVED, HALF), **blanks})
    sv.evaluate(reference, unet, "dice", out=tmp_path / "run")
    shutil.rmtree(unet)
    moved = reference.rename(tmp_path / "moved")
    with pytest.raises(sv.InputError, match="has a model called unet"):
        sv.evaluate(moved, fold2, "dice", out=tmp_path / "run")
    with pytest.raises(sv.InputError, match="another reference"):
        sv.evaluate(other, {"swin": fold2}, "dice", out=tmp_path / "run")
    sv.evaluate(moved, {"swin": fold2}, "dice", out=tmp_path / "run")
    assert list_rows(tmp_path / "run", "dice") == [[0.8], [0], [0], [0.5], [0], [0]]


def test_every_comparison_marks_a_model_on_an_earlier_reference(tmp_path, command):
    (reference, unet, swin), run = folders(tmp_path, CASES), tmp_path / "run"
    assert "inputs changed" not in sv.evaluate(reference, [unet, swin], "dice", out=run).compare()
    npy(reference / "a.npy", MOVED)
    mark = "(a), so these scores of swin are outdated"
    assert mark in command("score", reference, unet, "-m", "dice", "--out", run)[2]
    results = sv.Results.load(run)
    assert (mark in repr(results), mark in results._repr_html_()) == (True, True)
    for form in ("table", "csv", "json"):
        _, table, said = command("compare", run, "--format", form)
        assert ("inputs changed" in table, mark in said) == (True, True)


def test_a_requirement_fails_on_a_case_that_only_another_model_has(
    tmp_path, score_manifest, command
):
    score_manifest(write_manifest(tmp_path / "1.csv", "A", "abc"))
    words = "score", "-m", "dice", "--require", "dice>0.1", "--out", tmp_path / "run", "--manifest"
    status, _, said = command(*words, write_manifest(tmp_path / "2.csv", "B", "ab"))
    assert (status, "B lacks 1 case" in said) == (3, True)
    assert command(*words, tmp_path / "1.csv")[0] == 0


def test_other_arrays_under_one_name_are_named(tmp_path):
    for mask, is_told in [(MOVED, False), (MOVED, False), (HALF, True)]:
        notes = sv.evaluate([SQUARE], [mask], "dice", out=tmp_path).notes
        assert any("replace the saved ones" in note for note in notes) == is_told


def test_a_model_is_known_by_its_files_whatever_is_scored_with_it(tmp_path, command):
    (reference, first, _), (_, second, _) = (folders(tmp_path / x, CASES) for x in ("f1", "f2"))
    sv.evaluate(reference, [first, second], "dice", out=tmp_path / "run")
    assert sv.evaluate(reference, first, "dice", out=tmp_path / "run").info.models == ["f1"]
    command("score", reference, second, "-m", "dice", "--out", tmp_path / "run")
    sv.evaluate(reference, {"mine": first}, "dice", out=tmp_path / "run")
    assert sv.Results.load(tmp_path / "run").info.models == ["f1", "f2", "mine"]


def test_a_spacing_file_outdates_scores_but_not_those_of_format_1_and_no_verdict(tmp_path):
    masks, run = tmp_path / "masks", tmp_path / "run"
    masks.mkdir()
    tifffile.imwrite(masks / "a.tif", np.stack([SQUARE] * 6))
    (masks / "a.json").write_text('{"spacing": [2, 1, 1]}')
    results = sv.evaluate(masks, masks, "dice", out=run)
    results.set_verdict("a", 1, "unsure")
    (masks / "a.json").write_text('{"spacing": [3.5, 1, 1]}')
    assert results.changed() == {("masks", "a"): ["reference", "prediction"]}
    age(run, {"format": "1"})
    assert sv.Results.load(run).changed() == {}
    for each in (sv.Results.load(run), sv.evaluate(masks, masks, "dice", out=run)):
        assert list(each.verdicts["outdated"]) == [False]


def test_each_model_has_its_own_unit_and_two_units_are_not_compared(tmp_path):
    """The slab is one voxel off, which is 1 px or 2 mm."""
    slab = np.zeros((8, 8, 8), np.uint8)
    slab[2:6] = 1
    moved = np.roll(slab, 1, 0)
    in_mm = nifti(tmp_path / "mm.nii", moved, (2, 2, 2))
    results = sv.score(slab, {"a": moved, "b": in_mm, "c": in_mm}, "hd")
    rows = [["a", "px", 1], ["b", "mm", 2], ["c", "mm", 2]]
    for table in (results.table, results.summary()):
        assert table[["model", "unit", "hd"]].to_numpy().tolist() == rows
    for ask in (results.compare, lambda: sv.report.html(results)):
        with pytest.raises(sv.InputError, match="a is in px and c is in mm"):
            ask()
    assert "1 test " in results.comparison("b", "c").family
    for models, unit in [(["a"], "px"), (["b", "c"], "mm")]:
        page = sv.report.html(results, models=models)
        assert (f"({unit})" in page, "mm or px" in page) == (True, False)
