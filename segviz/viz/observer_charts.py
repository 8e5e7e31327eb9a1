"""The models' scores beside those of the observers."""

import html
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from segviz.viz.charts import draw_strips
from segviz.viz.palette import INK


def draw_observer_range(
    rows: pd.DataFrame, standings: pd.DataFrame, column: str, title: str, models: Sequence[str]
) -> go.Figure:
    """Draw the models' rows, with the observers' range as a band and each mean as a bar."""
    chart = draw_strips(rows, column, title, models, with_medians=False)
    labels = sorted(rows["label"].unique())
    shown = [model for model in models if (rows["model"] == model).any()]
    drawn = standings[standings["model"].isin(shown) & standings["label"].isin(labels)]
    drawn = drawn[np.isfinite(drawn[["mean", "low", "high"]].to_numpy(float)).all(axis=1)]
    width, centres = 0.8 / max(1, len(shown)), []
    for index, row in enumerate(drawn.to_dict("records")):
        start = labels.index(row["label"]) - 0.4 + width * shown.index(row["model"])
        centres.append(start + width / 2)
        chart.add_shape(
            type="rect",
            x0=start,
            x1=start + width,
            y0=row["low"],
            y1=row["high"],
            fillcolor=INK,
            opacity=0.3,
            line={"color": INK, "width": 2},
            layer="below",
            name="observers' range",
            showlegend=index == 0,
        )
    return chart.add_scatter(
        x=centres,
        y=drawn["mean"],
        mode="markers",
        marker={"symbol": "line-ew", "size": 36, "line": {"color": INK, "width": 3}},
        name="mean",
        text=[html.escape(model) for model in drawn["model"]],
        hovertemplate="%{text}: mean %{y:.3f}<extra></extra>",
    )
