"""The calibration of the map on show."""

import streamlit as st

from segviz.core.pair import NO_PROBABILITIES
from segviz.scoring.calibration import find_near, summarise_calibration
from segviz.scoring.settings import ScoreSettings
from segviz.stats.calibration import CalibrationRow, tabulate_calibration, tabulate_reliability
from segviz.ui.state.workbench import Workbench
from segviz.ui.widgets import text
from segviz.ui.widgets.calibration import HEADING, show_calibration


def show_case_calibration(bench: Workbench, settings: ScoreSettings) -> None:
    pair = bench.open_case.pair(bench.shown_label)
    if not pair.has_probabilities:
        text.show_quiet(f"There is no reliability chart: {NO_PROBABILITIES}.", "calibration")
        return
    st.subheader(HEADING, anchor=False)
    summary = summarise_calibration(pair, find_near(settings))
    rows = [CalibrationRow("", pair.label, pair.name, pair.grid.unit, summary)]
    show_calibration(tabulate_calibration(rows).drop(columns="model"), tabulate_reliability(rows))
