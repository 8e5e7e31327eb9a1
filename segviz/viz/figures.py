"""Plotly figures of what a metric counted, for notebooks."""

from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from segviz.core.arrays import Array, Mask
from segviz.core.case import Image
from segviz.core.errors import InputError
from segviz.core.matching import Matching
from segviz.core.paths import Path
from segviz.io.match.images import place_image, read_image
from segviz.io.sources import MaskLike
from segviz.metrics.base import Evidence, Metric
from segviz.metrics.custom import MetricLike
from segviz.metrics.tolerance import Tolerances
from segviz.scoring.pair import Pair
from segviz.viz import object_codes, overlays, paths
from segviz.viz.figure_3d import draw_volume
from segviz.viz.figure_text import counts_corners, lay_out_frame, name_row
from segviz.viz.legends import Legend, can_draw, make_legend
from segviz.viz.palette import CATEGORIES, HEAT, REFERENCE, Code
from segviz.viz.planes import Plane, list_planes
from segviz.viz.section import Section, paint_heat, paint_layers
from segviz.viz.thumbnail import encode_data_uri, encode_png

_OUTLINED_SIDE = 520  # pixels; about the height of the picture on screen
_REFERENCE_MARKS = (*overlays.SKELETON_CODES.reference, *overlays.SURFACE_CODES.reference)


def plot(
    pair: Pair,
    metric: MetricLike = "dice",
    *,
    tau: float | None = None,
    image: MaskLike | None = None,
    plane: str | None = None,
    slice: int | None = None,
) -> go.Figure:
    """Draw what a metric counted on a pair.

    The picture follows the metric's ``evidence``:

    - overlap: the shared, missed and spurious voxels;
    - skeletons: both skeletons, split by whether the other mask covers them;
    - surfaces: both boundaries, split at tau, or at the score if the score is a distance. With a
      tau, a slice shows the tau-band of one mask under the boundary of the other;
    - rims: the overlap of the two masks' inner rims;
    - paths: the reference's outline over the predicted mask, split into what lies within tau and
      what must be redrawn. By default the picture is the axial slice with most to redraw;
    - objects: the found, missed and spurious objects, each with its outline, and filled in a
      colour of their own if they are split or merged;
    - map: the probability map with the reference's outline. A mask is a map of 0 and 1.

    Parameters
    ----------
    pair : Pair
        One label of a reference and a prediction.
    metric : str or Metric, default "dice"
        A spec such as ``"surface_dice:tau=2"``, or a metric object.
    tau : float, optional
        The tolerance, in the masks' unit, for a metric that uses one and has none of its own.
    image : path or array, optional
        The scan or photograph to show behind the masks.
    plane : str, optional
        The plane of a volume, such as ``"coronal"``. By default it is the plane in which the
        volume was most likely acquired. ``"3d"`` draws the whole volume, seen from the front at
        first. A click on a row of the legend hides that part.
    slice : int, optional
        The slice of that plane. By default it is the slice with most errors.

    Returns
    -------
    plotly.graph_objects.Figure
        The title holds the score, and the legend holds the counts of the whole mask.

    Raises
    ------
    InputError
        If the metric has no picture, as with ``"betti_error"`` or a plain function, or if the
        plane or the slice does not exist. ``"3d"`` needs a volume, and takes no slice or image.

    Examples
    --------
    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 0, 1, 0, 0], [1, 0, 0, 0, 0]], [[1, 0, 0, 0, 1], [0, 0, 0, 0, 1]])
    >>> figure = sv.plot(pair, "object_f1")
    >>> figure.layout.title.text
    'Object F1 0.500'
    >>> [trace.name for trace in figure.data[1:]]
    ['Found: 1 object', 'Missed: 1 object', 'Spurious: 1 object']
    """
    metric = pair.choose_metric(metric)
    if metric.uses_tau and metric.tau is None:
        metric = metric.with_tau(Tolerances.of(tau).find_tau(pair))
    if metric.evidence is None:
        raise InputError(
            f"There is no picture for {metric.name}, because it declares no evidence to draw. "
            f"A subclass of Metric can set evidence to one of: {', '.join(Evidence)}."
        )
    title = f"{metric.title} {metric(pair)}"
    if metric.uses_tau:
        title += f" at tau {metric.require_tau():g} {pair.grid.unit}"
    if plane == "3d":
        _check_volume(pair, image, slice)
        return draw_volume(pair, metric, title)
    if plane is None and metric.evidence == Evidence.PATHS and can_draw(pair, metric):
        plane = paths.choose_path_plane(pair, metric.select_path(pair)).name
    chosen = _choose_plane(pair, plane, slice)
    scan = None if image is None else place_image(read_image(image), pair.case, pair.read_options)
    if metric.evidence == Evidence.MAP:
        # The map is scored everywhere, also far from both masks.
        section = Section.of(pair, chosen, slice).widen()
        traces = _draw_map(section, section.paint_backdrop(scan))
    else:
        section, layers = _cut_layers(pair, metric, chosen, slice)
        rgb = paint_layers(section.paint_backdrop(scan), layers)
        if metric.evidence == Evidence.OBJECTS:
            rgb = _outline_objects(section, metric.select_objects(pair), rgb, scan)
        traces = [_draw_pixels(section, rgb), *_draw_categories(section, metric, layers)]
    return go.Figure(traces, _lay_out(section, title))


