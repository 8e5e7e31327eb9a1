"""How tables and charts look on every page."""

from typing import Any

import pandas as pd
import streamlit as st

from segviz.analysis.export import readable
from segviz.analysis.results import Results
from segviz.metrics.catalogue import METRICS
from segviz.ui import text

PLOT_CONFIG = {"displaylogo": False, "modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]]}


_HEADINGS = {
    "f1_present": "F1, present",
    "f1_absent": "F1, absent",
    "f1_weighted": "F1, weighted",
    "p_holm": "p (Holm)",
}


def score_columns(results: Results) -> dict[str, Any]:
    config = st.column_config
    plain = ("model", "case", "name", "status", "findings", "verdict", "verdict note", "notes")
    columns: dict[str, Any] = {name: config.TextColumn(name.capitalize()) for name in plain}
    columns["label"] = config.NumberColumn("Label", format="%d", width=60)
    columns["tau"] = config.NumberColumn(f"tau ({results.unit})", format="%.4g")
    for column, metric in results.job.scoring.metrics.items():
        columns[column] = config.NumberColumn(
            results.metric_title(column),
            format="%.3f",
            help=text.escaped(f"{metric.formula}. {metric.pitfall}"),
        )
    return columns


def show_figures(table: pd.DataFrame, results: Results | None = None, **special: Any) -> None:
    """A small table of numbers, to read rather than to click."""
    cells = readable(table)
    titles = _HEADINGS | {name: kind.title for name, kind in METRICS.items()}
    titles |= (
        {column: results.metric_title(column) for column in results.metrics} if results else {}
    )
    columns = {
        str(name): st.column_config.TextColumn(titles.get(str(name)), alignment="right")
        for name in table.select_dtypes("number")
    }
    st.dataframe(cells, hide_index=True, column_config=columns | special)


def show_chart(chart: Any) -> None:
    st.plotly_chart(chart, config=PLOT_CONFIG)


def download_table(results: Results, label: str = "Download as CSV") -> None:
    st.download_button(
        label,
        lambda: results.to_csv().encode("utf-8-sig"),  # the mark makes Excel read it as UTF-8
        "segviz-scores.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )
