"""A Plotly figure of what a metric counted in a whole volume."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product
from typing import Any

import numpy as np
import plotly.graph_objects as go

from segviz.core import boxes
from segviz.core.arrays import Array, Floats
from segviz.core.boxes import Box
from segviz.core.grid import Grid
from segviz.core.matching import Matching
from segviz.core.pair import RegionPair
from segviz.core.region import Region
from segviz.metrics.base import Evidence, Metric
from segviz.viz import meshes, object_codes, overlays, paths
from segviz.viz.figure_text import counts_corners, lay_out_frame, name_row
from segviz.viz.legends import Legend, make_legend
from segviz.viz.palette import CATEGORIES, HEAT, Code
from segviz.viz.planes import find_world_steps

MOST_FACES = 400_000  # of voxels; past this a notebook grows heavy, and blocks are drawn instead
_MOST_FAINT_FACES = 60_000
_FAINT = 0.12
_LEVELS = {0.25: (HEAT[1], 0.2), 0.5: (HEAT[2], 0.35), 0.75: (HEAT[3], 1.0)}  # colour, opacity
_LIGHTING = {"ambient": 0.42, "diffuse": 0.55, "specular": 0, "fresnel": 0}
_LIGHT = {"x": 0, "y": 0, "z": 0}  # in the coordinates of the screen, so it turns with the eye
_AXIS = {"showbackground": False, "zeroline": False, "nticks": 5, "tickfont": {"size": 10}}
_SEAM = "#ffffff"
_NUDGE = 0.04  # voxels; two surfaces in the very same place would flicker


@dataclass(frozen=True)
class _Part:
    """A row of the legend. ``points`` are voxel indices; without triangles they are dots."""

    name: str
    colour: str
    points: Floats
    triangles: Array | None = None
    opacity: float = 1
    block: int = 1  # the side of the cubes that it is built of, in voxels
    is_line: bool = False  # through its points, with a gap at each NaN


def draw_volume(pair: RegionPair, metric: Metric, title: str) -> go.Figure:
    parts = list(_list_parts(pair, metric))
    block = max((part.block for part in parts if part.opacity > _FAINT), default=1)
    remark = f"drawn in blocks of {block}×{block}×{block} voxels" if block > 1 else ""
    layout = lay_out_frame(pair, title, remark) | {
        "scene": _lay_out_scene(pair.grid, parts),
        "margin": {"l": 0, "r": 0, "t": 70, "b": 10},
        "height": 720,
        "legend": {"itemsizing": "constant", "orientation": "h", "y": 0, "yanchor": "top"},
    }
    return go.Figure([_draw_part(part, pair.grid) for part in parts], layout)


def _list_parts(pair: RegionPair, metric: Metric) -> Iterator[_Part]:
    legend = make_legend(pair, metric)
    names = {code: name_row(legend, metric, code) for code in legend.totals}
    if metric.evidence == Evidence.OVERLAP:
        yield from _mesh_codes([overlays.encode_overlap(pair, pair.box)], pair.box, names)
    elif metric.evidence == Evidence.RIMS:
        codes = overlays.encode_overlap(metric.select_rims(pair), pair.box)
        yield from _mesh_codes([codes], pair.box, names)
    elif metric.evidence == Evidence.OBJECTS:
        yield from _mesh_objects(pair, metric.select_objects(pair), names)
    elif metric.evidence == Evidence.MAP:
        yield from _mesh_levels(pair)
        yield _mesh_mask(pair.reference, Code.REFERENCE, 0.3)
    elif metric.evidence == Evidence.PATHS and legend.split is not None:
        codes = paths.encode_path(metric.select_path(pair), legend.split, pair.box)
        yield from _mesh_codes([codes], pair.box, names)
        yield _mesh_mask(pair.prediction, Code.PREDICTION, _FAINT)
    elif legend.split is not None:
        yield from _mesh_surfaces(pair, metric, legend, names)
    else:
        if legend.totals:
            marks = overlays.mark_skeletons(pair, metric)
            for code, name in names.items():
                yield _Part(name, CATEGORIES[code].colour, marks.points[marks.codes == code] * 1.0)
        yield _mesh_mask(pair.reference, Code.REFERENCE, _FAINT)
        yield _mesh_mask(pair.prediction, Code.PREDICTION, _FAINT)


def _mesh_codes(
    layers: Sequence[Array], box: Box, names: dict[Code, str], shift: float = 0
) -> Iterator[_Part]:
    """Each category is a closed mesh, so that hiding one lays open what it covered."""
    block, masks = _fit_blocks(layers, list(names), MOST_FACES)
    for (code, name), mask in zip(names.items(), masks, strict=True):
        mesh, opacity = meshes.mesh_voxels(mask), _FAINT if code == Code.IGNORED else 1
        points = _place_corners(block * mesh.vertices, box) + shift
        yield _Part(name, CATEGORIES[code].colour, points, mesh.triangles, opacity, block)


def _mesh_objects(pair: RegionPair, matching: Matching, names: dict[Code, str]) -> Iterator[_Part]:
    """Touching objects of one colour would look like one, so a line runs between them."""
    parts = list(_mesh_codes([object_codes.encode_objects(pair, matching)], pair.box, names))
    yield from parts
    seams = meshes.trace_seams(object_codes.number_objects(pair, matching), parts[0].block)
    if len(seams):
        yield _Part("Borders between objects", _SEAM, _place_corners(seams, pair.box), is_line=True)


def _mesh_surfaces(
    pair: RegionPair, metric: Metric, legend: Legend, names: dict[Code, str]
) -> Iterator[_Part]:
    marks = overlays.mark_surfaces(metric.select_surfaces(pair), legend.split or 0)
    box = boxes.grow(pair.box, 1)
    layers = [np.zeros(boxes.shape(box), np.uint8) for _ in range(2)]
    for layer, codes in zip(layers, overlays.SURFACE_CODES, strict=True):
        is_own = np.isin(marks.codes, codes)
        layer[tuple((marks.points[is_own] - boxes.origin(box)).T)] = marks.codes[is_own]
    masks = pair.reference.mask(box), pair.prediction.mask(box)
    if not counts_corners(metric) or sum(map(meshes.count_faces, masks)) > MOST_FACES:
        yield from _mesh_codes(layers, box, names, -0.5 if counts_corners(metric) else 0)
        return
    for mask, layer, codes, nudge in zip(
        masks, layers, overlays.SURFACE_CODES, (0, _NUDGE), strict=True
    ):
        for code in codes:
            mesh = meshes.mesh_elements(mask, layer == code)
            points = _place_corners(mesh.vertices, box) + nudge
            yield _Part(names[code], CATEGORIES[code].colour, points, mesh.triangles)


def _mesh_levels(pair: RegionPair) -> Iterator[_Part]:
    """Nested shells of the map. A mask is a map of 0 and 1, and so has one shell."""
    for level in list(_LEVELS) if pair.map else [max(_LEVELS)]:
        region, name = pair.cut(level).prediction, f"Probability above {level}"
        yield _mesh_region(region, name, *_LEVELS[level], MOST_FACES // len(_LEVELS))


def _mesh_mask(region: Region, code: Code, opacity: float) -> _Part:
    category = CATEGORIES[code]
    return _mesh_region(region, category.label, category.colour, opacity, _MOST_FAINT_FACES)


def _mesh_region(region: Region, name: str, colour: str, opacity: float, most: int) -> _Part:
    block, (mask,) = _fit_blocks([region.mask().view(np.uint8)], [1], most)
    mesh = meshes.mesh_voxels(mask)
    points = _place_corners(block * mesh.vertices, region.box)
    return _Part(name, colour, points, mesh.triangles, opacity, block)


def _fit_blocks(
    layers: Sequence[Array], codes: Sequence[int], most: int
) -> tuple[int, list[Array]]:
    """The smallest block at which there are at most so many faces, and each code's mask in it."""
    for block in count(1):
        coarse = [meshes.coarsen_codes(layer, block) for layer in layers]
        masks = [np.any([layer == np.uint8(code) for layer in coarse], axis=0) for code in codes]
        if sum(map(meshes.count_faces, masks)) <= most:
            break
    return block, masks


