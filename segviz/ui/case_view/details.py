"""What stands under the viewer."""

import streamlit as st

from segviz.scoring.confusion import tabulate_confusion
from segviz.scoring.conventions import tabulate_conventions
from segviz.scoring.settings import ScoreSettings
from segviz.ui.case_view.background import show_background_effect
from segviz.ui.case_view.calibration import show_case_calibration
from segviz.ui.case_view.objects import show_objects
from segviz.ui.case_view.sweep import show_sweep
from segviz.ui.case_view.table import show_table
from segviz.ui.state.views import CaseView, RowView
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.widgets import text
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz.charts import draw_confusion_matrix

_CHART_LABELS = 60  # more do not fit on a screen


def show_details(
    bench: Workbench,
    panel_metrics: PanelMetrics,
    settings: ScoreSettings,
    chooser: RowView | CaseView,
    *,
    with_background: bool,
) -> None:
    sweep, background, table = (st.container(gap="xsmall") for _ in range(3))
    if bench.open_case.pair(bench.shown_label).has_threshold:
        with sweep:
            show_sweep(bench, panel_metrics)
            show_case_calibration(bench, settings)
    with table:
        results = show_table(bench, settings)
        if results.info.has_objects:
            show_objects(bench, results, chooser)
        _offer_conventions(bench)
        if len(bench.open_case.case.labels) > 1:
            _offer_confusion(bench)
    if with_background and not results.info.has_instances:  # the background is no object
        with background:
            show_background_effect(bench, settings)


def _offer_conventions(bench: Workbench) -> None:
    fold = st.expander("Why is my number different?", key="conventions", on_change="rerun")
    if fold.open:
        pair = bench.open_case.pair(bench.shown_label)
        with fold, st.spinner("Measuring"):
            show_figures(tabulate_conventions(pair, bench.tolerances.find_tau(pair)))
            text.show_quiet(
                f"These scores are for label {pair.label}, with distances in {pair.grid.unit}. To "
                "get them for a cohort, ask for a metric such as hd95:convention=monai. An empty "
                "cell has the value of the row above it, unless the library lacks that metric.",
                "conventions",
            )


def _offer_confusion(bench: Workbench) -> None:
    fold = st.expander("Which labels are confused with which", key="confusion", on_change="rerun")
    if fold.open:
        case = bench.open_case.case
        with fold, st.spinner("Counting"):
            counts = tabulate_confusion(case, _CHART_LABELS)
            if len(counts) <= len(case.classes) - 1:
                text.show_quiet(
                    f"The chart shows the {_CHART_LABELS} labels with the most wrong voxels.",
                    "confusion",
                )
            names = [case.name(label) or str(label) for label in counts.index]
            show_chart(draw_confusion_matrix(counts, names))
