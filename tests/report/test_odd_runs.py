"""Every output of runs in which there is little or nothing to say."""

import io
import json
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import boxed, folders

SQUARE = boxed((20, 20), np.s_[5:15, 5:15])
EMPTY, MOVED, SMALL = 0 * SQUARE, np.roll(SQUARE, 4, 0), SQUARE[:12]
RUNS = {
    "perfect": dict.fromkeys("ab", (SQUARE,) * 3),
    "perfect maps": dict.fromkeys("ab", (SQUARE, SQUARE * 0.8, SQUARE * 0.9)),
    "absent": dict.fromkeys("ab", (EMPTY,) * 3),
    "missed": dict.fromkeys("ab", (SQUARE, EMPTY, EMPTY)),
    "failed": dict.fromkeys("ab", (SQUARE, SMALL, SMALL)),
    "one model failed": dict.fromkeys("ab", (SQUARE, SMALL, MOVED)),
    "nothing shared": {"a": (SQUARE, MOVED * 0.8, None), "b": (SQUARE, None, MOVED * 0.8)},
    "one case": {"a": (SQUARE, SQUARE, MOVED)},
    "one case and model": {"a": (SQUARE, SQUARE)},
}
FORMATS = ["html", "latex", "markdown", "csv", "methods"]


@pytest.fixture(scope="module", params=RUNS)
def odd(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("odd")
    paths = folders(root, RUNS[request.param])
    sv.evaluate(paths[0], paths[1:], ["dice", "hd95"], out=root / "run", jobs=1)
    return paths, root / "run"


def test_every_method_answers_or_says_why_not(odd):
    results = sv.Results.load(odd[1])
    tables = [results.table, results.cases, results.counts, results.findings, results.unpaired]
    tables += [results.summary(average=name) for name in ("rows", "cases", "labels", "pooled")]
    tables += [results.summary(by_label=True), results.pooled(), results.worst()]
    tables += [results.costs(), results.costs("hd95"), results.soft_scores(), results.diagnosis()]
    assert all(isinstance(table, pd.DataFrame) for table in [*tables, results.with_verdicts()])
    assert list(results.costs()) == ["model", "finding", "rows", "cases", "gain"]
    assert len(json.loads(results.to_json())) == len(pd.read_csv(io.StringIO(results.to_csv())))
    assert not re.search(r"\bnan\b", repr(results) + results._repr_html_())
    assert results.changed() == {}
    for ask in (
        results.compare,
        results.sweep,
        results.best_thresholds,
        lambda: results.sweep("hd95"),
        lambda: results.comparison().pairs("dice"),
        lambda: results.comparison().ranking("hd95"),
        lambda: results.comparison().conclude("dice", "Dice"),
        lambda: results.robustness("unet", "swin"),
        lambda: results.estimate_tau("unet"),
        lambda: results.open_case("a", "unet"),
    ):
        with suppress(sv.InputError):
            ask()


@pytest.mark.parametrize("chosen", [[], ["--model", "unet", "--metric", "hd95", "--no-notes"]])
def test_every_report_is_written(odd, command, chosen):
    for kind in FORMATS:
        status, text, _ = command("report", odd[1], "--format", kind, "--with-images", *chosen)
        assert status == 0
        if kind == "html":
            text = re.sub('src="[^"]*"', "", (odd[1] / "report.html").read_text("utf-8"))
        if kind == "csv":
            assert "model" in pd.read_csv(io.StringIO(text))
        assert not re.search(r"\bnan\b|<NA>", text)


def test_figures_are_drawn_or_refused(odd, command, tmp_path):
    status, _, said = command("report", odd[1], "--format", "svg", "-m", "hd95", "--out", tmp_path)
    if status:
        assert "No case that the models share has a score for HD95" in " ".join(said.split())
    else:
        for name in ("scores.svg", "cases.svg", "captions.txt"):
            assert not re.search(r">-?(nan|inf)<| nan\b", (tmp_path / name).read_text("utf-8"))


@pytest.mark.parametrize("kind", ["table", "csv", "json"])
def test_every_command_ends_without_a_traceback(odd, command, kind):
    paths, run = odd
    score = "score", *paths, "-m", "dice", "-m", "hd95", "--jobs", 1, "--out", run
    for words in (
        [*score, "--findings", "--diagnosis", "--observer", "unet", "--require", "dice>0.5"],
        [*score, "--sweep"],
        [*score, "--group", "case"],
        ["compare", run, "--robustness", "--observer", "unet"],
    ):
        status, printed, said = command(*words, "--format", kind)
        assert status != 2 or "segviz: " in said
        assert not re.search(r"\bnan\b", printed + said)


def test_a_real_pair_without_findings(real_data, tmp_path, command):
    paths = (real_data / "hippocampus" / each for each in ("labels", "nnunet"))
    results = sv.score(*(path / "hippocampus_017.nii.gz" for path in paths))
    assert results.costs().empty
    results.save(tmp_path / "run")
    assert command("report", tmp_path / "run")[0] == 0
