"""Plotly charts of a comparison between models."""

import html

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import make_colorscale, sample_colorscale

from segviz.viz.charts import add_points, clip_infinite, create_chart, set_label_axis
from segviz.viz.palette import INK, INK_RAMP


def draw_differences(rows: pd.DataFrame, estimates: pd.DataFrame, title: str) -> go.Figure:
    """Every paired difference above its label, beside the estimate and its interval."""
    chart = create_chart("", title, 340)
    names = rows.groupby("label")["name"].max()
    ends = estimates.set_index("label").loc[names.index, ["difference", "low", "high"]].to_numpy()
    heights = clip_infinite(np.r_[rows["difference"], ends.ravel()], chart, "y")
    across = names.index.get_indexer(pd.Index(rows["label"])) + np.random.default_rng(0).uniform(
        -0.3, 0.1, len(rows)
    )
    add_points(
        chart,
        rows.assign(status="ok"),
        across,
        heights[: len(rows)],
        ["difference"],
        INK,
    )
    centre, low, high = heights[len(rows) :].reshape(-1, 3).T
    chart.add_scatter(
        x=np.arange(len(names)) + 0.22,
        y=centre,
        mode="markers",
        marker={"color": INK, "symbol": "diamond", "size": 14},
        error_y={"array": high - centre, "arrayminus": centre - low, "thickness": 2.5, "width": 7},
        hoverinfo="skip",
    )
    chart.add_hline(0, line={"color": INK, "width": 1})
    return set_label_axis(chart, names).update_layout(showlegend=False)


def draw_ranks(shares: pd.DataFrame) -> go.Figure:
    chart = create_chart("Share of resamples", "", 130 + 48 * len(shares))
    places = list(shares.columns[1:])
    colours = sample_colorscale(make_colorscale(INK_RAMP), len(places))
    for place, colour in zip(places, colours, strict=True):
        chart.add_bar(
            x=shares[place],
            y=list(shares.index),
            orientation="h",
            name=place,
            marker_color=colour,
            texttemplate="%{x:.0%}",
            textposition="inside",
            hoverinfo="name+x",
        )
    ticks = list(map(html.escape, shares["model"]))
    chart.update_yaxes(tickvals=list(shares.index), ticktext=ticks, autorange="reversed")
    return chart.update_xaxes(tickformat=".0%", range=[0, 1]).update_layout(
        barmode="stack", legend_traceorder="normal"
    )
