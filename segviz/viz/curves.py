"""Scores against the threshold, ROC and precision-recall curves."""

import html
import math
from collections.abc import Mapping
from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from segviz.core.arrays import Array
from segviz.core.pair import Counts
from segviz.core.probability import format_threshold
from segviz.core.roc import RankedScores
from segviz.viz.charts import create_chart
from segviz.viz.palette import MODEL_COLOURS

_HEIGHT = 320
_NOW = {"dash": "dot", "color": "grey", "width": 1.5}
_SHARES = {"range": [-0.02, 1.03]}


def draw_sweep(
    curves: Mapping[str, Mapping[float, float]],
    best: Mapping[str, tuple[float, float] | None],
    current: float,
) -> go.Figure:
    chart = create_chart("Threshold", "Score", _HEIGHT)
    for (name, curve), colour in zip(curves.items(), cycle(MODEL_COLOURS)):
        stops = {stop: value for stop, value in curve.items() if not math.isnan(value)}
        peak = best[name]
        chart.add_scatter(
            x=list(stops),
            y=list(stops.values()),
            name=html.escape(name) + (f" ◆ {peak[1]:.3f}" if peak else ""),
            mode="lines+markers" if len(stops) < 30 else "lines",
            line={"color": colour},
            marker={"size": 4},
            hovertext=[
                f"{value:.3f} above {format_threshold(stop)}" for stop, value in stops.items()
            ],
            hoverinfo="text",
        )
        if peak:
            _mark(
                chart,
                *peak,
                f"best: {peak[1]:.4f} above {format_threshold(peak[0])}",
                colour,
                "diamond",
            )
    chart.add_vline(current, line=_NOW)
    return chart.update_xaxes(range=[0, 1]).update_layout(showlegend=True)


def draw_lines(
    x: str,
    y: str,
    named: Mapping[str, Mapping[float, float]],
    at: float | None = None,
    height: int = 230,
) -> go.Figure:
    chart = create_chart(x, y, height)
    for (name, line), colour in zip(named.items(), cycle(MODEL_COLOURS)):
        chart.add_scatter(
            x=list(line),
            y=list(line.values()),
            name=html.escape(name),
            mode="lines",
            line={"color": colour},
        )
    if at is not None:
        chart.add_vline(at, line=_NOW)
    return chart.update_layout(showlegend=True, hovermode="x").update_yaxes(hoverformat=".3f")


def draw_roc(rankings: Mapping[str, RankedScores], now: Counts | None = None) -> go.Figure:
    """``now`` marks the current threshold."""
    lines = {}
    for name, ranking in rankings.items():
        found, false = ranking.trace_curve()
        lines[name] = (
            np.r_[0, false / len(ranking.absent), 1],
            np.r_[0, found / len(ranking.present), 1],
        )
    chart = _draw_shares("False positive rate", "Recall", lines, "linear")
    chart.add_shape(
        type="line", x0=0, y0=0, x1=1, y1=1, line={"dash": "dot", "color": "grey", "width": 1}
    )
    if now:
        _mark(chart, now.fp / (now.fp + now.tn), now.tp / (now.tp + now.fn), "this threshold")
    return chart


def draw_precision_recall(
    rankings: Mapping[str, RankedScores], now: Counts | None = None
) -> go.Figure:
    lines = {}
    for name, ranking in rankings.items():
        found, false = ranking.trace_curve()
        precision = found / (found + false)
        lines[name] = np.r_[0, found / len(ranking.present)], np.r_[precision[0], precision]
    chart = _draw_shares("Recall", "Precision", lines, "vh")
    if now and now.tp + now.fp:
        _mark(chart, now.tp / (now.tp + now.fn), now.tp / (now.tp + now.fp), "this threshold")
    return chart


def _draw_shares(x: str, y: str, lines: Mapping[str, tuple[Array, Array]], shape: str) -> go.Figure:
    chart = create_chart(x, y, _HEIGHT)
    for (name, (across, up)), colour in zip(lines.items(), cycle(MODEL_COLOURS)):
        chart.add_scatter(
            x=across,
            y=up,
            name=html.escape(name),
            mode="lines",
            line={"color": colour, "shape": shape},
            hovertemplate="%{x:.3f}, %{y:.3f}<extra></extra>",
        )
    return chart.update_xaxes(_SHARES).update_yaxes(_SHARES).update_layout(showlegend=True)


def _mark(
    chart: go.Figure, x: float, y: float, text: str, colour: str = "grey", symbol: str = "circle"
) -> None:
    marker = {"color": colour, "symbol": symbol, "size": 12, "line": {"color": "white", "width": 1}}
    chart.add_scatter(
        x=[x],
        y=[y],
        mode="markers",
        marker=marker,
        hovertext=text,
        hoverinfo="text",
        showlegend=False,
    )
