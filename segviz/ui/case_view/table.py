"""The table of all labels."""

import streamlit as st

from segviz.api import score_open_case
from segviz.results import Results, add_cohorts_verdicts
from segviz.scoring.settings import ScoreSettings
from segviz.ui.case_view.error_map import offer_error_maps
from segviz.ui.state.workbench import Workbench
from segviz.ui.widgets import text
from segviz.ui.widgets.progress import show_progress
from segviz.ui.widgets.tables import (
    configure_score_columns,
    offer_table_download,
    show_clickable_table,
)


def show_table(bench: Workbench, settings: ScoreSettings) -> Results:
    """Show the table, and give the scores in it."""
    st.subheader("All labels", anchor=False)
    with show_progress() as progress:
        results = score_open_case(bench.open_case, settings, progress)
    blank = [
        name
        for name in ("name", "tau", "notes")
        if results.table[name].replace("", None).isna().all()
    ]
    table = results.table.drop(columns=["model", "case", "unit", *blank])
    labels = table["label"].tolist()

    def select(position: int) -> None:
        bench.select(labels[position])
        st.rerun()  # the viewer lies outside this fragment

    show_clickable_table(
        table,
        ["●" if label == bench.shown_label else "" for label in labels],
        select,
        f"table-{bench.routes.token}",
        configure_score_columns(results),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        cohort = bench.cohort_results

        def export() -> str:
            return (add_cohorts_verdicts(results, cohort) if cohort else results).to_csv()

        offer_table_download(export, " ".join(bench.open_case.inputs.key[::-1]))
        offer_error_maps(bench)
        if len(table) > 1:
            text.show_quiet("Click a row to draw that label.", "table")
    return results
