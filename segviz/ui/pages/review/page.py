"""The Review page: a cohort's overview, or one of its rows."""

import math

import streamlit as st

from segviz.formatting.numbers import format_count, format_score
from segviz.formatting.text import list_first
from segviz.results import Results
from segviz.stats.summary import FOREGROUND
from segviz.ui.pages.review.overview import show_overview
from segviz.ui.pages.review.triage import show_row
from segviz.ui.state import open_row
from segviz.ui.state.cohorts import Cohort
from segviz.ui.widgets import cohort_picker, text
from segviz.ui.widgets.publish import offer_report
from segviz.ui.widgets.tables import offer_table_download, show_figures


def show() -> None:
    cohort = cohort_picker.get_current_cohort()
    if "case" in st.query_params:
        results = cohort_picker.wait_for(cohort)
        if results and (place := open_row.find_open_place(results)):
            show_row(cohort, results, place)
            return
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        cohort_picker.show_controls(cohort)
    if (results := cohort_picker.wait_for(cohort)) is None:
        return
    with bar:
        cohort_picker.offer_threshold(cohort, results)
        offer_table_download(results)
        offer_report(results)
        _list_problems(results)
    _show_headline(cohort, results)
    show_overview(cohort, results)


def _show_headline(cohort: Cohort, results: Results) -> None:
    lines = []
    for row in results.summary().to_dict("records"):
        if row["labels"] == FOREGROUND:
            means = ", ".join(
                f"{results.info.name_metric(name)} {format_score(row[name])}"
                for name in results.info.metrics
                if not math.isnan(row[name])
                and (
                    results.info.get_metric(name).is_higher_better
                    or not results.info.get_metric(name).is_quality
                )
            )
            counts = (
                f"{row[status]:,} {status}" for status in ("missed", "spurious", "absent", "failed")
            )
            start = f"{row['model']}: {results.info.describe_coverage(row['model'])} cases"
            middle = f"mean {means}" if means else "no mean"
            lines.append(f"{start} · {middle} · {', '.join(counts)}")
    st.text("\n".join([*lines, results.info.averager.describe()]))
    saving = (
        f"Scores and verdicts are saved in {cohort.store.folder}."
        if cohort.store
        else "Nothing is saved here: download the CSV to keep your verdicts."
    )
    text.show_quiet(f"{cohort.description} {saving}".strip(), "saving")
    if cohort.changed:
        with st.container(key="note-changed", horizontal=True, vertical_alignment="center"):
            cases = list_first(sorted({case for _, case in cohort.changed}))
            st.text(
                f"Inputs have changed or gone since these scores were taken: {cases}.",
                width="stretch",
            )
            st.button("Score those again", on_click=cohort_picker.rescore, args=[cohort])
    if not cohort.is_fixed:
        cohort_picker.offer_remedies(cohort, results)


def _list_problems(results: Results) -> None:
    failed = results.table[results.table["status"] == "failed"]
    parts = {"unpaired": results.unpaired, "failed": failed[["model", "case", "notes"]]}
    for name, table in parts.items():
        if len(table):
            with (
                st.popover(f"{len(table):,} {name}", icon=":material/warning:"),
                st.container(width=700),
            ):
                show_figures(table)
    if results.notes:
        with st.popover(format_count(len(results.notes), "note"), icon=":material/info:"):
            st.text("\n\n".join(results.notes[:50]), width=600)
