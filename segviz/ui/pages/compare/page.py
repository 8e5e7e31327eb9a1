"""The Compare page: two models side by side, or one case of both."""

import streamlit as st

from segviz.core.errors import InputError
from segviz.ui.pages.compare import tabs
from segviz.ui.pages.compare.choices import choose_comparison
from segviz.ui.pages.compare.versus import show_versus
from segviz.ui.widgets import cohort_picker, text
from segviz.ui.widgets.publish import offer_report
from segviz.ui.widgets.tables import show_lazy_tabs


def show() -> None:
    cohort = cohort_picker.get_current_cohort()
    bar = st.container(horizontal=True, vertical_alignment="center")
    is_case = "case" in st.query_params
    if not is_case:
        with bar:
            cohort_picker.show_controls(cohort)
    if (results := cohort_picker.wait_for(cohort)) is None:
        return
    if not results.info.is_comparable:
        st.info(
            "A comparison needs two models. Give a second under **Open your folders**, or choose "
            "a sample."
        )
        if len(results.info.models) == 1:
            tabs.offer_tau(cohort, results, results.info.models[0], is_automatic=False)
        return
    choices = choose_comparison(cohort, results, is_shown=not is_case)
    try:
        if is_case:
            show_versus(choices, bar)
            return
        comparison = choices.comparison
        sentence = comparison.conclude(choices.metric, choices.title)
        with bar:
            cohort_picker.offer_threshold(cohort, results)
            offer_report(results, choices.group)
        text.show_note(
            f"{comparison.describe_coverage(choices.models)} {sentence}", (), "conclusion", None
        )
        show_lazy_tabs("compare", tabs.VIEWS, choices)
    except InputError as error:
        text.show_problem(error, "compare")
