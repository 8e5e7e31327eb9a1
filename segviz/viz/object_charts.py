"""Plotly charts of objects: detection against size, and scores against the IoU threshold."""

import html
from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from segviz.formatting.numbers import format_size_bin
from segviz.viz.charts import create_chart, mark_model
from segviz.viz.palette import INK

_HEIGHT = 320
_SHARES = {"range": [-0.03, 1.04]}
_IOU = "IoU that a match needs"


def draw_detection(rates: pd.DataFrame, unit: str, models: Sequence[str]) -> go.Figure:
    """A table of ``Results.detection_by_size``, with the number of objects under each bin."""
    chart = create_chart(f"Size of the reference object ({unit})", "Detection rate", _HEIGHT)
    bins = rates.drop_duplicates("size_from").sort_values("size_from")
    shown = rates["model"].nunique()
    for place, (model, own) in enumerate(rates.groupby("model", sort=False)):
        colour, symbol = mark_model(str(model), models)
        chart.add_scatter(
            x=bins["size_from"].searchsorted(own["size_from"])
            + 0.3 * ((place + 0.5) / shown - 0.5),
            y=own["rate"],
            name=html.escape(str(model)),
            mode="lines+markers",
            line={"color": colour},
            marker={"symbol": symbol, "size": 8},
            error_y={"array": own["high"] - own["rate"], "arrayminus": own["rate"] - own["low"]},
            hovertext=[
                f"{row['found']:,} of {row['objects']:,} found" for row in own.to_dict("records")
            ],
            hoverinfo="text+name",
        )
    ticks = [
        f"{format_size_bin(row['size_from'], row['size_to'])}<br>n = {row['objects']:,}"
        for row in bins.to_dict("records")
    ]
    chart.update_xaxes(tickvals=list(range(len(ticks))), ticktext=ticks, zeroline=False)
    return chart.update_yaxes(_SHARES).update_layout(showlegend=True)


def draw_model_curves(curve: pd.DataFrame, models: Sequence[str]) -> go.Figure:
    """Each model's object F1, from ``Results.object_curve`` over all labels."""
    chart = create_chart(_IOU, "Object F1", _HEIGHT)
    for model, own in curve.groupby("model", sort=False):
        colour, symbol = mark_model(str(model), models)
        _add_curve(chart, own, "object_f1", str(model), {"color": colour}, symbol)
    return chart.update_yaxes(_SHARES).update_layout(showlegend=True)


def draw_case_curves(curve: pd.DataFrame) -> go.Figure:
    """The scores of one model and label."""
    chart = create_chart(_IOU, "Score", _HEIGHT)
    lines = {
        "object_f1": ("Object F1", "solid"),
        "object_precision": ("Precision", "dash"),
        "object_recall": ("Recall", "dot"),
    }
    for column, (name, dash) in lines.items():
        _add_curve(chart, curve, column, name, {"color": INK, "dash": dash}, "circle")
    chart.update_traces(marker_size=4)
    return chart.update_yaxes(_SHARES).update_layout(legend_itemwidth=45)


def _add_curve(
    chart: go.Figure,
    rows: pd.DataFrame,
    column: str,
    name: str,
    line: Mapping[str, str],
    symbol: str,
) -> None:
    chart.add_scatter(
        x=rows["iou"],
        y=rows[column],
        name=html.escape(name),
        mode="lines+markers",
        line=line,
        marker={"symbol": symbol},
        hovertext=[
            f"{row[column]:.3f} at IoU {row['iou']:g}: {row['found']:,} found, "
            f"{row['missed']:,} missed, {row['spurious']:,} spurious"
            for row in rows.to_dict("records")
        ],
        hoverinfo="text+name",
    )
