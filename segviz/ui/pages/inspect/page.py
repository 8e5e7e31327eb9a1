"""The Inspect page, from top to bottom."""

import streamlit as st

from segviz.core.errors import InputError
from segviz.ui.case_view.settings import choose_settings, edit_tolerances
from segviz.ui.case_view.view import show_case
from segviz.ui.pages.inspect import picker
from segviz.ui.pages.inspect.read_options import offer_read_options, show_overruled
from segviz.ui.state.workbench import Workbench, open_workbench
from segviz.ui.widgets.option_fields import OptionFields
from segviz.ui.widgets.question import show_error


def show() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        choice = picker.choose_case()
        label_slot = st.container(width="content")
        picker.offer_own_files()
        fields = OptionFields(choice.id, choice.read_options)
        offer_read_options(fields)
        settings, tolerances_slot = choose_settings()
        switch_slot = st.container(width="content")
    remarks = st.container(gap="xsmall")
    with remarks:
        show_overruled(fields)
        try:
            bench = open_workbench(choice, fields.read())
        except InputError as error:
            show_error(
                error,
                "open",
                fields.apply,
                lambda answer: choice.open(fields.read().with_remedy(answer)),
            )
            return
    with tolerances_slot:
        edit_tolerances(bench)
    with label_slot:
        _choose_label(bench)
    bench.wants_background |= switch_slot.toggle(
        "Draw the background class", key="draws_background"
    )
    show_case(bench, settings, choice.description, remarks, remedy=fields.apply)


def _choose_label(bench: Workbench) -> None:
    case, key = bench.open_case.case, f"label-{bench.routes.token}"
    if len(case.labels) < 2:
        return
    titles = {
        each: f"Label {each}: {case.name(each)}" if case.name(each) else f"Label {each}"
        for each in case.labels
    }
    st.session_state[key] = bench.shown_label if bench.shown_label in case.labels else bench.label
    st.selectbox(
        "Label",
        case.labels,
        format_func=titles.__getitem__,  # Streamlit keeps it for good, so it must not hold the case
        key=key,
        on_change=lambda: bench.select(st.session_state[key]),
        label_visibility="collapsed",
        width=260,
    )
