"""The row that Review prepares ahead is the one that it would open, or else is withdrawn."""

import gc
import json
import weakref
import zlib

import numpy as np
import pytest

import segviz as sv
from segviz.runs.store import Store
from segviz.ui.state.cohorts import Cohort
from segviz.ui.viewer import component
from tests.support import boxed, folders, npy

BAR = boxed((12, 24), np.s_[2:10, 2:22])
RAMP = np.arange(288.0).reshape(BAR.shape)
SCENE, CHECK = 0, 1


@pytest.fixture
def open_row(launch, open_page, tmp_path):
    """Case number n has 5 (n + 1) of the bar's 20 columns, so the queue is c0, c1, c2."""
    cases = {f"c{n}": (BAR, boxed(BAR.shape, np.s_[2:10, 2 : 7 + 5 * n])) for n in range(3)}
    (images := tmp_path / "images").mkdir()
    for case in cases:
        npy(images / f"{case}_0000.npy", RAMP)
        npy(images / f"{case}_0001.npy", -RAMP)
    sv.evaluate(*folders(tmp_path, cases), image=images, tau=1, out=tmp_path / "run", jobs=1)
    cohort = Cohort.of_run(Store(tmp_path / "run"))
    launch.cohorts[cohort.id] = cohort
    return lambda case="c0", **query: open_page("review", cohort=cohort.id, case=case, **query)


def fetch(app, url, piece):
    routes = app.session_state["screen"].workbench.routes
    body = zlib.decompress(routes.take(url.rpartition("/")[2], piece).body)
    return json.loads(body[4:])["facts"]


def go_to(app, case):
    tab = app.session_state["tab"]
    tab.cohort_views[tab.cohort].review.case = case
    assert not app.run().exception


@pytest.mark.parametrize("query", [{}, {"channel": "0001"}, {"trial_tau": "4"}])
def test_the_prepared_scene_is_the_one_that_the_step_gives(open_row, components, query):
    app = open_row(**query)
    prepared = fetch(app, components["viewer"]["aheadUrl"], SCENE)["scene"]
    assert prepared["panels"][0]["headline"]["value"] == f"{2 * 10 / (20 + 10):.3f}"
    assert prepared["tau"]["value"] == 1  # a trial ends with its case
    go_to(app, "c1")
    assert components["viewer"] | {"aheadUrl": None} == prepared


@pytest.mark.parametrize("file", ["labels/c1.npy", "unet/c1.npy", "images/c1_0000.npy"])
def test_a_case_whose_file_has_changed_is_read_again(open_row, components, tmp_path, file):
    app = open_row()
    url = components["viewer"]["aheadUrl"]
    prepared = fetch(app, url, SCENE)["scene"]
    assert fetch(app, url, CHECK) == {"isCurrent": True}
    npy(tmp_path / file, ~BAR)
    assert fetch(app, url, CHECK) == {"isCurrent": False}
    go_to(app, "c1")
    assert components["viewer"]["id"] != prepared["id"]


def test_a_case_that_has_changed_since_it_was_scored_is_not_prepared(
    open_row, components, tmp_path
):
    npy(tmp_path / "unet/c1.npy", BAR)
    assert fetch(open_row(), components["viewer"]["aheadUrl"], SCENE) == {"isCurrent": False}


def test_a_broken_channel_costs_the_next_row_only_that_channel(open_row, components, tmp_path):
    (tmp_path / "images/c1_0001.npy").write_text("no array")
    go_to(open_row(channel="0001"), "c1")
    assert components["viewer"]["caseName"] == "c1"


def test_other_panels_withdraw_the_offer(open_row, components):
    app = open_row()
    url = components["viewer"]["aheadUrl"]
    app.session_state["tab"].scoring.panels = ["iou"]
    assert fetch(app, url, CHECK) == {"isCurrent": False}
    app.run()
    prepared = fetch(app, components["viewer"]["aheadUrl"], SCENE)["scene"]
    assert prepared["panels"][0]["headline"]["value"] == "0.500"


def test_another_queue_withdraws_the_offer_and_frees_its_case(open_row, components):
    app = open_row()
    url = components["viewer"]["aheadUrl"]
    fetch(app, url, SCENE)
    case = weakref.ref(app.session_state["screen"].ahead.open())
    (queue,) = app.session_state["tab"].queues.values()
    del queue.places[1]
    gc.disable()
    try:
        app.run()
        assert case() is None
    finally:
        gc.enable()
    assert fetch(app, url, CHECK) == {"isCurrent": False}
    assert fetch(app, components["viewer"]["aheadUrl"], SCENE)["scene"]["caseName"] == "c2"


@pytest.mark.parametrize(("case", "most_voxels"), [("c2", BAR.size), ("c0", BAR.size - 1)])
def test_nothing_is_prepared_after_the_last_row_or_for_a_large_case(
    open_row, components, monkeypatch, case, most_voxels
):
    monkeypatch.setattr("segviz.ui.pages.review.ahead._MOST_VOXELS", most_voxels)
    assert open_row(case).session_state["screen"].ahead is None
    assert components["viewer"]["aheadUrl"] is None


@pytest.mark.parametrize(
    ("state", "taken"),
    [
        ({"viewer": {"label": {"row": "open", "value": 2}}}, [2]),
        ({"viewer": {"label": {"row": "another", "value": 2}}}, []),
        ({}, []),  # as when Streamlit has forgotten the component
    ],
)
def test_only_an_event_of_the_open_row_is_taken(monkeypatch, state, taken):
    scene = component.ViewerScene(**dict.fromkeys(component.ViewerScene.__struct_fields__, "open"))
    monkeypatch.setattr("streamlit.session_state", state)
    monkeypatch.setattr(component, "_viewer", lambda on_label_change, **_: on_label_change())
    labels = []
    component.show_viewer(scene, on_label=labels.append)
    assert labels == taken
