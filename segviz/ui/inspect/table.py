"""The table of all labels."""

import streamlit as st

from segviz.analysis.scoring import Scoring
from segviz.ui import text
from segviz.ui.inspect.workbench import Workbench
from segviz.ui.progress import progress_bar
from segviz.ui.tables import download_table, score_columns
from segviz.viz.headlines import UNDEFINED


def show_table(bench: Workbench, scoring: Scoring) -> None:
    st.subheader("All labels", anchor=False)
    with progress_bar() as progress:
        results = bench.inspection.results(scoring, progress)
    blank = [
        name
        for name in ("name", "tau", "notes")
        if results.table[name].replace("", None).isna().all()
    ]
    table = results.table.drop(columns=["model", "case", "unit", *blank])
    table.insert(0, "shown", table["label"].eq(bench.shown_label).map({True: "●", False: ""}))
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
        column_config=score_columns(results) | {"shown": st.column_config.TextColumn("", width=28)},
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        download_table(results)
        if len(table) > 1:
            text.quiet("Click a row to draw that label.", "table")
