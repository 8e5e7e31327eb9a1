"""A saved run takes more models and more files, and never another's place."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.api import plan_run, run_pipeline
from segviz.core.messages import FrontEnd
from segviz.io.options import ReadOptions
from segviz.runs.pipeline import Pipeline
from segviz.runs.store import Store
from segviz.runs.verdicts import Verdicts
from segviz.scoring.settings import ScoreSettings
from tests.runs.test_migrations import restore
from tests.support import boxed, folders, npy

SQUARE = boxed((30, 30), np.s_[5:15, 5:15])
MOVED = np.roll(SQUARE, 2, 0)
CASES = dict.fromkeys("ab", (SQUARE, MOVED, SQUARE))


def make_plan(reference, predictions, manifest=None, **options):
    settings = ScoreSettings.of("dice")
    return plan_run(reference, predictions, settings, ReadOptions(**options), manifest=manifest)


def score_plan(plan, store):
    store.begin(plan)
    return run_pipeline(Pipeline(plan, store))


def write_structures(root, **cases):
    for case, names in cases.items():
        (root / case).mkdir(parents=True)
        for name in names:
            npy(root / case / f"{name}.npy", SQUARE)
    return root


@pytest.mark.parametrize("way", ["out", "save", "processes"])
def test_a_second_model_joins_the_first_with_the_same_numbers(tmp_path, way):
    reference = write_structures(tmp_path / "labels", a=["liver", "spleen"], b=["spleen"])
    unet = write_structures(tmp_path / "unet", a=["liver", "tumour"], b=["spleen"])
    swin = write_structures(tmp_path / "swin", a=["aorta", "spleen"], b=["spleen"])
    run, options = tmp_path / "run", {"metrics": "dice", "structures": True}
    if way == "processes":
        start = [sys.executable, "-m", "segviz", "score", "--structures", "--metric", "dice"]
        started = [subprocess.Popen([*start, reference, x, "--out", run]) for x in (unet, swin)]
        assert [process.wait() for process in started] == [0, 0]
    else:
        for model in (unet, swin):
            own = sv.evaluate(reference, model, **options, out=run if way == "out" else None)
            if way == "save":
                own.save(run)
            assert own.info.models == [model.name]
    loaded = sv.Results.load(run)
    together = sv.evaluate(reference, [tmp_path / x for x in loaded.info.models], **options)
    assert sorted(loaded.info.models) == ["swin", "unet"]
    assert list(loaded.table["name"][:4]) == ["aorta", "liver", "spleen", "tumour"]
    assert loaded.table.equals(together.table)
    copy = pd.read_csv(run / "table.csv")
    for column in ("model", "label", "name", "status"):
        assert list(copy[column]) == list(loaded.table[column])


def test_another_folder_of_the_same_name_or_another_reference_is_refused(tmp_path):
    reference, unet, swin = folders(tmp_path, CASES)
    other, fold2 = folders(tmp_path / "fold2", dict.fromkeys("ab", (MOVED, SQUARE)))
    run = tmp_path / "run"
    before = sv.evaluate(reference, unet, "dice", out=run).table
    for paths, options, complaint in [
        ((reference, fold2), {}, "has a model called unet already"),
        ((other, unet), {}, "another reference"),
        ((other, swin), {}, "another reference"),
        ((reference, swin), {"roi": SQUARE}, "without a roi"),
        (({"a": MOVED}, {"vit": {"a": MOVED}}), {}, "another reference"),
    ]:
        with pytest.raises(sv.InputError, match=complaint):
            sv.evaluate(*paths, "dice", out=run, **options)
    assert sv.Results.load(run).table.equals(before)
    sv.evaluate(reference, {"second fold": fold2}, "dice", out=run)
    assert sv.Results.load(run).info.models == ["unet", "second fold"]


@pytest.mark.parametrize("moved", ["", "unet", "labels", "run"])
def test_what_has_moved_and_changed_is_still_the_same_model(tmp_path, moved):
    old, new = tmp_path / "old", tmp_path / "new"
    sv.evaluate(*folders(old, CASES)[:2], "dice", out=old / "run")
    (new / moved).parent.mkdir(exist_ok=True)
    shutil.move(old / moved, new / moved)
    reference, unet, run = (
        (new if moved in ("", name) else old) / name for name in ("labels", "unet", "run")
    )
    npy(unet / "a.npy", SQUARE)
    assert list(sv.evaluate(reference, unet, "dice", out=run).table["dice"]) == [1, 0.8]


def test_of_two_commands_that_begin_one_model_at_once_one_is_told(tmp_path):
    reference, unet, _ = folders(tmp_path, CASES)
    _, fold2, _ = folders(tmp_path / "fold2", dict.fromkeys("ab", (SQUARE,) * 3))
    plan, store = make_plan(reference, unet), Store(tmp_path / "run")
    store.begin(plan)
    sv.evaluate(reference, fold2, "dice", out=store.folder)
    with pytest.raises(sv.InputError, match="Another command"):
        Pipeline(plan, store).run()
    assert list(sv.Results.load(store.folder).table["dice"]) == [1, 1]


@pytest.mark.parametrize("name", ["table.csv", "settings.json"])
def test_an_edited_copy_is_left_alone(tmp_path, command, name):
    (reference, unet, swin), run = folders(tmp_path, CASES), tmp_path / "run"
    assert "edited" not in command("score", reference, unet, "--out", run)[2]
    (run / name).write_text("mine")
    for model in (swin, unet):
        assert name.replace(".", ".new.") in command("score", reference, model, "--out", run)[2]
    assert (run / name).read_text() == "mine"
    assert len(list(run.iterdir())) == 4
    table = run / ("table.new.csv" if name == "table.csv" else "table.csv")
    assert list(pd.read_csv(table)["model"]) == ["unet", "unet", "swin", "swin"]


@pytest.mark.parametrize(("age", "kept_as"), [(0, "table.old.csv"), (60, "table.csv")])
def test_the_table_of_format_1_is_never_lost(tmp_path, age, kept_as):
    run = restore("format_1", tmp_path / "run")
    for name, time in {"settings.json": 1e9, "table.csv": 1e9 + age}.items():
        (run / name).write_text("earlier")
        os.utime(run / name, (time, time))
    sv.Results.load(run).save(run)
    assert (run / kept_as).read_text() == "earlier"


def test_relisting_adds_new_files_and_keeps_the_scores_of_lost_ones(tmp_path):
    reference, *models = folders(tmp_path / "old", CASES)
    for model in models:
        results = sv.evaluate(reference, model, "dice", out=tmp_path / "old/run")
    results.set_verdict("a", 1, "acceptable")
    project = (tmp_path / "old").rename(tmp_path / "new")
    store = Store(project / "run")
    plan = store.load_plan()
    assert (plan.find_added(), plan.relist().due.keys()) == ([], plan.due.keys())
    folders(project, {"c": (SQUARE, SQUARE, None)})
    (project / "swin/a.npy").unlink()
    assert plan.find_added() == plan.find_added() == [("unet", "c")]
    again = score_plan(plan.relist(), store)
    assert list(again.table["dice"]) == [0.8, 0.8, 1, 1, 1]
    assert again.changed() == {("swin", "a"): ["prediction"]}
    assert list(again.verdicts["verdict"]) == ["acceptable"]


def test_a_case_that_leaves_the_folders_is_named(tmp_path):
    paths = folders(tmp_path, CASES)[:2]
    sv.evaluate(*paths, "dice", out=tmp_path / "run")
    for folder in paths:
        (folder / "a.npy").unlink()
    assert (
        "no longer lists a for unet" in sv.evaluate(*paths, "dice", out=tmp_path / "run").notes[0]
    )


def test_relisting_follows_a_manifest_and_guesses_nothing_else(tmp_path):
    folders(tmp_path, CASES)
    manifest, lines = tmp_path / "m.csv", "model,reference,prediction\nu,labels/a.npy,unet/a.npy\n"
    manifest.write_text(lines)
    plan = make_plan(None, None, manifest)
    assert plan.find_added() == []
    manifest.write_text(f"{lines}u,labels/b.npy,unet/b.npy\ns,labels/a.npy,swin/a.npy\n")
    assert plan.find_added() == [("u", "b"), ("s", "a")]
    format_1 = Store(restore("format_1", tmp_path / "run")).load_plan()
    by_case = make_plan(tmp_path / "labels", {"a": tmp_path / "unet/a.npy"})
    for fixed in (format_1, by_case, make_plan([SQUARE], [SQUARE])):
        assert (fixed.relist() is fixed, fixed.find_added()) == (True, [])


def test_a_structure_that_is_added_to_a_case_is_a_change(tmp_path):
    masks = write_structures(tmp_path / "masks", a=["spleen"])
    plan, store = make_plan(masks, masks, structures=True), Store(tmp_path / "run")
    results = score_plan(plan, store)
    npy(masks / "a/liver.npy", SQUARE)
    assert results.changed() == {("masks", "a"): ["reference", "prediction"]}
    assert score_plan(plan.relist(), store).changed() == {}


def test_a_verdict_given_while_scoring_stays_on_its_structure(tmp_path):
    masks = write_structures(tmp_path / "masks", a=["spleen"], b=["liver", "spleen"])
    plan, store, sizes = make_plan(masks, masks, structures=True), Store(tmp_path / "run"), []

    def review(share, text):
        finished = pipeline.list_finished()
        part = sv.Results(plan, finished, verdicts=Verdicts(store), front_end=FrontEnd.APP)
        assert part.findings.empty
        sizes.append(len(part.with_verdicts()))
        if len(finished) == 1:
            part.set_verdict("a", 1, "unsure")

    store.begin(plan)
    pipeline = Pipeline(plan, store, progress=review)
    (row,) = run_pipeline(pipeline).verdicts.to_dict("records")
    assert (sizes[:2], row["name"], row["label"], row["outdated"]) == ([0, 1], "spleen", 2, False)


def test_saved_scores_of_a_lost_file_do_not_pass_for_new_ones(tmp_path, command):
    _, unet, _ = folders(tmp_path, CASES)
    (tmp_path / "m.csv").write_text("reference,prediction\nlabels/a.npy,unet/a.npy\n")
    words = "score", "--manifest", tmp_path / "m.csv", "--out", tmp_path / "run"
    assert command(*words)[0] == 0
    (unet / "a.npy").unlink()
    status, scores, said = command(*words)
    assert (status, "0.800" in scores, "A file of a is gone" in said) == (1, True, True)
