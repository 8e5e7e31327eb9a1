"""The Compare page: two models side by side, or one case of both."""

from collections.abc import Iterator

import streamlit as st

from segviz.core.errors import InputError
from segviz.ui.pages.compare import tabs
from segviz.ui.pages.compare.choices import choose_comparison
from segviz.ui.pages.compare.versus import show_versus
from segviz.ui.state import cohort_choice
from segviz.ui.state.address import Address, Query, read_view, write_view
from segviz.ui.widgets import cohort_picker, text
from segviz.ui.widgets.publish import offer_report
from segviz.ui.widgets.tables import show_lazy_tabs


def read_address(query: Query) -> Iterator[str]:
    yield from cohort_choice.read_query(query)
    yield from read_view(query, cohort_choice.get_view().compare)


def write_address() -> Address:
    view = cohort_choice.get_view().compare
    step = "" if view.case is None else "row"
    return Address(cohort_choice.write_query() | write_view(view), step)


def show() -> None:
    cohort = cohort_choice.find_cohort()
    view = cohort_choice.get_view().compare
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    is_case = view.case is not None
    if cohort is None or not is_case:
        with bar:
            cohort_picker.show_controls(cohort)
    if cohort is None:
        text.show_gone("cohort", "Cohort")
        return
    if (results := cohort_picker.wait_for(cohort)) is None:
        return
    if is_case and not results.info.is_comparable:
        view.go_to(None)
        st.rerun()
    with st.container(key="scoring"):
        cohort_picker.show_changes(cohort)
    if not results.info.is_comparable:
        st.info(
            "A comparison needs two models. Give a second under **Open your folders**, or choose "
            "a sample."
        )
        if len(results.info.models) == 1:
            tabs.offer_tau(cohort, results, results.info.models[0], is_automatic=False)
        return
    choices = choose_comparison(cohort, results, view, is_shown=not is_case)
    try:
        if is_case:
            show_versus(choices, view)
            return
        comparison = choices.comparison
        sentence = comparison.conclude(choices.metric, choices.title)
        with bar:
            cohort_picker.offer_threshold(cohort, results)
            offer_report(results, choices.group, models=choices.models, metric=choices.metric)
        text.show_note(
            f"{comparison.describe_coverage(choices.models)} {sentence}", (), "conclusion", None
        )
        if warning := results.check_group(choices.group):
            text.show_note(warning, (), "group", None)
        show_lazy_tabs(view, tabs.VIEWS, choices)
    except InputError as error:
        text.show_problem(error, "compare")
