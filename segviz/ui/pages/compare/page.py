"""The Compare page: two models side by side, or one case of both."""

from collections.abc import Iterator

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.core.errors import InputError
from segviz.results import Results
from segviz.ui.pages.compare import observers, tabs
from segviz.ui.pages.compare.choices import choose_comparison, choose_metric
from segviz.ui.pages.compare.versus import show_versus
from segviz.ui.state import cohort_choice
from segviz.ui.state.address import Address, Query, read_view, write_view
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.views import CompareView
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
    if results.info.observers and not results.info.is_comparable:
        _show_observers_alone(cohort, results, view, bar)
        return
    if not results.info.is_comparable:
        st.info(
            "A comparison needs two models. Give a second under **Open your folders**, or choose "
            "a sample."
        )
        if len(results.info.models) == 1:
            observers.offer_tau(cohort, results)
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


def _show_observers_alone(
    cohort: Cohort, results: Results, view: CompareView, bar: DeltaGenerator
) -> None:
    """With one model or none, there are still the observers to compare."""
    metric = choose_metric(results, view)
    with bar:
        cohort_picker.offer_threshold(cohort, results)
        offer_report(results, metric=metric)
    try:
        observers.show_observers(cohort, results, metric)
    except InputError as error:
        text.show_problem(error, "compare")
