"""What stands under the viewer."""

import streamlit as st

from segviz.scoring.confusion import confusion_table
from segviz.scoring.conventions import convention_table
from segviz.scoring.settings import Scoring
from segviz.ui.case_view.background import show_background_effect
from segviz.ui.case_view.sweep import show_sweep
from segviz.ui.case_view.table import show_table
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.panel_metrics import Lenses
from segviz.ui.widgets import text
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz.charts import confusion_map

_MOST_CONFUSED = 300


def show_details(
    bench: Workbench, lenses: Lenses, scoring: Scoring, *, with_background: bool
) -> None:
    sweep, background, table = (st.container(gap="xsmall") for _ in range(3))
    if bench.inspection.pair(bench.shown_label).has_threshold:
        with sweep:
            show_sweep(bench, lenses)
    with table:
        show_table(bench, scoring)
        _offer_conventions(bench)
        if 1 < len(bench.inspection.case.labels) <= _MOST_CONFUSED:
            _offer_confusion(bench)
    if with_background:
        with background:
            show_background_effect(bench, scoring)


def _offer_conventions(bench: Workbench) -> None:
    fold = st.expander("Why is my number different?", key="conventions", on_change="rerun")
    if fold.open:
        pair = bench.inspection.pair(bench.shown_label)
        with fold, st.spinner("Measuring"):
            show_figures(convention_table(pair, bench.tolerances.for_pair(pair)))
            text.quiet(
                f"Label {pair.label}; distances in {pair.grid.unit}. To get these for a cohort, "
                "ask for a spec such as hd95:convention=monai.",
                "conventions",
            )


def _offer_confusion(bench: Workbench) -> None:
    fold = st.expander("Which labels are confused with which", key="confusion", on_change="rerun")
    if fold.open:
        case = bench.inspection.case
        with fold, st.spinner("Counting"):
            counts = confusion_table(case)
            names = [case.name(label) or str(label) for label in counts.index]
            show_chart(confusion_map(counts, names))
