"""The slider that cuts a prediction's detections by their score."""

import streamlit as st

from segviz.ui.state.binding import link
from segviz.ui.state.workbench import Workbench


def offer_least_score(bench: Workbench) -> None:
    least = bench.open_case.read_options.parse_least_score()
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.text("Score at least")
        st.slider(
            "threshold of the detections' scores",
            0.0,
            1.0,
            step=0.01,
            label_visibility="collapsed",
            width=260,
            **link("least-score", float(least), bench.set_threshold),
        )
