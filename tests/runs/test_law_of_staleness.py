"""After any edits, scorings and verdicts, nothing stale looks current and nothing is lost."""

import io
import json
import random

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.io.file import File
from tests.support import boxed, folders, npy

SQUARE = boxed((16, 16), np.s_[2:6, 2:6])
MASKS = [np.roll(SQUARE + 2 * np.roll(SQUARE, 8, 1), shift, 0) for shift in range(3)]
CASES, MODELS = "ab", ("unet", "swin")


@pytest.mark.parametrize("seed", range(8))
def test_every_export_tells_what_is_stale(tmp_path, seed):
    rng, run = random.Random(seed), tmp_path / "run"
    reference, *_ = folders(tmp_path, dict.fromkeys(CASES, MASKS))
    on_disk = {(side, case): n for n, side in enumerate(["labels", *MODELS]) for case in CASES}
    scored, given = {}, {}

    def look(model, case):
        return on_disk["labels", case], on_disk[model, case]

    def score(model):
        sv.evaluate(reference, tmp_path / model, "dice", out=run)
        scored.update({(model, case): look(model, case) for case in CASES})

    for model in MODELS:
        score(model)
    for step in range(25):
        model, case, action = rng.choice(MODELS), rng.choice(CASES), rng.random()
        if action < 0.3:
            side, number = rng.choice(["labels", model]), rng.randrange(4)
            on_disk[side, case] = number  # a fourth mask has another shape
            npy(tmp_path / side / f"{case}.npy", [*MASKS, MASKS[0][1:]][number])
        elif action < 0.55:
            score(model)
        elif scored[model, case].count(3) != 1:
            label, reviewer = rng.choice([1, 2]), rng.choice(["AB", "CD"])
            key, note = (model, case, label, reviewer), f"<{step}>"
            verdict = rng.choice(["acceptable", "unsure", None])
            sv.Results.load(run).set_verdict(
                case, label, verdict, note=note, model=model, reviewer=reviewer
            )
            old = given.get(key, ("",))
            keeps = old[0] and not verdict
            given[key] = (*old[:2], note) if keeps else (verdict or "", scored[model, case], note)
        check_exports(sv.Results.load(run), given, scored, look)


def check_exports(results, given, scored, look):
    expected = {
        key: (verdict, note, not masks == scored[key[:2]] == look(*key[:2]))
        for key, (verdict, masks, note) in given.items()
    }
    place = ["model", "case", "label", "reviewer"]
    table = results.verdicts.set_index(place)[["verdict", "note", "outdated"]]
    assert {key: tuple(row) for key, *row in table.itertuples()} == expected
    from_csv = pd.read_csv(io.StringIO(results.to_csv()), keep_default_na=False).to_dict("records")
    for rows in (from_csv, json.loads(results.to_json())):
        for row in rows:
            key = row["model"], row["case"]
            assert row.get("inputs changed", False) == (scored[key] != look(*key))
        for key, (verdict, note, is_outdated) in expected.items():
            (row,) = (row for row in rows if note in row["verdict note"])
            assert (row["model"], row["case"]) == key[:2]
            assert verdict in row["verdict"]
            assert row["verdict outdated"] or not is_outdated
    assert results.import_review(File("r.csv", content=results.export_review().encode())) == 0