def _check_volume(pair: Pair, image: MaskLike | None, index: int | None) -> None:
    if pair.grid.ndim != 3:
        raise InputError('plane="3d" needs a volume, but these masks are 2D. Leave plane out.')
    if image is not None or index is not None:
        raise InputError(
            'plane="3d" draws no slice and no image. Leave them out, or choose a plane.'
        )


def _choose_plane(pair: Pair, name: str | None, index: int | None) -> Plane:
    planes = list_planes(pair.grid)
    by_name = {plane.name: plane for plane in planes}
    if name is not None and name not in by_name:
        names = [*by_name, "3d"] if pair.grid.ndim == 3 else by_name
        raise InputError(f"There is no plane {name!r}. Choose from {', '.join(names)}.")
    plane = planes[0] if name is None else by_name[name]
    slices = 1 if plane.normal is None else pair.grid.shape[plane.normal]
    if index is not None and not 0 <= index < slices:
        raise InputError(f"There is no slice {index}. Choose from 0 to {slices - 1}.")
    return plane


def _cut_layers(
    pair: Pair, metric: Metric, plane: Plane, index: int | None
) -> tuple[Section, dict[Code, Mask]]:
    """A slice with its filled areas: the evidence itself, or a ground for scattered evidence."""
    if metric.evidence == Evidence.OBJECTS:
        codes = object_codes.encode_objects(pair, metric.select_objects(pair))
        section = Section.of(pair, plane, index, codes)
        return section, section.cut_objects(codes, make_legend(pair, metric).totals)
    if metric.evidence == Evidence.PATHS and can_draw(pair, metric):
        if index is None:
            marks = paths.mark_path(metric.select_path(pair), metric.tau or 0)
            index = paths.find_path_slice(pair, [marks], plane.normal)
        section = Section.of(pair, plane, index)
        return section, {Code.PREDICTION: section.cut_masks()[Code.PREDICTION]}
    section = Section.of(pair, plane, index)
    if metric.evidence == Evidence.OVERLAP:
        return section, section.cut_overlap()
    if metric.evidence == Evidence.RIMS:
        return section, replace(section, pair=metric.select_rims(pair)).cut_overlap()
    if metric.evidence == Evidence.SURFACES and metric.uses_tau and can_draw(pair, metric):
        band = overlays.choose_band(make_legend(pair, metric).totals)
        return section, section.cut_band(band, metric.require_tau())
    return section, section.cut_masks()


