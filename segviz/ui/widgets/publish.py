"""The downloads that take a cohort to other people."""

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


def offer_report(results: Results, group: str | None = None) -> None:
    with st.popover("Publish", icon=":material/description:"):
        with_images = st.checkbox(
            "Draw the scans in the report", help="Reports get mailed, and scans are patient data."
        )
        page = partial(report.html, results, group, with_images=with_images)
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
                st.download_button(
                    label, partial(write, results, group), name, "text/plain", on_click="ignore"
                )
