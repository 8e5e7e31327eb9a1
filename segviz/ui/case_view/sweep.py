"""What the threshold does to one label's scores."""

from dataclasses import replace

import streamlit as st

from segviz.core.probability import threshold_text
from segviz.metrics.base import Metric
from segviz.metrics.soft import AUC, AveragePrecision
from segviz.scoring.thresholds import best_stop
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.panel_metrics import Lenses
from segviz.ui.widgets import text
from segviz.ui.widgets.progress import progress_bar
from segviz.ui.widgets.tables import show_chart
from segviz.viz import curves

_LARGE = 1_500_000  # voxels; past this a skeleton at every stop takes many seconds


def show_sweep(bench: Workbench, lenses: Lenses) -> None:
    st.subheader("What the threshold does", anchor=False)
    pair = bench.inspection.pair(bench.shown_label)
    metrics: list[Metric] = [lenses.dice]
    left, middle, right = st.columns([5, 3, 3])
    below = st.container(horizontal=True, vertical_alignment="center")
    if pair.grid.size <= _LARGE or below.toggle("Also clDice and surface Dice (slow)"):
        tau = bench.tolerances.for_pair(pair)
        metrics += [lenses.cldice, *[replace(lenses.surface_dice, tau=tau)] * (tau is not None)]
    ranking, counts = pair.ranking, pair.counts
    if len(ranking.present) and len(ranking.absent):
        with middle:
            show_chart(curves.roc({f"AUC {AUC()(pair)}": ranking}, counts))
        with right:
            show_chart(
                curves.precision_recall(
                    {f"Average precision {AveragePrecision()(pair)}": ranking}, counts
                )
            )
    else:
        middle.info("The reference has only one class, so there is no ROC curve.")
    with left:
        with progress_bar() as progress:
            found = bench.inspection.curves(pair.label, metrics, progress)
        best = {
            each.title: best_stop(own, each)
            for each, own in zip(metrics, found.values(), strict=True)
        }
        show_chart(curves.against_threshold(found, best, pair.threshold))
    with below:
        for title, stop in best.items():
            if stop:
                label = f"Best for {title}: {threshold_text(stop[0])}"
                st.button(label, on_click=bench.set_threshold, args=[stop[0]])
        text.quiet("A threshold tuned on this case flatters it.", "tuned")
