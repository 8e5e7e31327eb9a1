"""The reliability chart with its figures, for one case or for a cohort."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from segviz.stats.calibration import CALIBRATION_CAVEAT
from segviz.ui.widgets import text
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz.reliability import draw_reliability

HEADING = "Do the probabilities mean what they say?"


def show_calibration(figures: pd.DataFrame, bins: pd.DataFrame, models: Sequence[str] = ()) -> None:
    left, right = st.columns([5, 6])
    with left:
        show_chart(draw_reliability(bins, models))
    with right:
        show_figures(figures if figures["name"].any() else figures.drop(columns="name"))
        text.show_quiet(
            "A calibrated map follows the diagonal. Below it, the map promises more than the "
            f"reference holds. {CALIBRATION_CAVEAT}",
            "calibration",
        )
