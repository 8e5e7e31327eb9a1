import gc
import weakref

import pytest
from streamlit.testing.v1 import AppTest

from segviz.io.options import ReadOptions
from segviz.metrics.tolerance import Tolerances
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state import access
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.tab import Tab
from tests.support import SAMPLES

LABELS = "abdomen/reference.nii.gz", "abdomen/prediction.nii.gz", "abdomen/image.nii.gz"
MAP = "vessels/reference.png", "vessels/probability.png", "vessels/image.jpg"


@pytest.fixture
def without_collector():
    gc.disable()
    yield
    gc.enable()


def fetch_everything(routes):
    """Ask for every payload as the browser would, and for one repair."""
    for name in list(routes._packers):
        routes.take(name, 0)
        if "explanation" in name:
            routes.take(name, 1)


def watch(open_case, label):
    """Weak references to a case and to the large things that hang on it."""
    pair = open_case.pair(label)
    held = [open_case, open_case.case, open_case.image.values, pair, pair.reference, *pair.surfaces]
    return [weakref.ref(each) for each in held]


@pytest.mark.usefixtures("without_collector")
@pytest.mark.parametrize(("files", "is_large"), [(LABELS, True), (MAP, False)])
def test_a_closed_case_is_freed_by_reference_counting(monkeypatch, files, is_large):
    paths = [SAMPLES / name for name in files]
    options = ReadOptions(labels="1,2") if files is LABELS else ReadOptions()
    choices = [CaseChoice(name, name, *paths, options, Tolerances(2)) for name in "abc"]
    launch = access.Launch(choices, ScoreSettings.of(None, 2))
    monkeypatch.setattr(access, "_launch", launch)
    monkeypatch.setattr("segviz.ui.viewer.component._viewer", lambda **_: None)
    monkeypatch.setattr("segviz.ui.case_view.view.has_arrived", lambda _: True)
    if is_large:
        monkeypatch.setattr("segviz.ui.viewer.scene._SLOW_VOXELS", 0)
    app = AppTest.from_string(
        "from segviz.ui.pages.inspect import page; page.show()", default_timeout=90
    )
    app.session_state["tab"] = Tab(is_owner=True)
    app.run()
    watched = []
    for choice in choices:
        app.selectbox[0].set_value(choice.id).run()
        assert not app.exception
        bench = app.session_state["screen"].workbench
        assert bench.has_details
        fetch_everything(bench.routes)
        watched.append(watch(bench.open_case, bench.label))
    is_alive = [{reference() is not None for reference in case} for case in watched]
    assert is_alive == [{False}, {False}, {True}]
