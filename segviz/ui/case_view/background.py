"""The mean of each metric without and with the background class."""

import math
from dataclasses import replace

import streamlit as st

from segviz.api import score_open_case
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.numbers import format_count, format_signed
from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.overlap import Dice
from segviz.metrics.topology import ClDice
from segviz.scoring.settings import ScoreSettings
from segviz.stats.background import compute_background_effect
from segviz.ui.state.workbench import Workbench
from segviz.ui.widgets import text
from segviz.ui.widgets.progress import show_progress
from segviz.viz.headlines import UNDEFINED

_LARGE = 6_000_000  # voxels; past this the background's skeleton takes seconds
_KINDS = (Dice, ClDice, SurfaceDice)


def show_background_effect(bench: Workbench, settings: ScoreSettings) -> None:
    st.subheader("What including the background does", anchor=False)
    if not bench.open_case.pair(BACKGROUND).is_background:
        text.show_quiet("These masks have no background, as 0 is a class.", "none")
        return
    grid = bench.open_case.case.grid
    is_large = grid.size > _LARGE
    if is_large and not (bench.wants_background or settings.include_background):
        text.show_quiet(
            f"The background spans most of {grid.size:,} {grid.element}s, so it takes a while.",
            "large",
        )
        st.button(
            "Compute the background's scores",
            on_click=setattr,
            args=[bench, "wants_background", True],
        )
        return
    # Where several columns hold one metric, the first is the one that its panel shows.
    spec_by_name: dict[str, str] = {}
    for column_name, metric in settings.metrics.items():
        spec_by_name.setdefault(metric.name, column_name)
    columns = {kind: spec_by_name.get(kind.name) for kind in _KINDS}
    metrics = {spec: settings.metrics[spec] for spec in columns.values() if spec}
    with (
        st.spinner("Scoring the background", show_time=True),
        show_progress(at_once=is_large) as progress,
    ):
        results = score_open_case(
            bench.open_case, replace(settings, metrics=metrics, include_background=True), progress
        )
    for (kind, spec), column in zip(
        columns.items(), st.columns(len(columns), border=True), strict=True
    ):
        with column:
            st.markdown(f"**Mean {kind.title}**")
            if spec is None:
                text.show_quiet("Choose a tau in the third panel first.", kind.name)
                continue
            effect = compute_background_effect(results.table, results.summary(), spec)
            is_known = not math.isnan(effect.own)
            with st.container(horizontal=True):
                st.metric(
                    f"Without ({format_count(effect.labels, 'label')})",
                    _format_mean(effect.without),
                )
                st.metric(
                    "With background",
                    _format_mean(effect.included) if is_known else UNDEFINED,
                    None
                    if math.isnan(effect.own + effect.change)
                    else format_signed(effect.change),
                    delta_color="off",
                    delta_arrow="off",
                )
                st.metric("Background alone", _format_mean(effect.own))
            if not is_known:
                reason = settings.score(metrics[spec], bench.open_case.pair(0)).reason
                text.show_quiet(f"The background has no score: {reason}.", kind.name)
            if effect.left_out:
                text.show_quiet(
                    f"{format_count(effect.left_out, 'label')} without this score: see the table.",
                    f"{kind.name}-out",
                )


def _format_mean(value: float) -> str:
    return UNDEFINED if math.isnan(value) else f"{value:.3f}"
