"""Surface elements and distances in 2D, in plain NumPy: a picture waits for no compiler."""

import math
from collections.abc import Callable

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Points, find_sparse
from segviz.core.region import Region

_MOST_PROBES, _LEAST_PROBES = 20, 100_000  # per point and in all, before other ways are faster
_BAND_PIXELS, _BAND_POINTS = 250_000, 200_000  # so that a band's arrays stay in the cache
_MOST_ROWS, _PROBES_AT_ONCE = 160, 5000
_VOXELS_PER_QUERY = 50  # a transform does about as many in the time of one query of a tree


def find_elements(region: Region) -> tuple[Points, Array]:
    """The mixed corners in C order, and their codes."""
    rows, columns = boxes.grow(region.box, 1)
    height = _BAND_PIXELS // (columns.stop - columns.start) + 1
    bands = [
        _find_elements_in(region, (slice(top, min(top + height + 1, rows.stop)), columns))
        for top in range(rows.start, rows.stop - 1, height)
    ]
    corners, codes = map(np.concatenate, zip(*bands, strict=True))
    return corners, codes


def _find_elements_in(region: Region, box: boxes.Box) -> tuple[Points, Array]:
    mask = region.mask(box).view(np.uint8)
    pairs = mask[:, 1:] * np.uint8(2)
    pairs |= mask[:, :-1]
    codes = pairs[1:] * np.uint8(4)
    codes |= pairs[:-1]
    mixed = find_sparse(codes - np.uint8(1) < 14)
    rows = mixed // codes.shape[1]
    columns = mixed - rows * codes.shape[1]
    corners = np.stack([rows + box[0].start + 1, columns + box[1].start + 1], 1, dtype=np.int32)
    return corners, codes.take(mixed)


def measure_distances(points: Points, targets: Points, spacing: tuple[float, ...]) -> Floats:
    """From each point to its nearest target. Both are in C order."""
    squared, rows = np.full(len(points), np.inf), np.ascontiguousarray(targets[:, 0])
    for start in range(0, len(points), _BAND_POINTS):
        band = points[start : start + _BAND_POINTS]
        first, stop = np.searchsorted(rows, [band[0, 0] - _MOST_ROWS, band[-1, 0] + _MOST_ROWS + 1])
        if first < stop:
            squared[start : start + len(band)] = _search_nearby_rows(
                band, targets[first:stop], spacing
            )
    if len(left := np.flatnonzero(np.isinf(squared))):
        squared[left] = ((_search_far(points[left], targets, spacing) * spacing) ** 2).sum(axis=1)
    return np.asarray(np.sqrt(squared))


def sum_by_distance(distances: Floats, areas: Floats) -> tuple[Floats, Floats]:
    """Fewer entries with the same area at each distance. A lattice has few distinct ones."""
    slots = (distances.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> 52).view(np.int64)
    kept = np.zeros(4096)
    kept[slots] = distances
    clashes = (kept.take(slots) != distances).nonzero()[0]
    slots[clashes] = np.arange(len(clashes)) + len(kept)
    used = np.bincount(slots).nonzero()[0]
    sums = np.asarray(np.bincount(slots, areas), np.float64)
    return np.append(kept, distances[clashes])[used], sums[used]


def _search_nearby_rows(points: Points, targets: Points, spacing: tuple[float, ...]) -> Floats:
    """Squared distances, row by row outwards; infinite where a further row might be nearer."""
    left_edge = min(points[:, 1].min(), targets[:, 1].min())
    width = int(max(points[:, 1].max(), targets[:, 1].max()) - left_edge) + 1
    corner = targets[0, 0] - 1, left_edge  # so that an empty row comes first
    rows, columns = (points[:, axis] - corner[axis] for axis in range(2))
    find_column = _make_column_lookup(
        targets[:, 0] - corner[0], targets[:, 1] - corner[1], width, len(points)
    )
    places, squares = rows * np.int64(width) + columns, (np.arange(width + 1) * spacing[1]) ** 2
    squares[width] = np.inf
    squared = squares.take(np.abs(find_column(places) - columns), mode="clip")
    left, best, probes, away = np.arange(len(points)), squared, _MOST_PROBES * len(points), 1
    while True:
        is_open = (best > (away * spacing[0]) ** 2).nonzero()[0]
        left, places, columns, best = (each.take(is_open) for each in (left, places, columns, best))
        if not len(left) or probes < -_LEAST_PROBES or away > _MOST_ROWS:
            break
        # Few points look at several rows at once, since each look has a fixed cost.
        count = min(1 + _PROBES_AT_ONCE // len(left), _MOST_ROWS + 1 - away)
        steps = np.arange(away, away + count)[:, None]
        above, below = (np.abs(find_column(places + x * steps) - columns) for x in (-width, width))
        found = squares.take(np.minimum(above, below), mode="clip") + (steps * spacing[0]) ** 2
        squared[left] = best = np.minimum(best, found.min(axis=0))
        probes, away = probes - 2 * found.size, away + count
    squared[left] = np.inf
    return np.asarray(squared)


def _make_column_lookup(
    rows: Array, columns: Array, width: int, queries: int
) -> Callable[[Array], Array]:
    """For any flat index, the column of the nearest target in its row; from a table if that pays.

    In a row without targets, the answer is a column more than ``width`` away. Row 0 has none.
    """
    empty = np.flatnonzero(np.bincount(rows, minlength=rows[-1] + 2) == 0)
    at = np.searchsorted(rows, empty)
    rows, columns = np.insert(rows, at, empty), np.insert(columns, at, 2 * width)
    # A target is the nearest up to halfway to the next, or to the end of its row.
    ends = np.full(len(rows), width, np.int64)
    np.copyto(ends[:-1], (columns[:-1] + columns[1:]) // 2 + 1, where=rows[:-1] == rows[1:])
    ends += rows * np.int64(width)
    if ends[-1] > min(200 * queries, 2**26):
        return lambda places: columns.take(np.searchsorted(ends, places, "right"), mode="clip")
    table = columns.astype(np.min_scalar_type(2 * width)).repeat(np.diff(ends, prepend=0))
    return lambda places: table.take(places, mode="clip")


def _search_far(points: Points, targets: Points, spacing: tuple[float, ...]) -> Array:
    """From each point's nearest target to it: by a tree for few, by a transform for many."""
    axes = [np.concatenate(each) for each in zip(points.T, targets.T, strict=True)]
    start, shape = np.array([(each.min(), np.ptp(each) + 1) for each in axes]).T
    if len(points) * _VOXELS_PER_QUERY < math.prod(shape.tolist()):
        tree = scipy.spatial.cKDTree(
            targets * spacing, 128, compact_nodes=False, balanced_tree=False
        )
        _, nearest = tree.query(points * spacing)
        return np.asarray(points - targets[nearest])
    is_free = np.ones(shape, bool)
    is_free[tuple((targets - start).T)] = False
    features = scipy.ndimage.distance_transform_edt(
        is_free, spacing, return_distances=False, return_indices=True
    )
    return np.asarray(points - start - features[:, *(points - start).T].T)
