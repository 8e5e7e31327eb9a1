"""A protocol as a bundle of options, shown on one that is made up."""

import io

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.io.options import ReadOptions
from segviz.io.protocols import PROTOCOLS, Protocol
from segviz.metrics.tolerance import Tolerances
from segviz.scoring.settings import ScoreSettings
from segviz.ui.case_view.settings import Settings
from tests.support import folders, row

# The union's largest predicted piece has 4 pixels, all among the reference's 8.
REFERENCE = np.array([[1, 1, 2, 2, 0, 0]] * 2)
PREDICTION = np.array([[1, 2, 0, 0, 0, 1]] * 2)
MADE_UP = Protocol(
    "Made-up",
    "these tests",
    "labels",
    options={"labels": "whole=1+2", "largest_component": "prediction"},
    metrics=("tversky", "precision"),
    parameters={"tversky": {"alpha": 1}},  # which makes it the recall
    tau="whole=2",
)


@pytest.fixture(autouse=True)
def made_up(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "made-up", MADE_UP)


def test_it_supplies_options_metrics_parameters_tau_and_the_average():
    results = sv.score(REFERENCE, PREDICTION, protocol="made-up")
    (scores,) = results.table.to_dict("records")
    assert list(results.info.metrics) == ["tversky", "precision", "surface_dice"]
    assert [scores[x] for x in ("name", "tau", "tversky", "precision")] == ["whole", 2, 0.5, 1]
    assert results.summary()["average"].tolist() == ["labels"]
    assert "Under the protocol of Made-up, tversky is tversky:alpha=1." in results.notes


def test_the_users_own_options_win():
    metrics = ["precision", "tversky:alpha=0", sv.Tversky()]
    scores = row(
        REFERENCE, PREDICTION, metrics, protocol="made-up", largest_component="none", tau=1
    )
    assert scores["precision"] == scores["tversky:alpha=0"] == 4 / 6
    assert (scores["tversky"], scores["tau"]) == (0.5, 1)


def test_a_reopened_run_has_the_same_metrics(tmp_path):
    heat = np.where(PREDICTION > 0, 0.9, 0.1)
    sv.evaluate([REFERENCE > 0], [heat], "tversky", protocol="made-up", out=tmp_path)
    results = sv.Results.load(tmp_path)
    assert results.settings["largest_component"] == "prediction"
    assert results.info.metrics == {"tversky": sv.Tversky(alpha=1)}
    assert results.sweep("tversky").set_index("threshold")["tversky"][0.5] == 0.5
    text = sv.report.methods(results)
    assert "The evaluation followed Made-up (these tests)" in text
    assert "false negatives weighed 1 and false positives 0" in text


def test_a_pair_takes_its_protocol_along():
    pair = sv.Pair(REFERENCE > 0, np.where(PREDICTION > 0, 0.9, 0.1), protocol="made-up")
    assert sv.sweep(pair, "tversky", thresholds=[0.5])["tversky"][0] == 0.5
    explanation = sv.explain(pair, "tversky")
    assert explanation.effect(explanation.regions[0]) == {"tversky": 0.5}
    assert pair.choose_metric("tversky")(pair).value == 0.5


def test_the_command_line_and_the_app_have_the_same_columns(tmp_path, command):
    paths = folders(tmp_path, {"a": (REFERENCE, PREDICTION)})
    _, text, _ = command("score", *paths, "--protocol", "made-up", "--format", "csv", "--jobs", 1)
    assert pd.read_csv(io.StringIO(text)).loc[0, ["tversky", "precision"]].tolist() == [0.5, 1]
    shown = Settings.of(ScoreSettings.of()).choose_columns(
        Tolerances(), ReadOptions(protocol="made-up")
    )
    assert shown.metrics["tversky"] == sv.Tversky(alpha=1)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_every_protocol_is_valid(name):
    protocol = PROTOCOLS[name]
    assert protocol.options.keys() <= {
        "labels", "ignore", "map", "map_reference", "largest_component", "fill_holes",
        "connectivity", "names",
    }  # fmt: skip
    settings = ReadOptions(protocol=name).to_settings()
    assert all(settings[x] == value for x, value in protocol.options.items() if x != "names")
    settings = ScoreSettings.of(protocol.parameters or None, protocol=protocol)
    for metric, parameters in protocol.parameters.items():
        assert settings.metrics[metric].parameters == parameters


def test_a_figure_has_the_protocols_number():
    pair = sv.Pair(REFERENCE, PREDICTION, protocol="made-up")
    assert sv.plot(pair, "tversky").layout.title.text.endswith("0.500")
