import io
import json

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import SAMPLES, boxed, npy

CELLS = SAMPLES / "cells" / "reference.png", SAMPLES / "cells" / "prediction.png"


def test_the_command_gives_the_numbers_of_the_api(command):
    specs = ["dice", "surface_dice", "cldice:iterations=60,smooth=1"]
    options = ["--tau", 2, "--tau", "3=1", "--include-background", "--smooth", 0.5]
    options += [word for spec in specs for word in ("-m", spec)]
    expected = sv.score(*CELLS, specs, tau="2,3=1", include_background=True, smooth=0.5).table[
        specs
    ]
    _, text, _ = command("score", *CELLS, *options, "--format", "csv")
    assert pd.read_csv(io.StringIO(text), dtype=str)[specs].map(float).equals(expected)
    _, text, _ = command("score", *CELLS, *options, "--format", "json")
    assert pd.DataFrame(json.loads(text))[specs].equals(expected)


def test_the_table_goes_to_standard_output_and_notes_to_standard_error(command, tmp_path):
    reference = npy(tmp_path / "truth.npy", boxed((100, 100), np.s_[:10, :10]))
    prediction = npy(tmp_path / "model.npy", boxed((100, 100)))
    status, out, err = command("score", reference, prediction, "--tau", 0.5, "--include-background")
    assert status == 0
    assert ["with", "background", "2", "1", "0.497"] in [
        line.split()[:5] for line in out.splitlines()
    ]
    assert "below the pixel size" in err
    assert "below" not in out


def test_models_with_one_file_name_are_told_apart_by_folder(command, tmp_path):
    for folder in ("unet", "swin"):
        (tmp_path / folder).mkdir()
    paths = [npy(tmp_path / folder / "007.npy", np.eye(3)) for folder in ("unet", "swin")]
    _, text, _ = command("score", paths[0], *paths, "--format", "json")
    assert [(row["model"], row["case"]) for row in json.loads(text)] == [
        ("unet", "007"),
        ("swin", "007"),
    ]


@pytest.mark.parametrize("verb", ["score", "view"])
@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([CELLS[0], "nowhere.png"], "nowhere.png does not exist"),
        ([CELLS[0], SAMPLES / "vessels" / "reference.png"], "512×640 pixels, but"),
        ([SAMPLES / "cells" / "image.jpg", CELLS[1]], "probably a photograph"),
        ([*CELLS, "-m", "surface_dice"], "--tau"),
        ([*CELLS, "--spacing", "1,2,3"], "3 values"),
    ],
)
def test_bad_input_is_one_line_and_status_two(command, verb, arguments, complaint):
    status, out, err = command(verb, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert complaint in err


def test_compare_gives_the_subgroups_of_a_lone_model_beside_its_observers(command, tmp_path):
    manifest, run = SAMPLES / "cohort/manifest.csv", tmp_path / "run"
    results = sv.evaluate(manifest=manifest, metrics="dice", observers="swin", out=run, jobs=1)
    means = results.table.query("model == 'unet'").groupby("site")["dice"].mean()
    _, out, _ = command("compare", run, "--by", "site")
    assert all(f"{mean:.3f}" in out[out.index("By site") :] for mean in means)


def test_by_gives_subgroups_and_a_group_that_was_meant_so_is_warned_of(command, tmp_path):
    manifest, run = SAMPLES / "cohort/manifest.csv", tmp_path / "run"
    options = "-m", "dice", "--jobs", 1, "--by", "site"
    _, out, _ = command("score", "--manifest", manifest, *options, "--out", run)
    means = sv.Results.load(run).table.groupby(["site", "model"])["dice"].mean()
    assert all(f"{mean:.3f}" in out[out.index("By site") :] for mean in means)
    assert "use --by site" in command("compare", run, "--group", "site")[2]
    _, out, _ = command("report", run, "--by", "site", "--format", "csv")
    assert pd.read_csv(io.StringIO(out))["subgroup"].unique().tolist() == ["A", "B"]
