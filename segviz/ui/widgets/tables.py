"""How tables and charts look on every page."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from segviz.formatting.tables import format_cells
from segviz.metrics.registry import METRICS
from segviz.results import Results
from segviz.ui.state.binding import link
from segviz.ui.state.views import RowView
from segviz.ui.viewer.caption import make_file_stem
from segviz.ui.viewer.component import get_report
from segviz.ui.widgets import text
from segviz.viz.headlines import UNDEFINED

PLOT_CONFIG = {"displaylogo": False, "modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]]}
_MARKS = " "  # no manifest has such a column
_HEADINGS = {
    "f1_present": "F1, present",
    "f1_absent": "F1, absent",
    "f1_weighted": "F1, weighted",
    "p_holm": "p (Holm)",
}


def configure_score_columns(results: Results) -> dict[str, Any]:
    config = st.column_config
    plain = ("model", "case", "name", "status", "findings", "verdict", "verdict note", "notes")
    columns: dict[str, Any] = {name: config.TextColumn(name.capitalize()) for name in plain}
    columns["label"] = config.NumberColumn("Label", format="%d", width=60)
    if "label" not in results.info.drop_own_numbers(results.table):
        columns["label"] = None  # which hides it
    columns["tau"] = config.NumberColumn(f"tau ({results.info.unit})", format="%.4g")
    for column, metric in results.info.metrics.items():
        columns[column] = config.NumberColumn(
            results.info.name_metric(column),
            format="%.0f" if metric.is_whole else "%.3f",
            help=text.escape_markdown(f"{metric.formula}. {metric.pitfall}"),
        )
    return columns


def show_figures(
    table: pd.DataFrame, results: Results | None = None, height: Any = "auto", **special: Any
) -> None:
    """A small table of numbers, to read rather than to click."""
    cells = format_cells(results.info.drop_own_numbers(table) if results else table)
    titles = _HEADINGS | {name: kind.title for name, kind in METRICS.items()}
    titles |= (
        {column: results.info.name_metric(column) for column in results.info.metrics}
        if results
        else {}
    )
    titles |= {
        f"{column} {statistic}": f"{title}, {statistic}"
        for column, title in titles.items()
        for statistic in ("median", "finite mean", "n")
    }
    width = 72 if "note" in cells else None  # which leaves room for the notes
    columns = {
        str(name): st.column_config.TextColumn(
            titles.get(str(name)), alignment="right", width=width
        )
        for name in table.select_dtypes("number")
    }
    st.dataframe(cells, hide_index=True, height=height, column_config=columns | special)


def list_selected(key: str, kind: str) -> list[Any]:
    """List the selected ``points`` of a chart, or ``cells`` of a table."""
    selection = get_report(key, "selection")
    return list(selection[kind]) if selection else []


def show_clickable_table(
    table: pd.DataFrame,
    marks: Sequence[str],
    on_row: Callable[[int], None],
    key: str,
    columns: Mapping[str, Any],
    height: Any = "auto",
) -> None:
    """The focus enters a table by selecting a cell, so the column of ``marks`` opens nothing."""

    def select() -> None:
        for position, column in list_selected(key, "cells"):
            if column != _MARKS:
                on_row(position)

    marked = table.copy()
    marked.insert(0, _MARKS, list(marks))
    st.dataframe(
        marked,
        key=key,
        on_select=select,
        selection_mode="single-cell",
        hide_index=True,
        placeholder=UNDEFINED,
        height=height,
        column_config={**columns, _MARKS: st.column_config.TextColumn("", width=28, pinned=True)},
    )


def show_chart(chart: Any) -> None:
    st.plotly_chart(chart, config=PLOT_CONFIG)


def offer_table_download(
    write: Callable[[], str], name: str, *, is_ready: bool = True, label: str = "Download as CSV"
) -> None:
    st.download_button(
        label,
        lambda: write().encode("utf-8-sig"),  # the mark makes Excel read it as UTF-8
        f"{make_file_stem(name)}.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",  # a rerun would withdraw the file that is being asked for
        disabled=not is_ready,
    )


def show_lazy_tabs(
    view: RowView, views: Mapping[str, Callable[..., None]], *arguments: Any
) -> None:
    """Only the open tab is computed."""
    title = view.tab if view.tab in views else next(iter(views))
    linked = link(
        f"{type(view).__name__}-tab", title, partial(setattr, view, "tab"), keyword="default"
    )
    with st.tabs(list(views), **linked)[list(views).index(title)]:
        views[title](*arguments)
