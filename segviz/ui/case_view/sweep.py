"""What the threshold does to one label's scores."""

import streamlit as st

from segviz.core.probability import format_threshold
from segviz.metrics.soft import AUC, AveragePrecision
from segviz.scoring.thresholds import find_best_threshold
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.panel_metrics import PanelMetrics, follows_tau, supply_tau
from segviz.ui.widgets import text
from segviz.ui.widgets.progress import show_progress
from segviz.ui.widgets.tables import show_chart
from segviz.viz import curves

_LARGE = 1_500_000  # voxels; past this a skeleton at every stop takes many seconds


def show_sweep(bench: Workbench, panel_metrics: PanelMetrics) -> None:
    st.subheader("What the threshold does", anchor=False)
    pair = bench.open_case.pair(bench.shown_label)
    left, middle, right = st.columns([5, 3, 3])
    below = st.container(horizontal=True, vertical_alignment="center")
    wants_all = pair.grid.size <= _LARGE or below.toggle("Also clDice and surface Dice (slow)")
    tau = bench.tolerances.find_tau(pair)
    metrics = [
        supply_tau(metric, tau)
        for metric in panel_metrics.metrics
        if (wants_all or metric.needs_only_counts) and (tau is not None or not follows_tau(metric))
    ]
    ranking, counts = pair.ranked_scores, pair.counts
    if len(ranking.present) and len(ranking.absent):
        with middle:
            show_chart(curves.draw_roc({f"AUC {AUC()(pair)}": ranking}, counts))
        with right:
            show_chart(
                curves.draw_precision_recall(
                    {f"Average precision {AveragePrecision()(pair)}": ranking}, counts
                )
            )
    else:
        middle.info("The reference has only one class, so there is no ROC curve.")
    with left:
        with show_progress() as progress:
            found = bench.open_case.curves(pair.label, metrics, progress)
        best = {
            each.title: find_best_threshold(own, each)
            for each, own in zip(metrics, found.values(), strict=True)
        }
        show_chart(curves.draw_sweep(found, best, pair.threshold))
    with below:
        for title, stop in best.items():
            if stop:
                label = f"Best for {title}: {format_threshold(stop[0])}"
                st.button(label, on_click=_set_threshold, args=[bench, stop[0]])
        text.show_quiet(
            "A threshold that you tune on this case scores better here than it may on new cases.",
            "tuned",
        )


def _set_threshold(bench: Workbench, threshold: float) -> None:
    bench.set_threshold(threshold)
    st.rerun()  # the viewer lies outside this fragment
