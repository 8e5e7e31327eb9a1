"""Surface elements and distances in 2D, in plain NumPy: a picture waits for no compiler."""

import math
from collections.abc import Callable
from itertools import count

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Points
from segviz.core.region import Region

_MOST_PROBES, _LEAST_PROBES = 20, 100_000  # per point and in all, before other ways are faster
_BAND_PIXELS, _BAND_POINTS = 500_000, 200_000  # so that a band's arrays stay in the cache
_MOST_ROWS = 160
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
    mixed = np.flatnonzero(codes - np.uint8(1) < 14)
    corners = np.stack(np.divmod(mixed.astype(np.int32), codes.shape[1]), axis=1)
    return corners + np.array(boxes.origin(box), np.int32) + 1, codes.ravel()[mixed]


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


def _search_nearby_rows(points: Points, targets: Points, spacing: tuple[float, ...]) -> Floats:
    """Squared distances, row by row outwards; infinite where a further row might be nearer."""
    left_edge = min(points[:, 1].min(), targets[:, 1].min())
    width = int(max(points[:, 1].max(), targets[:, 1].max()) - left_edge) + 1
    # Rows lie on one line, with gaps between them that no distance within a row spans.
    keys, line = (
        (each[:, 0] - targets[0, 0]).astype(np.int64) * 2 * width + (each[:, 1] - left_edge)
        for each in (points, targets)
    )
    nearest, squares = (
        _make_nearest_lookup(line, len(points)),
        np.r_[np.arange(width) * spacing[1], np.inf] ** 2,
    )
    squared = squares.take(np.abs(nearest(keys) - keys), mode="clip")
    left, best, probes = np.arange(len(points)), squared, _MOST_PROBES * len(points)
    for away in count(1):
        gap = (away * spacing[0]) ** 2
        is_open = np.flatnonzero(best > gap)
        left, keys, best = left[is_open], keys[is_open], best[is_open]
        probes -= 2 * len(left) + 1000
        if not len(left) or probes < -_LEAST_PROBES or away > _MOST_ROWS:
            break
        above, below = (
            np.abs(nearest(row) - row) for row in (keys - away * 2 * width, keys + away * 2 * width)
        )
        squared[left] = best = np.minimum(
            best, squares.take(np.minimum(above, below), mode="clip") + gap
        )
    squared[left] = np.inf
    return np.asarray(squared)


def _make_nearest_lookup(line: Array, queries: int) -> Callable[[Array], Array]:
    """For any place, the nearest of these ascending ones; from a table if that pays."""
    ends = (line[:-1] + line[1:]) // 2 + 1
    if line[-1] > min(200 * queries, 2**26):
        return lambda places: line[np.searchsorted(ends, places, "right")]
    table = line.astype(np.int32).repeat(np.diff(ends, prepend=0, append=line[-1] + 1))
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
