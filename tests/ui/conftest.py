import json

import pytest
from streamlit.testing.v1 import AppTest

from segviz.scoring.settings import ScoreSettings
from segviz.ui.state import access
from segviz.ui.state.tab import Tab


@pytest.fixture
def launch(monkeypatch):
    started = access.Launch([], ScoreSettings.of())
    monkeypatch.setattr(access, "_launch", started)
    return started


@pytest.fixture
def components(monkeypatch):
    """What each component was last sent, by its key. AppTest runs no JavaScript."""
    sent = {}

    def record(key, data, **_):
        sent[key] = json.loads(data)

    for name in (
        "viewer.component._viewer",
        "widgets.queue_bar._bar",
        "widgets.cohort_rows._gallery",
        "state.browser._greeting",
        "state.browser._address",
    ):
        monkeypatch.setattr(f"segviz.ui.{name}", record)
    monkeypatch.setattr("segviz.ui.case_view.view.has_arrived", lambda _: False)
    return sent


@pytest.fixture
def open_page(launch, components):
    """Show a page to the owner, in a new tab unless one is given."""

    def show(page, tab=None, opens=None, **query):
        script = f"from segviz.ui.widgets import navigation; navigation.run({page!r})"
        app = AppTest.from_string(script, default_timeout=60)
        app.session_state["tab"] = tab or Tab(is_owner=True)
        app.query_params.update(query | ({"tab": opens} if opens else {}))
        assert not app.run().exception
        return app

    return show
