"""A shaded picture of a whole volume of category codes, drawn with a depth buffer."""

from collections.abc import Sequence

import numpy as np
import PIL.Image
import PIL.ImageDraw

from segviz.core.arrays import Array, Floats
from segviz.core.grid import Grid
from segviz.core.run_lengths import find_storage_order
from segviz.viz.palette import BACKDROP, CATEGORIES, LETTERING, Code, parse_colour
from segviz.viz.planes import find_world_steps

# By the letters of the top, right, bottom and left edge: the directions down, to the right and
# away from the eye. The patient is seen from the front, from the feet and from the left.
_VIEWS = {
    "SLIR": np.array([[0, 0, -1], [-1, 0, 0], [0, -1, 0]]),
    "ALPR": np.array([[0, -1, 0], [-1, 0, 0], [0, 0, 1]]),
    "SPIA": np.array([[0, 0, -1], [0, -1, 0], [1, 0, 0]]),
}
_FRONT_BONUS = 1.5  # another view must show this many times as much
_MARGIN = 12  # pixels, which hold the letters
_LIGHT = np.array([-0.4, -0.35, -0.85])  # from above the left shoulder of the viewer
_NEIGHBOURS = np.indices((5, 5, 5)).reshape(3, -1).T - 2


def draw_projection(codes: Array, grid: Grid, side: int) -> Array:
    """Draw codes that are not all 0 as an RGB picture whose longer side is ``side``."""
    (rgb,), letters = draw_projections([codes], grid, side)
    return _write_letters(rgb, letters) if grid.orientation else rgb


def draw_projections(volumes: Sequence[Array], grid: Grid, side: int) -> tuple[list[Array], str]:
    """Draw volumes of one shape in one view and at one scale, and give the view's letters."""
    volumes, world_steps = [np.pad(codes, 2) for codes in volumes], find_world_steps(grid)
    outer = list(map(_list_outer_voxels, volumes))
    letters = _choose_view(np.concatenate(outer), world_steps)
    steps = _VIEWS[letters] @ world_steps
    everywhere, extent = np.concatenate(outer) @ steps.T, np.abs(steps).sum(axis=1)
    sizes = np.ptp(everywhere, axis=0) + extent
    scale = (side - 2 * _MARGIN) / sizes[:2].max()
    shape = np.maximum(1, np.ceil(sizes[:2] * scale - 1e-6)).astype(int) + 2 * _MARGIN
    colours = np.zeros((len(Code), 3))
    colours[list(CATEGORIES)] = [category.rgb for category in CATEGORIES.values()]

    def draw(codes: Array, voxels: Array) -> Array:
        places = voxels @ steps.T - everywhere.min(axis=0)
        nearest = _find_nearest(places[:, :2] * scale, extent[:2] * scale, places[:, 2])
        rows, columns = np.nonzero(nearest >= 0)
        seen, by_pixel = np.unique(nearest[rows, columns], return_inverse=True)
        light = _shade(codes, voxels[seen], steps) * (1 - 0.2 * places[seen, 2] / sizes.max())
        rgb = np.full((*shape, 3), parse_colour(BACKDROP), np.uint8)
        shaded = colours[codes[tuple(voxels[seen].T)]] * light[:, None]
        rgb[rows + _MARGIN, columns + _MARGIN] = np.rint(shaded)[by_pixel]
        return rgb

    return list(map(draw, volumes, outer)), letters


def _list_outer_voxels(codes: Array) -> Array:
    """The voxels with a face in the open. Ignored ones are left out, as they would hide others."""
    order = find_storage_order(codes)
    is_solid = np.ascontiguousarray(codes.transpose(order) > np.uint8(Code.IGNORED))
    places, flat = np.flatnonzero(is_solid), is_solid.ravel()
    is_inner = np.ones(len(places), bool)
    for stride in is_solid.strides:
        is_inner &= flat[places - stride] & flat[places + stride]
    return np.stack(np.unravel_index(places[~is_inner], is_solid.shape), 1)[:, np.argsort(order)]


def _choose_view(voxels: Array, world_steps: Floats) -> str:
    """The view with the largest silhouette, counted in cells that are the same for all views."""
    places = voxels @ world_steps.T
    cell = np.abs(world_steps).sum(axis=1).max()
    cells = np.rint((places - places.min(axis=0)) / cell).astype(np.int64)

    def rate(letters: str) -> float:
        rows, columns = np.abs(_VIEWS[letters][:2]) @ cells.T
        area = np.count_nonzero(np.bincount(rows * (columns.max() + 1) + columns))
        return float(area * (_FRONT_BONUS if letters == "SLIR" else 1))

    return max(_VIEWS, key=rate)


def _find_nearest(corners: Floats, size: Floats, depths: Floats) -> Array:
    """Per pixel, the nearest of the rectangles that touch it, or -1. So no twig is ever skipped."""
    order = np.argsort(depths)
    starts = np.floor(corners[order] + 1e-6).astype(np.int64)
    lasts = np.maximum(starts, np.floor(corners[order] + size - 1e-6).astype(np.int64))
    height, width = lasts.max(axis=0) + 1
    ranks, first_rank = np.arange(len(order)), np.full(height * width, len(order))
    tallest, widest = (lasts - starts).max(axis=0) + 1
    columns = np.minimum(starts[:, 1:] + np.arange(widest), lasts[:, 1:])
    for step in range(tallest):
        rows = np.minimum(starts[:, :1] + step, lasts[:, :1])
        np.minimum.at(first_rank, (rows * width + columns).ravel(), ranks.repeat(widest))
    return np.asarray(np.append(order, -1)[first_rank].reshape(height, width))


def _shade(codes: Array, voxels: Array, steps: Floats) -> Floats:
    """How bright each voxel is. Its normal points away from the solid voxels around it."""
    outwards = np.zeros(voxels.shape)
    for offset in _NEIGHBOURS:
        is_solid = codes[tuple((voxels + offset).T)] > Code.IGNORED
        outwards[is_solid] -= offset * np.exp(-(offset @ offset) / 3)
    # A twig of one voxel has no normal of its own, and faces the eye.
    normals = outwards @ np.linalg.inv(steps) * np.linalg.norm(steps, axis=0).min()
    normals[:, 2] = -np.abs(normals[:, 2]) - 1
    facing = normals @ _LIGHT / np.linalg.norm(normals, axis=1)
    return np.asarray(0.45 + 0.55 * facing.clip(0, 1))


def _write_letters(rgb: Array, letters: str) -> Array:
    picture, inset = PIL.Image.fromarray(rgb), _MARGIN / 2
    width, height = picture.size
    across = (width / 2, width - inset, width / 2, inset)
    down = (inset, height / 2, height - inset, height / 2)
    for letter, x, y in zip(letters, across, down, strict=True):
        PIL.ImageDraw.Draw(picture).text((x, y), letter, LETTERING, anchor="mm", font_size=13)
    return np.asarray(picture)
