"""Exact distances between two sets of lattice points in 3D, both in C order.

Most points have a partner a few rows away, and a search outwards finds it. The rest go through a
distance transform that is evaluated only where they lie, so no arrangement is slow.
"""

from functools import lru_cache

import numpy as np
from numba import njit

from segviz.core.arrays import Array, Floats, Points
from segviz.core.compiled.caching import kernel
from segviz.core.compiled.elements import find_row_starts
from segviz.core.compiled.nearby import search_nearby

_FIRST_ROWS, _MOST_ROWS = 128, 1024


def measure_distances(points: Points, targets: Points, spacing: tuple[float, ...]) -> Floats:
    steps, gaps = _list_nearby_rows(*spacing[:2])
    found = np.empty(len(points))
    left = search_nearby(points, targets, steps[:_FIRST_ROWS], gaps, spacing[2], found)
    if not len(left):
        return found
    rows, columns = find_row_starts(targets), np.count_nonzero(np.bincount(points[left, 2]))
    # Searching further pays only while it costs less than the transform would.
    if len(left) * _MOST_ROWS <= 20 * columns * len(rows[0]):
        left = _search(points, left, targets, *rows, steps[:_MOST_ROWS], gaps, spacing[2], found)
    if not len(left):
        return found
    keys = (points[left, axis] for axis in (1, 2))
    by_column = left[np.lexsort([key.astype(np.min_scalar_type(key.max())) for key in keys])]
    _transform(points, by_column, targets, *rows, np.array(spacing, float), found)
    return found


@lru_cache(16)
def _list_nearby_rows(thickness: float, height: float) -> tuple[Array, Floats]:
    """Steps to other rows, the nearest first, and their squared lengths."""
    radius = np.sqrt(_MOST_ROWS * thickness * height) + max(thickness, height)
    reach = [min(int(radius / size), _MOST_ROWS) for size in (thickness, height)]
    steps = np.mgrid[-reach[0] : reach[0] + 1, -reach[1] : reach[1] + 1].reshape(2, -1).T
    gaps = ((steps * (thickness, height)) ** 2).sum(axis=1)
    order = np.argsort(gaps, kind="stable")[: _MOST_ROWS + 1]
    return np.ascontiguousarray(steps[order], np.int32), gaps[order]


@njit(inline="always")
def _measure_along_row(targets: Points, first: int, stop: int, x: int) -> int:
    """How many steps from x the nearest target of a row is."""
    at, length = first, stop - first
    while length > 1:  # to the last target that is not past x, without a branch to mispredict
        half = length >> 1
        at += half * (targets[at + half, 2] <= x)
        length -= half
    return int(min(abs(targets[at, 2] - x), abs(targets[min(at + 1, stop - 1), 2] - x)))


@kernel
def _search(
    points: Points,
    chosen: Array,
    targets: Points,
    starts: Array,
    z0: int,
    y0: int,
    depth: int,
    height: int,
    steps: Array,
    gaps: Floats,
    width: float,
    found: Floats,
) -> Array:
    """Returns the chosen points for which a row further out might still be nearer."""
    left, count = np.empty_like(chosen), 0
    for index in chosen:
        z, y, x = points[index, 0] - z0, points[index, 1] - y0, points[index, 2]
        best = np.inf
        for step in range(len(steps)):
            plane, row = z + steps[step, 0], y + steps[step, 1]
            if 0 <= plane < depth and 0 <= row < height:
                first, stop = starts[plane * height + row], starts[plane * height + row + 1]
                if first < stop:
                    best = min(
                        best,
                        gaps[step] + (_measure_along_row(targets, first, stop, x) * width) ** 2,
                    )
            if best <= gaps[step + 1]:
                found[index] = np.sqrt(best)
                break
        else:
            left[count] = index
            count += 1
    return left[:count]


@njit(inline="always")
def _push_parabola(
    places: Array,
    heights: Floats,
    edges: Floats,
    top: int,
    place: int,
    height: float,
    weight: float,
) -> int:
    """Add a parabola to a lower envelope whose last is ``top``. Each rules from its edge on."""
    edge = -np.inf
    while top >= 0:
        edge = ((height - heights[top]) / weight / (place - places[top]) + place + places[top]) / 2
        if edge > edges[top]:
            break
        top -= 1
    places[top + 1], heights[top + 1], edges[top + 1] = place, height, edge if top >= 0 else -np.inf
    return top + 1


@kernel
def _transform(
    points: Points,
    chosen: Array,
    targets: Points,
    starts: Array,
    z0: int,
    y0: int,
    depth: int,
    height: int,
    spacing: Floats,
    found: Floats,
) -> None:
    """``chosen`` is sorted by x, then y, then z. Each x is one two-dimensional problem."""
    sz, sy, sx = spacing
    places, heights, edges = (
        np.empty((depth, height), np.int64),
        np.empty((depth, height)),
        np.empty((depth, height)),
    )
    tops, cursors = np.empty(depth, np.int64), np.empty(depth, np.int64)
    planes, levels, bounds = np.empty(depth, np.int64), np.empty(depth), np.empty(depth)
    x = y = top = cursor = -1
    for index in chosen:
        if points[index, 2] != x:
            x, y = points[index, 2], -1
            for plane in range(depth):
                own = places[plane], heights[plane], edges[plane]
                last = -1
                for row in range(height):
                    first, stop = starts[plane * height + row], starts[plane * height + row + 1]
                    if first < stop:
                        squared = (_measure_along_row(targets, first, stop, x) * sx) ** 2
                        last = _push_parabola(
                            own[0], own[1], own[2], last, y0 + row, squared, sy * sy
                        )
                tops[plane], cursors[plane] = last, 0
        if points[index, 1] != y:
            y, top, cursor = points[index, 1], -1, 0
            for plane in range(depth):
                if tops[plane] >= 0:
                    at = cursors[plane]
                    while at < tops[plane] and edges[plane, at + 1] < y:
                        at += 1
                    cursors[plane] = at
                    squared = heights[plane, at] + ((y - places[plane, at]) * sy) ** 2
                    top = _push_parabola(planes, levels, bounds, top, z0 + plane, squared, sz * sz)
        z = points[index, 0]
        while cursor < top and bounds[cursor + 1] < z:
            cursor += 1
        found[index] = np.sqrt(levels[cursor] + ((z - planes[cursor]) * sz) ** 2)


@kernel
def sum_by_distance(distances: Floats, areas: Floats) -> tuple[Floats, Floats]:
    """Fewer entries with the same area at each distance. A lattice has few distinct ones."""
    slots = np.full(4096, -1, np.int64)
    kept, sums, count = np.empty(len(areas)), np.empty(len(areas)), 0
    bits = distances.view(np.uint64)
    for index in range(len(areas)):
        slot = bits[index] * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(52)
        if slots[slot] >= 0 and kept[slots[slot]] == distances[index]:
            sums[slots[slot]] += areas[index]
        else:
            slots[slot], kept[count], sums[count] = count, distances[index], areas[index]
            count += 1
    return kept[:count], sums[:count]
