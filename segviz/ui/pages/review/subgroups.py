"""The tab of a cohort's subgroups: those that stand out, and the scores by one trait."""

from functools import partial

import pandas as pd
import streamlit as st

from segviz.core.errors import InputError
from segviz.formatting.tables import to_csv
from segviz.results import Results
from segviz.stats.standouts import conclude_scan, describe_standouts
from segviz.ui.pages.review.filters import Selection
from segviz.ui.state.binding import link
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.views import ReviewView
from segviz.ui.widgets import cohort_rows, text
from segviz.ui.widgets.subgroups import assign_subgroups, choose_by
from segviz.ui.widgets.tables import offer_table_download, show_chart, show_figures
from segviz.viz.subgroup_charts import draw_subgroup_scores

_MOST_STANDOUTS = 8


def show_subgroups(selection: Selection, results: Results, cohort: Cohort) -> None:
    view, findings = selection.view, st.container()
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    place = controls.container(horizontal=True, width="content")
    with controls:
        group = _choose_group(results, view)
    try:
        if warning := results.check_group(group):
            text.show_note(warning, (), "group", None)
        with findings:
            leading = _show_standouts(selection, results, cohort, group)
        with place:
            by = choose_by(results, view, leading[0] if leading else None)
        if by is None or (subgroups := assign_subgroups(results, by)) is None:
            return
        scores = results.subgroups(by, selection.metric, group=group, rows=selection.compared)
    except InputError as error:
        text.show_problem(error, "subgroups")
        return
    if scores.empty:
        st.info("These models share no scored case.")
        return
    with controls:
        offer_table_download(
            lambda: to_csv(scores.assign(by=by, metric=selection.metric)),
            f"{cohort.title} by {by}",
            label="Download the subgroups",
        )
    _show_scores(scores, list(subgroups.cat.categories), selection.metric, results, group)
    _show_members(selection, subgroups, results, cohort, leading[1] if leading else "")


def _choose_group(results: Results, view: ReviewView) -> str:
    options = ["case", *results.info.manifest_columns]
    group = view.group if view.group in options else results.patient_column or "case"
    linked = link("review-group", group, partial(setattr, view, "group"), among=options)
    st.selectbox("Counted once per", width=200, **linked)
    return group


def _show_standouts(
    selection: Selection, results: Results, cohort: Cohort, group: str
) -> tuple[str, str] | None:
    """Give the trait and the subgroup that stand out most."""
    view, metric = selection.view, results.info.get_metric(selection.metric)
    if not (metric.is_quality and metric.has_direction):
        return None

    def choose(by: str, subgroup: str) -> None:
        view.by, view.subgroup, view.page = by, subgroup, 1

    with st.spinner("Testing the subgroups"):
        scan = cohort.remember(
            ("standouts", selection.metric, group, hash(tuple(selection.compared.index))),
            lambda: results.scan_subgroups(selection.metric, group=group, rows=selection.compared),
        )
    title, found = results.info.name_metric(selection.metric), scan[scan["stands_out"]]
    st.text(conclude_scan(scan, title, group))
    places = list(zip(found["by"], found["subgroup"], strict=True))
    for index, line in enumerate(describe_standouts(scan, title)[:_MOST_STANDOUTS]):
        with st.container(
            key=f"note-standout-{index}", horizontal=True, vertical_alignment="center"
        ):
            st.text(line, width="stretch")
            st.button("Show", key=f"standout-{index}", on_click=choose, args=places[index])
    if len(found) > _MOST_STANDOUTS:
        with st.expander(f"All {len(found):,} that stand out"):
            show_figures(found.drop(columns="stands_out"))
    return places[0] if places else None


def _show_scores(
    scores: pd.DataFrame, order: list[str], metric: str, results: Results, group: str
) -> None:
    statistic, title = scores["statistic"].iloc[0], results.info.name_metric(metric)
    left, right = st.columns([5, 6])
    with left:
        heading = f"{statistic.capitalize()} {title}"
        show_chart(draw_subgroup_scores(scores, order, heading, results.info.models))
    with right:
        show_figures(scores.drop(columns="statistic").rename(columns={"score": statistic}))
        reason = " A miss makes the mean infinite, so these are medians."
        text.show_quiet(
            f"A bar is a 95% interval from resampling each {group}, so a subgroup of one {group} "
            "has none. The number of cases is in parentheses, and n counts rows."
            + (reason if statistic == "median" else ""),
            "subgroups",
        )


def _show_members(
    selection: Selection, subgroups: pd.Series, results: Results, cohort: Cohort, suggested: str
) -> None:
    view, rows = selection.view, selection.sort(results)
    own = subgroups[rows.index]
    names = list(own.cat.remove_unused_categories().cat.categories)
    chosen = next(x for x in (view.subgroup, suggested, own.iloc[0]) if x in names)
    linked = link("subgroup", chosen, partial(setattr, view, "subgroup"), among=names)
    st.selectbox("The worst rows of", width=300, **linked)
    rows, place = rows[own == chosen], st.container()
    shown = cohort_rows.choose_page(rows, view, "page", "Click one to open it.")
    with place:
        cohort_rows.show_gallery(shown, rows, selection.metric, results, cohort)
