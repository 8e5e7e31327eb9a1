"""The table of all labels."""

import streamlit as st

from segviz.scoring.settings import Scoring
from segviz.ui.state.workbench import Workbench
from segviz.ui.widgets import text
from segviz.ui.widgets.progress import progress_bar
from segviz.ui.widgets.tables import clickable_table, download_table, score_columns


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
    labels = table["label"].tolist()
    clickable_table(
        table,
        ["●" * (label == bench.shown_label) for label in labels],
        lambda position: bench.select(labels[position]),
        f"table-{bench.shelf.token}",
        score_columns(results),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        download_table(results)
        if len(table) > 1:
            text.quiet("Click a row to draw that label.", "table")
