import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import segviz as sv
from segviz.io.options import READ_OPTIONS
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state import access
from tests.support import boxed, folders

SQUARE = boxed((20, 20), np.s_[5:15, 5:15])
PAGE = """
import streamlit as st
from segviz.ui.widgets.cohort_form import offer_own_folders

offer_own_folders(lambda cohort: st.session_state.update(adopted=cohort))
"""


@pytest.fixture
def form(monkeypatch):
    launch = access.Launch([], ScoreSettings.of())
    monkeypatch.setattr(access, "_launch", launch)
    app = AppTest.from_string(PAGE, default_timeout=30)
    app.query_params[access.KEY_PARAMETER] = launch.key
    return app.run()


def submit(form, values):
    for field in form.text_input:
        field.set_value(str(values.get(field.label, "")))
    return form.button[0].click().run()


def name_folders(reference, prediction):
    return {"References, a manifest or a saved run": reference, "Predictions": prediction}


def test_the_form_has_a_field_for_every_reading_option(form):
    labels = {field.label for field in [*form.text_input, *form.checkbox, *form.file_uploader]}
    assert {option.name for option in READ_OPTIONS} <= labels


def test_the_options_reach_the_scores(form, tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, 7 * np.roll(SQUARE, 1, 0))})
    submit(form, name_folders(*paths) | {"map": "7=1", "names": "1=node", "spacing": "2"})
    table = form.session_state["adopted"].start().result().table
    assert table[["name", "dice", "hd95"]].to_numpy().tolist() == [["node", 0.9, 2]]


def test_an_error_offers_its_remedy_as_a_button(form, tmp_path):
    folders(tmp_path / "masks", {"liver": (SQUARE,)})
    submit(form, name_folders(tmp_path / "masks", tmp_path / "masks"))
    assert "give the option “structures”" in form.text[0].value
    (remedy,) = (button for button in form.button if button.label == "Structures")
    remedy.click().run()
    table = form.session_state["adopted"].start().result().table
    assert table[["case", "name", "dice"]].to_numpy().tolist() == [["labels", "liver", 1]]


def test_a_typed_name_is_never_read_as_a_path(form, tmp_path):
    (tmp_path / "names.csv").write_text("1,secret")
    paths = folders(tmp_path, {"a": (SQUARE, SQUARE)})
    submit(form, name_folders(*paths) | {"names": tmp_path / "names.csv"})
    assert "names are typed as" in form.text[0].value


def test_the_form_says_which_field_is_missing_or_too_much(form, tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, SQUARE)})
    sv.evaluate(*paths, out=tmp_path / "run")
    for values, complaint in (
        ({}, "folder of references and a folder of predictions"),
        (name_folders(paths[0], ""), "predictions too"),
        (name_folders(tmp_path / "run", "") | {"tau": 2}, "Clear the other fields"),
    ):
        assert complaint in submit(form, values).text[0].value
