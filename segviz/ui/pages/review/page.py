"""The Review page: a cohort's overview, or one of its rows."""

import math
import time
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from segviz.core.errors import InputError
from segviz.formatting.numbers import format_count, format_score
from segviz.results import Results
from segviz.stats.summary import FOREGROUND, add_up_counts, select_models
from segviz.ui.pages.review import trial
from segviz.ui.pages.review.overview import show_overview
from segviz.ui.pages.review.reviewers import offer_verdicts, track_download
from segviz.ui.pages.review.triage import show_row
from segviz.ui.state import cohort_choice, open_row
from segviz.ui.state.address import Address, Query, read_view, write_view
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import ReviewView
from segviz.ui.widgets import cohort_picker, text
from segviz.ui.widgets.publish import offer_report
from segviz.ui.widgets.tables import offer_table_download, show_figures

_WHERE = "where."


def read_address(query: Query) -> Iterator[str]:
    yield from cohort_choice.read_query(query)
    tab, view = get_tab(), cohort_choice.get_view().review
    before = view.filters
    yield from read_view(query, view)
    view.where = {x.removeprefix(_WHERE): y for x, y in query.items() if x.startswith(_WHERE)}
    if view.filters != before:
        tab.queues.pop(tab.cohort, None)
    yield from trial.read_query(query)


def write_address() -> Address:
    view = cohort_choice.get_view().review
    where = {_WHERE + name: values for name, values in view.where.items() if values}
    step = "" if view.case is None else "row"
    return Address(
        cohort_choice.write_query() | write_view(view) | where | trial.write_query(), step
    )


def show() -> None:
    cohort = cohort_choice.find_cohort()
    view = cohort_choice.get_view().review
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    if cohort is None or view.case is None:
        with bar:
            cohort_picker.show_controls(cohort)
    if cohort is None:
        text.show_gone("cohort", "Cohort")
    elif results := cohort_picker.wait_for(cohort, takes_part=True):
        if view.case is not None:
            _show_open_row(cohort, results, view)
            return
        with bar:
            _offer_actions(cohort, results)
        _show_headline(cohort, results)
        show_overview(cohort, results, view)
    elif view.case is not None:
        with bar:
            cohort_picker.show_controls(cohort)


def _show_open_row(cohort: Cohort, results: Results, view: ReviewView) -> None:
    place = open_row.find_open_place(results, view)
    if place is None and get_screen().is_partial and cohort_picker.wait_for(cohort):
        st.rerun()  # its turn has come
    if place:
        show_row(cohort, results, view, place)
        return
    label = "" if view.label is None else f", label {view.label}"
    model = "" if view.model is None else f" for {view.model}"
    rows = results.table[
        (results.table["case"] == view.case) & (results.table["status"] == "failed")
    ]
    reasons = rows["notes"] if view.model is None else rows["notes"][rows["model"] == view.model]
    gone = f"This cohort has no scores{model} on the case {view.case}{label}."
    text.show_problem(InputError(" ".join([gone, *reasons])), "gone")
    cohort_picker.show_changes(cohort)
    st.button("All cases", icon=":material/arrow_back:", on_click=view.go_to, args=[None])


def _offer_actions(cohort: Cohort, results: Results) -> None:
    is_whole = not get_screen().is_partial
    cohort_picker.offer_threshold(cohort, results)
    offer_verdicts(cohort, results)
    with st.container(key="keeps-verdicts-table", width="content"):
        offer_table_download(
            track_download(cohort, results.to_csv), cohort.title, is_ready=is_whole
        )
    if is_whole:
        view = cohort_choice.get_view().review
        models = [model for model in view.models if model in results.info.segmenters]
        metric = view.metric if view.metric in results.info.ranking_columns else None
        offer_report(results, models=models or None, metric=metric)
    _list_problems(results)


def _list_summaries(results: Results) -> Iterator[tuple[dict[Any, Any], pd.DataFrame]]:
    """Yield each mean with its totals: the models' first, and then the observers' apart."""
    for names in filter(None, [results.info.models, results.info.observers]):
        totals = add_up_counts(select_models(results.table, names), results.info.averager)
        yield from ((row, totals) for row in results.summary(*names).to_dict("records"))


def _show_headline(cohort: Cohort, results: Results) -> None:
    with st.container(key="scoring"):
        if get_screen().is_partial:
            cohort_picker.follow_scoring(cohort, cohort.progress[0], time.monotonic())
    cohort_picker.show_structures(cohort, results)
    lines = []
    for row, totals in _list_summaries(results):
        if row["labels"] == FOREGROUND:
            means = ", ".join(
                f"{results.info.name_metric(name)} {format_score(row[name])}"
                for name in results.info.metrics
                if not math.isnan(row[name])
                and name not in totals
                and (
                    results.info.get_metric(name).is_higher_better
                    or not results.info.get_metric(name).is_quality
                )
            )
            role = " (observer)" if row["model"] in results.info.observers else ""
            start = f"{row['model']}{role}: {results.info.describe_coverage(row['model'])} cases"
            middle = f"mean {means}" if means else "no mean"
            if len(totals.columns) and row["model"] in totals.index:
                middle += " · totals: " + ", ".join(
                    f"{results.info.name_metric(str(name))} {total:,.0f}"
                    for name, total in totals.loc[row["model"]].items()
                )
            statuses = _count_statuses(row, has_objects=results.info.has_objects)
            lines.append(" · ".join(filter(None, [start, middle, statuses])))
    st.text("\n".join([*lines, results.info.averager.describe() + _describe_consensus(results)]))
    if cohort.store:
        saving = f"Scores and verdicts are saved in {cohort.store.folder}."
        if not cohort.is_fixed:
            saving += " That run opens with the settings that were chosen last."
    else:
        saving = "Verdicts last as long as this tab and the server. Download them under Verdicts."
    text.show_quiet(f"{cohort.description} {saving}".strip(), "saving")
    with st.container(key="remarks", gap="xsmall"):
        cohort_picker.show_changes(cohort)
        if not cohort.is_fixed:
            cohort_picker.offer_remedies(results)


def _count_statuses(row: Mapping[Hashable, Any], *, has_objects: bool) -> str:
    """Beside scores of objects, a plain "0 missed" would pass for a count of objects."""
    counts = {status: row[status] for status in ("missed", "spurious", "absent", "failed")}
    if has_objects:
        return ", ".join(
            f"{format_count(count, 'whole mask')} {status}"
            for status, count in counts.items()
            if count
        )
    return ", ".join(f"{count:,} {status}" for status, count in counts.items())


def _describe_consensus(results: Results) -> str:
    if consensus := results.info.consensus:
        return (
            f" The reference is the observers' {consensus.phrase}, without the one who is scored."
        )
    return ""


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