def _place_corners(corners: Floats, box: Box) -> Floats:
    return np.asarray(corners + boxes.origin(box) - 0.5)


def _place_in_space(points: Floats, grid: Grid) -> Floats:
    """In RAS+, or else along the array's axes, which then run against those of the scene."""
    placed = points @ find_world_steps(grid).T
    return np.asarray(-placed if grid.affine is None else placed + grid.affine[:3, 3])


def _draw_part(part: _Part, grid: Grid) -> Any:
    x, y, z = _place_in_space(part.points, grid).T.astype(np.float32)
    if part.is_line:
        line = {"color": part.colour, "width": 5}
        return go.Scatter3d(
            x=x, y=y, z=z, name=part.name, mode="lines", line=line, hoverinfo="skip"
        )
    if part.triangles is None or not len(x):
        # Plotly gives a trace without points no row in the legend.
        places = {"x": x, "y": y, "z": z} if len(x) else dict.fromkeys("xyz", (None,))
        marker = {"color": part.colour, "size": 1.6}
        return go.Scatter3d(**places, name=part.name, mode="markers", marker=marker)
    is_mirrored = np.linalg.det(find_world_steps(grid)) < 0
    i, j, k = part.triangles.T[:: -1 if is_mirrored else 1].astype(np.min_scalar_type(len(x)))
    return go.Mesh3d(
        {"x": x, "y": y, "z": z, "i": i, "j": j, "k": k},
        name=part.name,
        color=part.colour,
        opacity=part.opacity,
        lighting=_LIGHTING,
        lightposition=_LIGHT,
        showlegend=True,
        hoverinfo="skip" if part.opacity < 1 else "x+y+z",
    )


def _lay_out_scene(grid: Grid, parts: Sequence[_Part]) -> dict[str, Any]:
    """The ranges are fixed, so that nothing moves or stretches when a part is hidden."""
    points = np.concatenate([part.points for part in parts if not part.is_line])
    if not len(points):
        points = np.array(list(product(*((0, length - 1) for length in grid.shape))))
    placed = _place_in_space(points, grid)
    margin = 0.03 * np.ptp(placed, axis=0).max() + max(grid.spacing)
    ranges = np.stack([placed.min(axis=0) - margin, placed.max(axis=0) + margin], 1)
    titles = ["To the right", "To the front", "To the head"]
    if grid.affine is None:
        axes = np.abs(find_world_steps(grid)).argmax(axis=1)
        titles = [grid.axes[axis] if grid.axes else f"axis {axis}" for axis in axes]
        ranges = ranges[:, ::-1]
    lengths = np.ptp(ranges, axis=1)
    return {
        f"{axis}axis": {
            "title": f"{title} ({grid.unit})",
            "range": span,
        }
        | _AXIS
        for axis, title, span in zip("xyz", titles, ranges.tolist(), strict=True)
    } | {
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", lengths / lengths.max(), strict=True)),
        "camera": {"eye": {"x": 0, "y": 1.9, "z": 0}, "up": {"x": 0, "y": 0, "z": 1}},
    }
