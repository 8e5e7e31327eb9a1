import pytest

from segviz.ui.pages.learn.page import read_address
from segviz.ui.state.tab import Tab
from segviz.ui.widgets import navigation
from tests.ui.support import find, press


@pytest.mark.parametrize(
    ("lesson", "gap", "guess"),
    [("severed", "20", "Thin"), ("severed", "8", ""), ("tiles", "20", "")],
)
def test_a_guess_outlasts_only_a_return_to_its_own_question(monkeypatch, lesson, gap, guess):
    tab = Tab()
    monkeypatch.setattr("segviz.ui.pages.learn.page.get_tab", lambda: tab)
    view = tab.learn
    view.view, view.lesson, view.settings, view.guess = (
        "sketchpad",
        "severed",
        {"gap": "20"},
        "Thin",
    )
    assert not list(read_address({"lesson": [lesson], "gap": [gap], "guess": ["Severed"]}))
    assert (view.view, view.guess) == ("lessons", guess)


def test_the_lesson_on_the_background_opens_the_background_in_inspect(open_page, monkeypatch):
    monkeypatch.setattr(navigation, "switch_to", lambda _: None)
    app = press(open_page("learn", lesson="background"), "Open in Inspect")
    tab = app.session_state["tab"]
    inspect = open_page("inspect", tab)
    assert find(inspect.toggle, "Draw the background class").value
