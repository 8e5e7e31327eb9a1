"""Plotly charts of subgroups: one line each, with an estimate and its interval."""

import html
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from segviz.formatting.numbers import format_score
from segviz.viz.charts import clip_infinite, create_chart, mark_model
from segviz.viz.palette import INK


def draw_subgroup_scores(
    scores: pd.DataFrame, order: Sequence[str], title: str, models: Sequence[str]
) -> go.Figure:
    """A table of ``Results.subgroups``."""
    shown = scores["model"].nunique()
    chart, lines = _lay_out(scores, "score", order, title, shown)
    for place, (model, own) in enumerate(lines.groupby("model", sort=False)):
        aside = 0.6 * ((place + 0.5) / shown - 0.5)
        _add_estimates(chart, own, aside, str(model), *mark_model(str(model), models))
    return chart.update_layout(showlegend=True)


def draw_subgroup_differences(tests: pd.DataFrame, order: Sequence[str], title: str) -> go.Figure:
    """One metric's rows of ``Results.compare(by=)``."""
    chart, lines = _lay_out(tests, "difference", order, title, 1)
    _add_estimates(chart, lines, 0, "", INK, "diamond")
    chart.add_vline(0, line={"color": INK, "width": 1})
    return chart.update_layout(showlegend=False)


def _lay_out(
    rows: pd.DataFrame, column: str, order: Sequence[str], title: str, series: int
) -> tuple[go.Figure, pd.DataFrame]:
    """Give the empty chart, and the rows with their places in it."""
    counts = rows.groupby("subgroup")["cases" if "cases" in rows else "n"].max()
    names = [name for name in order if name in counts]
    chart = create_chart(title, "", max(220, 110 + len(names) * (22 + 12 * series)))
    ticks = [f"{html.escape(name)} ({counts[name]:,})" for name in names]
    chart.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=ticks,
        range=[len(names) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
    ).update_xaxes(showgrid=True)
    ends = rows[[column, "low", "high"]].to_numpy(float)
    centre, low, high = clip_infinite(ends.ravel(), chart, "x").reshape(-1, 3).T
    texts = [
        format_score(value) + ("" if np.isnan(a) else f" ({format_score(a)} to {format_score(b)})")
        for value, a, b in ends
    ]
    places = rows["subgroup"].map(names.index)
    return chart, rows.assign(x=centre, low=low, high=high, y=places, text=texts)


def _add_estimates(
    chart: go.Figure, lines: pd.DataFrame, aside: float, name: str, colour: str, symbol: str
) -> None:
    chart.add_scatter(
        x=lines["x"],
        y=lines["y"] + aside,
        name=html.escape(name),
        mode="markers",
        marker={"color": colour, "symbol": symbol, "size": 10},
        error_x={"array": lines["high"] - lines["x"], "arrayminus": lines["x"] - lines["low"]},
        hovertext=lines["text"],
        hoverinfo="text+name",
    )
