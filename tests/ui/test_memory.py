import gc
import weakref

from streamlit.testing.v1 import AppTest

from segviz.io.options import ReadOptions
from segviz.metrics.tolerance import Tolerances
from segviz.scoring.settings import ScoreSettings
from segviz.ui.resources import find_bundled
from segviz.ui.state import access
from segviz.ui.state.cases import CaseChoice


def test_a_closed_case_is_let_go(monkeypatch):
    masks = [
        find_bundled("sample_data/abdomen") / f"{role}.nii.gz"
        for role in ("reference", "prediction")
    ]
    choices = [CaseChoice(name, name, *masks, None, ReadOptions(), Tolerances(2)) for name in "abc"]
    launch = access.Launch(choices, ScoreSettings.of(None, 2))
    monkeypatch.setattr(access, "_launch", launch)
    monkeypatch.setattr("segviz.ui.case_view.view._PATIENCE", 0)
    monkeypatch.setattr("segviz.ui.viewer.component._component", lambda **_: None)
    app = AppTest.from_string(
        "from segviz.ui.pages.inspect import page; page.show()", default_timeout=90
    )
    app.query_params[access.KEY_PARAMETER] = launch.key
    app.run()
    cases = []
    for choice in choices:
        app.selectbox[0].set_value(choice.id).run()
        assert not app.exception
        cases.append(weakref.ref(app.session_state["workbench"].open_case.case))
    gc.collect()
    assert [case() is not None for case in cases] == [False, False, True]
