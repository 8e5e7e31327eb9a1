"""The widget's side of the conversation with the viewer."""

import json
import zlib

import numpy as np
import pytest

import segviz as sv
from segviz.ui import viewing

REFERENCE = np.array([[1, 1, 0, 2], [1, 1, 0, 2]])
PREDICTION = np.array([[1, 0, 0, 2], [0, 0, 0, 2]])


@pytest.fixture(autouse=True)
def _in_a_notebook(monkeypatch):
    monkeypatch.setattr(viewing, "_is_notebook", lambda: True)


def list_scores(viewer):
    return [x["headline"]["value"] for x in json.loads(viewer._cell)["scene"]["panels"]]


def test_the_controls_and_python_change_the_same_viewer():
    viewer = sv.view(REFERENCE, PREDICTION, ["iou", "dice"], tau=1)
    assert (viewer.label, list_scores(viewer)[:2]) == (1, ["0.250", "0.400"])
    viewer._take_message(None, {"event": "tau", "value": {"value": 3, "forAll": False}}, [])
    assert (viewer.tau, list_scores(viewer)[2]) == (3, "1.000")
    viewer.label = 2
    assert (viewer.tau, list_scores(viewer)) == (1, ["1.000"] * 3)
    assert "IoU 1.000" in viewer._repr_mimebundle_()[0]["text/plain"]


def test_the_threshold_cuts_the_map_again():
    viewer = sv.view([[1, 1], [0, 0]], np.array([[0.9, 0.3], [0.1, 0.1]]))
    viewer._take_message(None, {"event": "threshold", "value": {"value": 0.2}}, [])
    assert (viewer.pair.counts.tp, list_scores(viewer)[0]) == (2, "1.000")


def test_an_array_that_changes_later_leaves_the_viewer_as_it_was(monkeypatch):
    prediction, sent = PREDICTION.copy(), []
    viewer = sv.view(REFERENCE, prediction)
    prediction[:] = 0
    monkeypatch.setattr(viewer, "send", lambda _, buffers: sent.append(buffers))
    url = json.loads(viewer._cell)["scene"]["masks"]["url"]
    for asked in (url, f"{url}x"):
        viewer._take_message(None, {"id": "1", "url": asked, "piece": 0}, [])
    assert b'"codes"' in zlib.decompress(sent[0][0])
    assert sent[1] == []
    viewer.label = 2
    assert list_scores(viewer)[0] == "1.000"


def count_hits(pair):
    return pair.counts.tp


class OwnDice(sv.Dice):
    name = "own_dice"


@pytest.mark.parametrize(
    ("metrics", "in_app", "reason"),
    [
        (["cldice", count_hits], None, "count_hits has no picture"),
        (["soft_dice"], None, "soft_dice has no picture"),
        (["dice", "iou", "hd", "assd"], None, "3 panels, so leave out assd"),
        ([OwnDice()], True, "no panel for a metric of your own"),
    ],
)
def test_a_metric_that_would_get_no_panel_is_refused(metrics, in_app, reason):
    with pytest.raises(sv.InputError, match=reason):
        sv.view(REFERENCE, PREDICTION, metrics, browser=in_app)
