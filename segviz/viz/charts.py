"""Plotly charts of a cohort. Each point carries its model, case and label."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import find_intermediate_color, label_rgb

from segviz.core.arrays import Array
from segviz.core.segmentation import BACKGROUND, BACKGROUND_NAMES
from segviz.formatting.numbers import format_score
from segviz.stats.summary import IN_ONE_MASK
from segviz.viz.palette import CATEGORIES, INK, MODEL_COLOURS, Code, get_model_colour

# With more models than colours, each further round of the colours has its own shape.
_SYMBOLS, _HATCHES = ("circle", "square", "triangle-up", "star"), ("", "/", ".", "x")


def _choose_shape(model: str, models: Sequence[str], shapes: Sequence[str]) -> str:
    if model not in models:
        return shapes[-1]
    return shapes[models.index(model) // len(MODEL_COLOURS) % len(shapes)]


def mark_model(model: str, models: Sequence[str]) -> tuple[str, str]:
    return get_model_colour(model, models), _choose_shape(model, models, _SYMBOLS)


def create_chart(x: str, y: str, height: int = 380) -> go.Figure:
    """Titles are escaped here, since Plotly takes them for HTML."""
    return go.Figure().update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        xaxis={"title": html.escape(x), "automargin": True},
        yaxis={"title": html.escape(y), "automargin": True},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        hovermode="closest",
        dragmode=False,
    )


def draw_strips(
    rows: pd.DataFrame, column: str, title: str, models: Sequence[str], *, with_medians: bool = True
) -> go.Figure:
    """Every row as a point above its label, with a bar at each median."""
    chart = create_chart("", title)
    names = rows.groupby("label")["name"].max()
    shown = [model for model in models if (rows["model"] == model).any()]
    heights = clip_infinite(rows[column].to_numpy(), chart, "y")
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
    for place, model in enumerate(shown):
        own = (rows["model"] == model).to_numpy()
        offset, width = 0.8 * ((place + 0.5) / len(shown) - 0.5), 0.8 / len(shown)
        across = names.index.get_indexer(pd.Index(rows["label"][own])) + offset
        add_points(
            chart,
            rows[own],
            across + jitter[own] * width,
            heights[own],
            [column],
            *mark_model(model, models),
        )
        if not with_medians:
            continue
        medians = pd.Series(heights[own]).groupby(across).median()
        chart.add_scatter(
            x=[end for x in medians.index for end in (x - 0.42 * width, x + 0.42 * width, None)],
            y=np.repeat(medians.to_numpy(), 3),
            mode="lines",
            line={"color": get_model_colour(model, models), "width": 3},
            showlegend=False,
            hoverinfo="skip",
        )
    return set_label_axis(chart, names)


def set_label_axis(chart: go.Figure, names: "pd.Series[str]") -> go.Figure:
    ticks = [html.escape(name or f"label {label}") for label, name in names.items()]
    return chart.update_xaxes(
        tickvals=list(range(len(ticks))), ticktext=ticks, zeroline=False, title=None
    )


def draw_scatter(
    rows: pd.DataFrame, columns: Sequence[str], titles: Sequence[str], models: Sequence[str]
) -> go.Figure:
    chart = create_chart(titles[0], titles[1], 440)
    x, y = (
        clip_infinite(rows[column].to_numpy(), chart, axis)
        for column, axis in zip(columns, "xy", strict=True)
    )
    for model in models:
        own = (rows["model"] == model).to_numpy()
        if own.any():
            add_points(chart, rows[own], x[own], y[own], columns, *mark_model(model, models))
    return chart.update_xaxes(type="log" if columns[0] == "size" else "linear")


def draw_cost_bars(costs: pd.DataFrame, title: str, models: Sequence[str]) -> go.Figure:
    kinds = list(dict.fromkeys(costs["finding"]))
    chart = create_chart(title, "", 110 + len(kinds) * (14 + 16 * costs["model"].nunique()))
    lengths = pd.Series(clip_infinite(costs["gain"].to_numpy(), chart, "x"), costs.index)
    for model, own in costs.groupby("model", sort=False):
        chart.add_bar(
            x=lengths[own.index],
            y=own["finding"],
            orientation="h",
            name=html.escape(str(model)),
            marker_color=get_model_colour(str(model), models),
            marker_pattern_shape=_choose_shape(str(model), models, _HATCHES),
            text=[f"{count}×" for count in own["rows"]],
            textposition="outside",
            cliponaxis=False,
            hovertext=[format_score(gain) for gain in own["gain"]],
            hoverinfo="text",
        )
    return chart.update_yaxes(categoryorder="array", categoryarray=kinds, autorange="reversed")


def draw_confusion_matrix(counts: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """Shaded by the share of each reference label, leaving out what is right.

    The cells have the viewer's colours for missed, spurious and wrongly labelled voxels.
    """
    chart = create_chart("Predicted as", "Reference", min(820, max(380, 170 + 34 * len(counts))))
    values = counts.to_numpy()
    shares = values / np.maximum(values.sum(axis=1, keepdims=True), 1)
    errors = np.where(np.eye(len(values), dtype=bool) | (values == 0), np.nan, shares)
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(names))),
        "ticktext": list(map(html.escape, names)),
    }
    texts = np.array([[f"{count:,}" if count else "" for count in row] for row in values])
    is_background = (counts.index == BACKGROUND) & np.isin(names, BACKGROUND_NAMES)
    kinds = np.full(values.shape, Code.CONFUSED)
    kinds[:, is_background], kinds[is_background] = Code.MISSED, Code.SPURIOUS
    codes = list(map(Code, np.unique(kinds)))
    for place, code in enumerate(codes):
        category, height = CATEGORIES[code], 1 / len(codes)
        pale = label_rgb(find_intermediate_color((255, 255, 255), category.rgb, 0.2))
        bar = {"len": height, "y": (place + 0.5) * height, "tickformat": ".2~%", "nticks": 3}
        chart.add_heatmap(
            z=np.where(kinds == code, errors, np.nan),
            name=category.label,
            text=np.where(kinds == code, texts, "").tolist(),
            texttemplate="%{text}" if len(values) <= 14 else None,
            hovertemplate="%{text} (%{z:.1%} of the reference label)<extra></extra>",
            hoverongaps=False,
            colorscale=[[0, pale], [1, category.colour]],
            zmin=0,
            zmax=shares[(kinds == code) & (errors > 0)].max(initial=0) or 1,
            colorbar=bar | {"title": category.label},
            xgap=2,
            ygap=2,
        )
    return chart.update_xaxes(**ticks, showgrid=False, zeroline=False).update_yaxes(
        **ticks, autorange="reversed", showgrid=False, zeroline=False
    )


def make_cells_clickable(chart: go.Figure, counts: pd.DataFrame, chosen: tuple[int, int]) -> None:
    """Lay unseen points over a confusion matrix, as Streamlit hears of no click on a heatmap."""
    rows, columns = np.nonzero(counts.to_numpy() * ~np.eye(len(counts), dtype=bool))
    names, ends = chart.layout.xaxis.ticktext, [-0.5, len(counts) - 0.5]
    chart.update_traces(hoverinfo="skip", hovertemplate=None)
    chart.add_scatter(
        x=columns.tolist(),
        y=rows.tolist(),
        mode="markers",
        marker={"symbol": "square", "size": min(90, 360 / len(counts)), "opacity": 0},
        hovertext=[
            f"{names[row]} predicted as {names[column]}: {counts.to_numpy()[row, column]:,}"
            for row, column in zip(rows, columns, strict=True)
        ],
        hoverinfo="text",
        showlegend=False,
    )
    chart.update_xaxes(range=ends).update_yaxes(range=ends[::-1], autorange=False)
    y, x = counts.index.get_indexer(pd.Index(chosen))
    if min(x, y) >= 0:
        frame = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        chart.add_shape(type="rect", line={"color": INK, "width": 3}, **frame)


def clip_infinite(values: Array, chart: go.Figure, axis: str) -> Array:
    """Infinite values go on a marked line past the rest, so that no miss drops out of sight."""
    if not np.isinf(values).any():
        return values
    edge = 1.15 * np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    for sign in np.unique(np.sign(values[np.isinf(values)])):
        add_line = chart.add_hline if axis == "y" else chart.add_vline
        add_line(
            sign * edge,
            line={"dash": "dot", "color": INK, "width": 1},
            annotation_text="infinite",
        )
    return np.asarray(np.clip(values, -edge, edge))


def add_points(
    chart: go.Figure,
    rows: pd.DataFrame,
    x: Array,
    y: Array,
    columns: Sequence[str],
    colour: str,
    symbol: str = "circle",
) -> None:
    rows, x, y = rows.iloc[::-1], x[::-1], y[::-1]  # the worst are drawn last, on top
    is_ok = ~rows["status"].isin(IN_ONE_MASK)
    texts = [
        html.escape(
            f"{row['case']}, {row['name'] or row['label']}: "
            + ", ".join(format_score(row[name]) for name in columns)
        )
        for row in rows.to_dict("records")
    ]
    scatter = go.Scattergl if len(rows) > 3000 else go.Scatter
    chart.add_trace(
        scatter(
            x=x,
            y=y,
            mode="markers",
            name=html.escape(rows["model"].iloc[0]),
            customdata=[[int(index)] for index in rows.index],
            hovertext=texts,
            hoverinfo="text",
            marker={
                "color": colour,
                "size": 8,
                "opacity": 0.85,
                "symbol": symbol if is_ok.all() else np.where(is_ok, symbol, "x"),
            },
        )
    )
