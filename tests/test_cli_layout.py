"""The terminal's tables fit 100 columns, and its help fits 80."""

import random
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len

from segviz.cli.terminal.columns import fit_table

COHORT = Path(__file__).parents[1] / "sample_data" / "cohort"
NAMES = "1=inferior_vena_cava_and_veins,2=左の腎臓"


def save_cohort(folder, cases):
    """Of two squares, the model `second` misses one in the first case."""
    reference = np.zeros((12, 12), np.uint8)
    reference[1:5, 1:5], reference[6:10, 6:10] = 1, 2
    sides = {"truth": reference, "first": np.roll(reference, 1, 0), "second": reference}
    for side, mask in sides.items():
        (folder / side).mkdir()
        for case in cases:
            is_missed = side == "second" and case == cases[0]
            np.save(folder / side / f"{case}.npy", mask * (mask == 1) if is_missed else mask)
    return [*(folder / side for side in sides), "--jobs", 1]


def measure(text):
    return max(map(cell_len, text.splitlines()))


@pytest.mark.parametrize("tau", [(), ("--tau", "2")])
@pytest.mark.parametrize("prefix", ["case", "hospital_" * 7, "long" * 30])
def test_every_table_fits(command, tmp_path, prefix, tau):
    arguments = save_cohort(tmp_path, [f"{prefix}{number}" for number in range(3)])
    analyses = "--by", "structure_size", "--require", "1:dice>=0.9", "--require", "2:dice>=0.9"
    status, out, _ = command("score", *arguments, "--names", NAMES, *tau, *analyses)
    assert status == 3
    for part in ("Per label:", "second minus first.", "By structure_size", "Limits", "hd95 median"):
        assert part in out
    assert measure(out) <= 100
    assert f"{prefix}2" in out.replace("\n", "")
    assert out.count("95th-percentile") == 1
    assert "hd95: 95th-percentile Hausdorff distance (px)." in " ".join(out.split())


def test_a_long_table_follows_its_summary(command, tmp_path, monkeypatch):
    arguments = save_cohort(tmp_path, [f"case{number}" for number in range(6)])
    out = command("score", *arguments, "--tau", 2)[1]
    assert out.index("The average") < out.index("second minus first") < out.index("case0")
    assert len(re.findall(r"case\d", out)) == 6 * 2 * 2
    assert "tau is 2 px." in out

    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = command("score", *arguments)[1]
    assert len(re.findall(r"case\d", out)) == 20
    assert "the first 20 of 24 rows" in out


@pytest.mark.parametrize("seed", range(20))
def test_no_cell_is_cut_or_lost(seed):
    rng = random.Random(seed)
    cells = {key: [key[0] * rng.randint(1, 70)] * 3 for key in ("model", "case", "name")}
    scores = {
        f"{'m' * rng.randint(1, 25)}{number}": [f"{rng.random():.6f}" for _ in range(3)]
        for number in range(rng.randint(1, 15))
    }
    blocks = fit_table(cells | scores)
    text = "\n".join(line for block in blocks for line in [block.header, *block.lines])
    assert measure(text) <= 100
    assert sorted(re.findall(r"\d\.\d+", text)) == sorted(x for y in scores.values() for x in y)


def test_an_interval_stays_beside_its_score():
    cells = {f"score{n}{end}": ["0.123"] for n in range(9) for end in ("", " low", " high")}
    headers = [block.header for block in fit_table(cells)]
    assert len(headers) == 3  # each score takes 22 columns with its interval, so four fit
    assert all(re.fullmatch(r"( *score\d +low +high)+", header) for header in headers)


@pytest.mark.parametrize("name", ["view", "score", "compare", "report"])
def test_help_fits_and_its_examples_run(command, name, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(shutil.copytree(COHORT, tmp_path / "cohort"))
    monkeypatch.setattr("segviz.ui.serve", lambda *_, **__: None)
    monkeypatch.setattr("segviz.ui.state.cohorts.Cohort.start", lambda _: None)
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    out = command(name, "--help")[1]
    assert measure(out) <= 80
    assert out.split("Other options:")[1].count("--") == 1  # every other option has a section
    examples = re.findall(r"(?m)^    segviz (.*)", out)
    assert len(examples) >= 3
    for example in examples:
        assert command(*shlex.split(example))[0] == 0
