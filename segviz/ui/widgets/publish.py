"""The downloads that take a cohort to other people."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from segviz import report
from segviz.results import Results

_TEXTS = {
    "LaTeX table": (report.latex, "segviz-table.tex"),
    "Markdown table": (report.markdown, "segviz-table.md"),
    "CSV table": (report.csv, "segviz-table.csv"),
    "Methods": (report.methods, "segviz-methods.txt"),
}


def offer_report(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
) -> None:
    with st.popover("Publish", icon=":material/description:"):
        with_images = st.checkbox(
            "Draw the scans in the report", help="Reports get mailed, and scans are patient data."
        )
        with_notes = st.checkbox(
            "Print the reviewers' notes in the report", True, help="They appear exactly as typed."
        )
        page = partial(
            report.html,
            results,
            group,
            models=models,
            metric=metric,
            with_images=with_images,
            with_notes=with_notes,
        )
        st.download_button(
            "Download the report",
            page,
            "segviz-report.html",
            "text/html",
            type="primary",
            on_click="ignore",
        )
        with st.container(horizontal=True):
            for label, (write, name) in _TEXTS.items():
                text = partial(write, results, group, models=models, metric=metric)
                st.download_button(label, text, name, "text/plain", on_click="ignore")
