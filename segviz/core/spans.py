"""Sets of voxels as spans of flat indices, so that set operations cost only their surface.

A table of spans has a start and an end in each row. Its spans ascend, and none overlaps another.
"""

from collections.abc import Sequence

import numpy as np

from segviz.core.arrays import Array, Mask, list_ranges


def choose_index_type(length: int) -> type[np.int32 | np.int64]:
    return np.int32 if length < 2**31 else np.int64


def count(spans: Array) -> int:
    return int((spans[:, 1] - spans[:, 0]).sum())


def count_shared(first: Array, second: Array) -> int:
    edges = np.concatenate([first, second]).reshape(-1)
    both = count(edges.reshape(-1, 2))
    # A stable sort merges. Each edge then enters or leaves what lies in just one of the two.
    edges.sort(kind="stable")
    return (both - count(edges.reshape(-1, 2))) // 2


def find_gaps(tables: Sequence[Array], length: int) -> Array:
    """What lies in none of the tables, which may overlap each other, from 0 up to ``length``."""
    bounds = np.array([[length, 0]], choose_index_type(length))
    # Starts and ends are sorted apart: where a gap opens, as many spans have ended as begun.
    starts, ends = (np.sort(x, kind="stable") for x in np.concatenate([bounds, *tables]).T)
    gaps = (ends < starts).nonzero()[0]
    return np.stack([ends.take(gaps), starts.take(gaps)], axis=1)


def intersect(first: Array, second: Array) -> Array:
    firsts = np.searchsorted(second[:, 1], first[:, 0], "right")
    counts = np.searchsorted(second[:, 0], first[:, 1]) - firsts
    met = second.take(list_ranges(firsts, counts), axis=0)
    return _clip(first.repeat(counts, axis=0), met[:, 0], met[:, 1])


def cut_into_rows(spans: Array, width: int) -> Array:
    firsts = spans[:, 0] // width
    counts = (spans[:, 1] - 1) // width - firsts + 1
    starts = list_ranges(firsts, counts) * width
    return _clip(spans.repeat(counts, axis=0), starts, starts + width)


def paint(spans: Array, length: int) -> Mask:
    lengths = np.diff(spans.ravel(), prepend=0, append=length)
    return np.asarray((np.arange(len(lengths)) % 2 == 1).repeat(lengths))


def _clip(spans: Array, starts: Array, ends: Array) -> Array:
    clipped = np.maximum(spans[:, 0], starts), np.minimum(spans[:, 1], ends)
    return np.stack(clipped, axis=1, dtype=spans.dtype)
