"""Plotly figures of what a metric counted, for notebooks."""

import html
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from segviz.core.errors import InputError
from segviz.core.pair import Status
from segviz.formatting.numbers import format_amount
from segviz.io.match.images import place_image, read_image
from segviz.io.sources import MaskLike
from segviz.metrics.base import Metric
from segviz.metrics.boundary import Boundary, Distance, SurfaceDice
from segviz.metrics.registry import parse_metric
from segviz.metrics.topology import ClDice
from segviz.scoring.pair import Pair
from segviz.viz import overlays
from segviz.viz.palette import BACKDROP, CATEGORIES, Code
from segviz.viz.planes import list_planes
from segviz.viz.section import Section, paint_layers
from segviz.viz.thumbnail import encode_data_uri, encode_png

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def plot(
    pair: Pair,
    metric: Metric | str = "dice",
    *,
    image: MaskLike | None = None,
    plane: str | None = None,
    slice: int | None = None,
) -> "Figure":
    """A Plotly figure of what ``metric`` counted on a pair, over an optional image.

    A volume is shown at its worst slice, or at ``slice`` of ``plane`` (such as ``"coronal"``).
    For a distance, the boundary is split at the score.
    """
    import plotly.graph_objects as go

    metric = parse_metric(metric) if isinstance(metric, str) else metric
    score = metric(pair)
    section = _section(pair, plane, slice)
    layers, marks, totals = _evidence(section, metric)
    backdrop = (
        None if image is None else place_image(read_image(image), pair.case, pair.read_options)
    )
    down, right = section.plane.down, section.plane.right
    picture = encode_data_uri(encode_png(paint_layers(section.backdrop(backdrop), layers)))
    start = {"x0": section.box[right].start, "y0": section.box[down].start}
    figure = go.Figure(go.Image(source=picture, hoverinfo="x+y", **start))
    on_corners = isinstance(metric, Boundary) and not metric.counts_voxels
    unit = pair.grid.surface_unit if on_corners else f"{pair.grid.element}s"
    for code in [*totals, *(code for code in layers if code not in totals)]:
        name = CATEGORIES[code].label
        if isinstance(metric, Distance):
            name = name.replace("tau", metric.title)
        points = marks.points[marks.codes == code] - on_corners / 2 if marks else np.empty((0, 3))
        if code in totals:
            here = marks.total(code) if marks else int(layers[code].sum())
            name += f": {format_amount(totals[code])} {unit}"
            if pair.grid.ndim == 3:
                name += f" ({format_amount(here if on_corners else round(here))} here)"
        figure.add_scatter(
            x=points[:, right] if len(points) else [None],
            y=points[:, down] if len(points) else [None],
            name=name,
            mode="markers",
            marker={
                "color": CATEGORIES[code].colour,
                "symbol": "square",
                "size": _dot(section, code),
            },
        )
    title = f"{metric.title} {score}"
    if isinstance(metric, SurfaceDice):
        title += f" at tau {metric.require_tau():g} {pair.grid.unit}"
    return figure.update_layout(_layout(section, html.escape(title)))


def _section(pair: Pair, name: str | None, index: int | None) -> Section:
    planes = {plane.name: plane for plane in list_planes(pair.grid)}
    if name is not None and name not in planes:
        raise InputError(f"There is no plane {name!r}. Choose from {', '.join(planes)}.")
    plane = planes[name or next(iter(planes))]
    slices = 1 if plane.normal is None else pair.grid.shape[plane.normal]
    if index is not None and not 0 <= index < slices:
        raise InputError(f"There is no slice {index}. Choose from 0 to {slices - 1}.")
    return Section.of(pair, plane, index)


def _evidence(
    section: Section, metric: Metric
) -> tuple[dict[Code, Any], overlays.Marks | None, dict[Code, float]]:
    """Filled layers, marks on this slice, and the totals over the whole mask."""
    pair, where = section.pair, (section.plane.normal, section.index)
    value = metric(pair).value
    if not isinstance(metric, ClDice | SurfaceDice | Distance):
        return section.overlap(), None, overlays.total_overlap(pair)
    if pair.status is Status.ABSENT or math.isnan(value):
        return section.masks(), None, {}
    if isinstance(metric, ClDice):
        marks = overlays.mark_skeletons(pair, metric).on_slice(*where)
        return section.masks(), marks, overlays.total_skeletons(pair, metric)
    tau = metric.require_tau() if isinstance(metric, SurfaceDice) else value
    layers = section.bands(tau) if isinstance(metric, SurfaceDice) else section.masks()
    tau = tau if math.isfinite(tau) else 0
    return (
        layers,
        overlays.mark_surfaces(metric.select_surfaces(pair), tau).on_slice(*where),
        overlays.total_surfaces(metric.select_surfaces(pair), tau),
    )


def _dot(section: Section, code: Code) -> float:
    """About one voxel wide at first sight; the reference's marks show around the prediction's."""
    voxels = max(
        section.box[axis].stop - section.box[axis].start
        for axis in (section.plane.down, section.plane.right)
    )
    return min(max(400 / voxels, 1.5), 9) * (1 if code.name.startswith("REFERENCE") else 0.65)


def _layout(section: Section, title: str) -> dict[str, Any]:
    pair, plane = section.pair, section.plane
    subtitle = f"Label {pair.label}" + (f", {html.escape(pair.name)}" if pair.name else "")
    if plane.normal is not None:
        subtitle += f"; {plane.name} slice {section.index}"

    def axis(index: int, is_reversed: bool, ends: str) -> dict[str, Any]:
        span = [section.box[index].start - 0.5, section.box[index].stop - 0.5]
        return {
            "range": span[::-1] if is_reversed else span,
            "title": " – ".join(ends),
            "showgrid": False,
            "zeroline": False,
            "constrain": "domain",
        }

    aspect = pair.grid.spacing[plane.down] / pair.grid.spacing[plane.right]
    return {
        "title": {"text": title, "subtitle": {"text": subtitle}},
        "template": "plotly_dark",
        "paper_bgcolor": BACKDROP,
        "plot_bgcolor": BACKDROP,
        "height": 620,
        "showlegend": True,
        "legend": {"itemsizing": "constant"},
        "xaxis": axis(plane.right, plane.flip_right, plane.letters[3::-2]),
        "yaxis": axis(plane.down, not plane.flip_down, plane.letters[2::-2])
        | {"scaleanchor": "x", "scaleratio": aspect},
    }
