"""Scores against the threshold, ROC and precision-recall curves.

Only a model's curve has a colour, which ``colours`` gives by the curve's name. Curves of one colour
differ in their dashes.
"""

import html
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from segviz.core.arrays import Array
from segviz.core.pair import Counts
from segviz.core.probability import format_threshold
from segviz.core.roc import RankedScores
from segviz.viz.charts import create_chart
from segviz.viz.palette import INK

_HEIGHT = 320
_GUIDE = {"color": INK, "width": 0.75}
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_LEGEND = {"itemwidth": 45}  # wide enough to show the dashes
_SHARES = {"range": [-0.02, 1.03]}


def draw_sweep(
    curves: Mapping[str, Mapping[float, float]],
    best: Mapping[str, tuple[float, float] | None],
    current: float | Mapping[str, float],
    colours: Mapping[str, str] | None = None,
) -> go.Figure:
    """``current`` is the threshold in use, which may differ from curve to curve."""
    chart = create_chart("Threshold", "Score", _HEIGHT)
    strokes = _choose_strokes(curves, colours)
    for name, curve in curves.items():
        stops = {stop: value for stop, value in curve.items() if not math.isnan(value)}
        peak = best[name]
        chart.add_scatter(
            x=list(stops),
            y=list(stops.values()),
            name=html.escape(name) + (f" ◆ {peak[1]:.3f}" if peak else ""),
            mode="lines+markers" if len(stops) < 30 else "lines",
            line=strokes[name],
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
                strokes[name]["color"],
                "diamond",
            )
    used = current if isinstance(current, Mapping) else dict.fromkeys(curves, current)
    for threshold in set(used.values()):
        owners = {strokes[name]["color"] for name in used if used[name] == threshold}
        chart.add_vline(
            threshold, line=_GUIDE | {"color": owners.pop() if len(owners) == 1 else INK}
        )
    return chart.update_xaxes(range=[0, 1]).update_layout(showlegend=True, legend=_LEGEND)


def draw_lines(
    x: str,
    y: str,
    named: Mapping[str, Mapping[float, float]],
    at: float | None = None,
    height: int = 230,
) -> go.Figure:
    chart = create_chart(x, y, height)
    strokes = _choose_strokes(named, None)
    for name, line in named.items():
        chart.add_scatter(
            x=list(line),
            y=list(line.values()),
            name=html.escape(name),
            mode="lines",
            line=strokes[name],
        )
    if at is not None:
        chart.add_vline(at, line=_GUIDE)
    return chart.update_layout(showlegend=True, legend=_LEGEND, hovermode="x").update_yaxes(
        hoverformat=".3f"
    )


def draw_roc(
    rankings: Mapping[str, RankedScores],
    now: Counts | None = None,
    colours: Mapping[str, str] | None = None,
) -> go.Figure:
    """``now`` marks the current threshold."""
    lines = {}
    for name, ranking in rankings.items():
        found, false = ranking.trace_curve()
        lines[name] = (
            np.r_[0, false / len(ranking.absent), 1],
            np.r_[0, found / len(ranking.present), 1],
        )
    chart = _draw_shares("False positive rate", "Recall", lines, "linear", colours)
    chart.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=_GUIDE)
    if now:
        _mark(chart, now.fp / (now.fp + now.tn), now.tp / (now.tp + now.fn), "this threshold")
    return chart


def draw_precision_recall(
    rankings: Mapping[str, RankedScores],
    now: Counts | None = None,
    colours: Mapping[str, str] | None = None,
) -> go.Figure:
    lines = {}
    for name, ranking in rankings.items():
        found, false = ranking.trace_curve()
        precision = found / (found + false)
        lines[name] = np.r_[0, found / len(ranking.present)], np.r_[precision[0], precision]
    chart = _draw_shares("Recall", "Precision", lines, "vh", colours)
    if now and now.tp + now.fp:
        _mark(chart, now.tp / (now.tp + now.fn), now.tp / (now.tp + now.fp), "this threshold")
    return chart


def _draw_shares(
    x: str,
    y: str,
    lines: Mapping[str, tuple[Array, Array]],
    shape: str,
    colours: Mapping[str, str] | None,
) -> go.Figure:
    chart = create_chart(x, y, _HEIGHT)
    strokes = _choose_strokes(lines, colours)
    for name, (across, up) in lines.items():
        chart.add_scatter(
            x=across,
            y=up,
            name=html.escape(name),
            mode="lines",
            line=strokes[name] | {"shape": shape},
            hovertemplate="%{x:.3f}, %{y:.3f}",
        )
    return (
        chart.update_xaxes(_SHARES)
        .update_yaxes(_SHARES)
        .update_layout(showlegend=True, legend=_LEGEND)
    )


def _choose_strokes(
    names: Iterable[str], colours: Mapping[str, str] | None
) -> dict[str, dict[str, Any]]:
    strokes, uses = {}, Counter[str]()
    for name in names:
        colour = colours[name] if colours else INK
        strokes[name] = {
            "color": colour,
            "dash": _DASHES[uses[colour] % len(_DASHES)],
            "width": 2.5,
        }
        uses[colour] += 1
    return strokes


def _mark(
    chart: go.Figure, x: float, y: float, text: str, colour: str = INK, symbol: str = "circle"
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
