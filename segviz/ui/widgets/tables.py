"""How tables and charts look on every page."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from segviz.formatting.tables import format_cells
from segviz.metrics.registry import METRICS
from segviz.results import Results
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
    columns["tau"] = config.NumberColumn(f"tau ({results.info.unit})", format="%.4g")
    for column, metric in results.info.metrics.items():
        columns[column] = config.NumberColumn(
            results.info.name_metric(column),
            format="%.3f",
            help=text.escape_markdown(f"{metric.formula}. {metric.pitfall}"),
        )
    return columns


def show_figures(
    table: pd.DataFrame, results: Results | None = None, height: Any = "auto", **special: Any
) -> None:
    """A small table of numbers, to read rather than to click."""
    cells = format_cells(table)
    titles = _HEADINGS | {name: kind.title for name, kind in METRICS.items()}
    titles |= (
        {column: results.info.name_metric(column) for column in results.info.metrics}
        if results
        else {}
    )
    titles |= {
        f"{column} {statistic}": f"{title}, {statistic}"
        for column, title in titles.items()
        for statistic in ("median", "finite mean")
    }
    width = 72 if "note" in cells else None  # which leaves room for the notes
    columns = {
        str(name): st.column_config.TextColumn(
            titles.get(str(name)), alignment="right", width=width
        )
        for name in table.select_dtypes("number")
    }
    st.dataframe(cells, hide_index=True, height=height, column_config=columns | special)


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
        for position, column in st.session_state[key]["selection"]["cells"]:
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


def offer_table_download(results: Results, label: str = "Download as CSV") -> None:
    st.download_button(
        label,
        lambda: results.to_csv().encode("utf-8-sig"),  # the mark makes Excel read it as UTF-8
        "segviz-scores.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )


def show_lazy_tabs(name: str, views: Mapping[str, Callable[..., None]], *arguments: Any) -> None:
    """Only the open tab is computed. It is remembered while a case is open in the tabs' place."""
    key, last = f"{name}_tab", st.session_state.get(f"last_{name}_tab")
    if key not in st.session_state:  # a default that changed between runs would swallow a click
        st.session_state[f"first_{name}_tab"] = last
    first = st.session_state[f"first_{name}_tab"]
    tabs = st.tabs(
        list(views), default=first if first in views else None, key=key, on_change="rerun"
    )
    for tab, (title, view) in zip(tabs, views.items(), strict=True):
        if tab.open:
            st.session_state[f"last_{name}_tab"] = title
            with tab:
                view(*arguments)