def _outline_objects(
    section: Section, matching: Matching, fills: Array, scan: Image | None
) -> Array:
    """Enlarge a small slice, so that an outline is finer than a voxel."""
    scale = max(1, _OUTLINED_SIDE // max(section.shape))

    def enlarge(picture: Array) -> Array:
        return picture.repeat(scale, axis=0).repeat(scale, axis=1)

    rgb = enlarge(fills // 2 + section.paint_backdrop(scan) // 2)
    outlines = object_codes.encode_outlines(matching)
    for objects, codes in zip(matching.pair.objects, outlines, strict=True):
        indices = np.arange(1, len(objects) + 1, dtype=np.uint32)
        owners = enlarge(section.cut_values(objects.paint(indices, section.pair.box)))
        lines = np.r_[0, codes].astype(np.uint8)[owners] * object_codes.find_borders(owners)
        for code in set(codes.tolist()) - {Code.NOTHING}:
            rgb[lines == code] = CATEGORIES[code].rgb
    return rgb


def _draw_pixels(section: Section, rgb: Array) -> go.Image:
    step = section.shape[0] / len(rgb)
    return go.Image(
        source=encode_data_uri(encode_png(rgb)),
        x0=section.box[section.plane.right].start + (step - 1) / 2,
        y0=section.box[section.plane.down].start + (step - 1) / 2,
        dx=step,
        dy=step,
        hoverinfo="x+y",
    )


def _draw_map(section: Section, backdrop: Array) -> list[Any]:
    rgb = paint_heat(backdrop, section.cut_probabilities())
    x, y = section.trace_reference()
    # Around thin structures a bold outline would hide the map.
    line = {"color": REFERENCE, "width": min(_measure_voxel_on_screen(section), 2.5)}
    colour_bar = {"title": "Probability", "len": 0.6, "y": 0, "yanchor": "bottom", "thickness": 14}
    scale = {"color": [0], "colorscale": HEAT, "cmin": 0, "cmax": 1, "colorbar": colour_bar}
    return [
        _draw_pixels(section, rgb),
        go.Scatter(x=x, y=y, name="Reference outline", mode="lines", line=line, hoverinfo="skip"),
        go.Scatter(x=[None], y=[None], mode="markers", marker=scale, showlegend=False),
    ]


def _draw_categories(section: Section, metric: Metric, layers: dict[Code, Mask]) -> list[Any]:
    """A trace for each row of the legend. The trace of a filled layer has no points."""
    pair, plane = section.pair, section.plane
    legend = make_legend(pair, metric)
    marks = _mark_slice(section, metric, legend)
    bands = Code.REFERENCE_BAND, Code.PREDICTION_BAND
    # A mask's own boundary runs down the middle of its band, so it waits for a click on its row.
    waiting = [
        x
        for band, own in zip(bands, overlays.SURFACE_CODES, strict=True)
        if band in layers
        for x in own
    ]
    traces = []
    for code in dict.fromkeys([*legend.totals, *layers]):
        points = marks.points[marks.codes == code] if marks else np.empty((0, pair.grid.ndim))
        if counts_corners(metric):
            points = points - 0.5
        here = marks.total(code) if marks and code in legend.totals else float(layers[code].sum())
        # The reference's marks show around the prediction's.
        size = max(_measure_voxel_on_screen(section), 1.5)
        size *= 1 if code in _REFERENCE_MARKS else 0.65
        trace = go.Scatter(
            x=points[:, plane.right] if len(points) else [None],
            y=points[:, plane.down] if len(points) else [None],
            name=name_row(legend, metric, code, here if pair.grid.ndim == 3 else None),
            mode="markers",
            visible="legendonly" if code in waiting else True,
            marker={"color": CATEGORIES[code].colour, "symbol": "square", "size": size},
        )
        if metric.evidence == Evidence.PATHS and len(points):
            trace.update(_trace_lines(section, metric.select_path(pair), legend.split or 0, code))
        traces.append(trace)
    return traces


def _trace_lines(section: Section, path: Path, tau: float, code: Code) -> dict[str, Any]:
    """An outline is a line only in its own plane. Seen from the side, it stays a row of marks."""
    if path.are_pixels or section.plane.normal != path.normal:
        return {}
    pieces = paths.cut_pieces(section, path, tau, code)
    x, y = np.pad(pieces, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    line = {"color": CATEGORIES[code].colour, "width": 4 if code is Code.REFERENCE_BEYOND else 2.5}
    return {"x": x, "y": y, "mode": "lines", "line": line}


def _mark_slice(section: Section, metric: Metric, legend: Legend) -> overlays.Marks | None:
    if metric.evidence == Evidence.SKELETONS and legend.totals:
        marks = overlays.mark_skeletons(section.pair, metric)
    elif metric.evidence == Evidence.PATHS and legend.split is not None:
        marks = paths.mark_path(metric.select_path(section.pair), legend.split)
    elif legend.split is not None:
        marks = overlays.mark_surfaces(metric.select_surfaces(section.pair), legend.split)
    else:
        return None
    return marks.cut_slice(section.plane.normal, section.index)


def _measure_voxel_on_screen(section: Section) -> float:
    """Roughly, in pixels at first sight, up to the size of a large marker."""
    return min(400 / max(section.shape), 9)


def _lay_out(section: Section, title: str) -> dict[str, Any]:
    pair, plane = section.pair, section.plane
    remark = "" if plane.normal is None else f"{plane.name} slice {section.index}"

    def lay_out_axis(axis: int, is_reversed: bool, ends: str) -> dict[str, Any]:
        span = [section.box[axis].start - 0.5, section.box[axis].stop - 0.5]
        return {
            "range": span[::-1] if is_reversed else span,
            "title": " – ".join(ends),
            "showgrid": False,
            "zeroline": False,
            "constrain": "domain",
        }

    top, right, bottom, left = (plane.letters[edge : edge + 1] for edge in range(4))
    aspect = pair.grid.spacing[plane.down] / pair.grid.spacing[plane.right]
    return lay_out_frame(pair, title, remark) | {
        "xaxis": lay_out_axis(plane.right, plane.flip_right, left + right),
        "yaxis": lay_out_axis(plane.down, not plane.flip_down, bottom + top)
        | {"scaleanchor": "x", "scaleratio": aspect},
    }
