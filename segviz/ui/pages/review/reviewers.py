"""Who is reviewing, taking a review away and bringing it back, and where reviewers disagree."""

from collections.abc import Callable

import streamlit as st

from segviz.formatting.numbers import format_count
from segviz.results import Results
from segviz.runs.verdicts import get_default_reviewer
from segviz.stats.review import ROW, tabulate_disputes
from segviz.ui.pages.review.filters import Selection
from segviz.ui.state.binding import attempt, link, make_key, renew
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.tab import get_tab
from segviz.ui.viewer.caption import make_file_stem
from segviz.ui.widgets import cohort_rows, text
from segviz.ui.widgets.tables import show_figures
from segviz.ui.widgets.uploads import as_file


def get_reviewer() -> str:
    """Only the owner is told the name under which the server runs."""
    tab = get_tab()
    return tab.reviewer or (get_default_reviewer() if tab.is_owner else "guest")


def track_download(cohort: Cohort, write: Callable[[], str]) -> Callable[[], str]:
    """Once its verdicts are in a file, a tab may be closed without a warning."""
    undownloaded = get_tab().undownloaded

    def export() -> str:
        undownloaded.discard(cohort.id)
        return write()

    return export


def offer_verdicts(cohort: Cohort, results: Results) -> None:
    tab, key = get_tab(), make_key("review-file")
    export = track_download(cohort, results.export_review)

    def take_review() -> None:
        if upload := st.session_state.get(key):
            renew("review-file")
            count = results.import_review(as_file(upload))
            tab.reviewed[cohort.id] = cohort, results
            st.toast(f"{format_count(count, 'verdict')} taken from the file.")

    with st.popover("Verdicts", icon=":material/how_to_reg:", key="verdicts"):
        st.text_input(
            "Your name as a reviewer",
            help="Each reviewer has their own verdicts. This browser remembers your name.",
            width=340,
            **link("reviewer", get_reviewer(), lambda name: setattr(tab, "reviewer", name.strip())),
        )
        st.download_button(
            "Download the review",
            lambda: export().encode("utf-8-sig"),
            f"{make_file_stem('review', cohort.title)}.csv",
            "text/csv",
            key="keeps-verdicts-review",
            on_click="ignore",
        )
        st.file_uploader(
            "Open a downloaded review",
            key=key,
            on_change=attempt,
            args=["review-file", take_review],
            width=340,
        )
        with st.container(width=340):
            text.show_refusal("review-file")


def show_reviewers(selection: Selection, results: Results, cohort: Cohort) -> None:
    show_figures(results.reviewer_agreement())
    text.show_quiet(
        "Cohen's kappa is 1 if two reviewers always agree, and 0 if they agree only as often as "
        "they would by chance. It covers the n rows on which both have a current verdict. The "
        "filters do not apply to it.",
        "kappa",
    )
    rows = selection.sort(results).merge(tabulate_disputes(results.verdicts), on=ROW)
    st.subheader(f"Where they disagree ({len(rows):,})", anchor=False)
    if len(rows):
        columns = [selection.metric, "verdicts", "verdict note"]
        cohort_rows.show_row_table(rows, columns, results, "disputed")
