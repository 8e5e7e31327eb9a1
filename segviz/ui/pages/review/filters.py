"""Narrowing the rows of a cohort."""

from collections.abc import Callable, Iterable, MutableMapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from segviz.results import Results
from segviz.runs.verdicts import VERDICTS
from segviz.stats.review import (
    ROW,
    add_details,
    select_current,
    sort_worst_first,
    tabulate_disputes,
)
from segviz.ui.state.binding import link
from segviz.ui.state.views import ReviewView
from segviz.ui.widgets import text

UNREVIEWED, OUTDATED, DISPUTED = "no verdict of mine yet", "outdated", "reviewers disagree"
_NO_VERDICT: dict[str, Any] = {
    "verdict": "",
    "verdict note": "",
    "verdict outdated": False,
    "reviewer": "",
}


@dataclass(frozen=True)
class Selection:
    """``rows`` have the table's index, and also each row's size, kinds of finding and verdict.

    Means that stand side by side are taken from ``compared``. It has an observer's rows only if
    the filter names the observer, who would otherwise take cases out of the models' means.
    """

    rows: pd.DataFrame
    compared: pd.DataFrame
    metric: str
    findings: pd.DataFrame  # of the whole cohort
    view: ReviewView

    def sort(self, results: Results) -> pd.DataFrame:
        return sort_worst_first(self.rows, self.metric, results.info.get_metric(self.metric))

    def restore_absent(self, rows: pd.DataFrame, results: Results) -> pd.DataFrame:
        """Give the selection of these rows' models, with the absent rows that a summary counts."""
        absent_rows = results.info.averager.absent_rows
        if not absent_rows or self.view.findings or self.view.verdicts:
            return rows
        own = results.table[results.table["model"].isin(rows["model"].unique())]
        return _filter_by_columns(absent_rows.restore(own), results, self.view)


def select_rows(
    results: Results, findings: pd.DataFrame, view: ReviewView, reviewer: str
) -> Selection:
    table = results.with_verdicts()
    table = table.assign(**{name: x for name, x in _NO_VERDICT.items() if name not in table})
    rows = _filter_by_columns(add_details(table, results.counts, findings), results, view)
    if view.findings:
        rows = rows.loc[[not set(view.findings).isdisjoint(own) for own in rows["findings"]]]
    if view.verdicts:
        rows = rows[_match_verdicts(rows, results.verdicts, view.verdicts, reviewer)]
    of_models = rows[rows["model"].isin(results.info.models)]
    compared = rows if view.models or of_models.empty else of_models
    return Selection(rows, compared, _choose_metric(results, view), findings, view)


def _filter_by_columns(rows: pd.DataFrame, results: Results, view: ReviewView) -> pd.DataFrame:
    wanted: dict[str, Iterable[object]] = {"model": view.models, "label": view.labels}
    wanted |= {x: y for x, y in view.where.items() if x in results.info.manifest_columns}
    for column, values in wanted.items():
        rows = rows[rows[column].isin(values)] if values else rows
    return rows


def _match_verdicts(
    rows: pd.DataFrame, verdicts: pd.DataFrame, wanted: list[str], reviewer: str
) -> "pd.Series[bool]":
    """An outdated verdict counts as none, and is found only as outdated."""

    def has_any(found: pd.DataFrame) -> "pd.Series[bool]":
        is_among = pd.MultiIndex.from_frame(rows[ROW]).isin(pd.MultiIndex.from_frame(found[ROW]))
        return pd.Series(is_among, rows.index)

    current = select_current(verdicts)
    matches = has_any(current[current["verdict"].isin(wanted)])
    if UNREVIEWED in wanted:
        matches |= ~has_any(current[current["reviewer"].isin([reviewer, ""])])
    if OUTDATED in wanted:
        matches |= has_any(verdicts[verdicts["outdated"]])
    if DISPUTED in wanted:
        matches |= has_any(tabulate_disputes(verdicts))
    return matches


def _choose_metric(results: Results, view: ReviewView) -> str:
    return (
        view.metric if view.metric in results.info.ranking_columns else results.info.leading_metric
    )


def offer_filters(results: Results, findings: pd.DataFrame, view: ReviewView) -> None:
    def take(holder: MutableMapping[str, Any], field: str, value: object) -> None:
        holder[field], view.page, view.object_page = value, 1, 1

    def choose_several(
        noun: str, options: Iterable[Any], shown: Callable[[Any], str] = str, *, is_own: bool = True
    ) -> None:
        holder, field = (vars(view), f"{noun}s") if is_own else (view.where, noun)
        chosen, name = holder.get(field, []), f"filter-{is_own}-{noun}"
        linked = link(name, chosen, partial(take, holder, field), keyword="default")
        st.multiselect(
            noun if is_own else text.escape_markdown(noun),
            # A filter stays on show even if no row passes it.
            list(dict.fromkeys([*options, *linked["default"], *chosen])),
            format_func=shown,
            placeholder=f"Any {noun}",
            label_visibility="collapsed" if is_own else "visible",
            width=190 if is_own else 300,
            **linked,
        )

    titles = {
        column: f"By {results.info.name_metric(column)}" for column in results.info.ranking_columns
    }
    names = dict(results.table.groupby("label")["name"].max().items())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Metric",
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            width=190,
            **link(
                "metric",
                _choose_metric(results, view),
                partial(take, vars(view), "metric"),
                among=titles,
            ),
        )
        if len(results.info.segmenters) > 1 or view.models:
            choose_several("model", results.info.segmenters)
        choose_several(
            "label",
            map(int, sorted(set(results.table["label"].dropna()))),
            lambda label: f"{label} {names.get(label, '')}",
        )
        choose_several("finding", sorted(set(findings["finding"])))
        choose_several("verdict", [UNREVIEWED, *VERDICTS, OUTDATED, DISPUTED])
        if columns := results.info.manifest_columns:
            count = sum(bool(view.where.get(name)) for name in columns)
            label = f"Manifest ({count})" if count else "Manifest"
            with st.popover(label, icon=":material/filter_list:", key="manifest"):
                for name in columns:
                    choose_several(name, sorted(set(results.table[name])), is_own=False)
