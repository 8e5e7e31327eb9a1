"""The table of all labels."""

from typing import Any

import streamlit as st

from segviz.analysis.results import Results
from segviz.analysis.scoring import Scoring
from segviz.ui import text
from segviz.ui.inspect.workbench import Workbench
from segviz.ui.progress import progress_bar
from segviz.viz.headlines import UNDEFINED


def show_table(bench: Workbench, scoring: Scoring, shown_label: int) -> None:
    st.subheader("All labels", anchor=False)
    with progress_bar() as progress:
        results = bench.inspection.results(scoring, progress)
    table = results.table.drop(columns=["model", "case", "unit"])
    table.insert(0, "shown", table["label"].eq(shown_label).map({True: "●", False: ""}))
    key = f"table-{bench.shelf.token}"

    def select() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            bench.select(int(table["label"].iloc[row]))

    st.dataframe(
        table,
        key=key,
        on_select=select,
        selection_mode="single-cell",
        hide_index=True,
        placeholder=UNDEFINED,
        column_config=_columns(results, scoring, bench.inspection.case.grid.unit),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download as CSV",
            results.to_csv().encode("utf-8-sig"),  # the mark makes Excel read it as UTF-8
            "segviz-scores.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
        if len(table) > 1:
            text.quiet("Click a row to draw that label.", "table")


def _columns(results: Results, scoring: Scoring, unit: str) -> dict[str, Any]:
    config = st.column_config
    columns: dict[str, Any] = {
        "shown": config.TextColumn("", width=28),
        "label": config.NumberColumn("Label", format="%d", width=70),
        "name": config.TextColumn("Name") if results.table["name"].any() else None,
        "status": config.TextColumn("Status"),
        "tau": config.NumberColumn(f"tau ({unit})", format="%.4g") if scoring.tolerances else None,
        "notes": config.TextColumn("Notes", width="large")
        if results.table["notes"].any()
        else None,
    }
    for spec, metric in scoring.metrics.items():
        title = metric.title + spec.removeprefix(metric.name).replace(":", " ")
        columns[spec] = config.NumberColumn(
            f"{title} ({unit})" if metric.is_length else title,
            format="%.3f",
            help=text.escaped(f"{metric.formula}. {metric.pitfall}"),
        )
    return columns
