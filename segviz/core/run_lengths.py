"""Which values a label map holds, where and how often, from one pass over its runs."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segviz.core.arrays import Array, find_sparse
from segviz.core.boxes import Box
from segviz.core.errors import InputError
from segviz.core.spans import choose_index_type, cut_into_rows

MAX_LABELS = 65_535
_LARGEST_LABEL = 2**63 - 1  # tables and saved runs hold labels as int64
_CHUNK = 1 << 20  # voxels compared at a time, which stay in the processor's cache
_BLOCK_BYTES = 2048  # looked at together, since each look has a fixed cost


class Layout(NamedTuple):
    """How an array's voxels lie on one line: its axes from the slowest on, and their lengths."""

    order: tuple[int, ...]
    lengths: tuple[int, ...]

    @classmethod
    def of(cls, shape: tuple[int, ...], order: tuple[int, ...]) -> "Layout":
        return cls(order, tuple(shape[axis] for axis in order))

    @property
    def size(self) -> int:
        return math.prod(self.lengths)

    def flatten(self, runs: Array) -> Array:
        """From runs to their spans."""
        rows = np.zeros(len(runs), choose_index_type(self.size))
        for axis, length in enumerate(self.lengths[1:]):
            rows = (rows + runs[:, axis]) * length
        return np.stack([rows + runs[:, -2], rows + runs[:, -1]], axis=1)

    def unflatten(self, spans: Array) -> Array:
        """From spans that each keep to one row, to their runs."""
        runs, rest = np.empty((len(spans), len(self.order) + 1), np.int32), spans[:, 0].copy()
        for axis in reversed(range(1, len(self.order))):
            outer = rest // self.lengths[axis]  # which is far faster than divmod
            runs[:, axis], rest = rest - outer * self.lengths[axis], outer
        runs[:, 0], runs[:, -1] = rest, spans[:, 1] - spans[:, 0]
        runs[:, -1] += runs[:, -2]
        return runs


@dataclass(frozen=True, eq=False)
class RunLengths:
    """One value's voxels in an array.

    Each row of ``runs`` is a run's first voxel, with its axes in the layout's order, and then its
    end on the last of those axes. ``spans`` has the same runs as flat indices.
    """

    box: Box
    size: int
    runs: Array
    spans: Array
    layout: Layout

    @classmethod
    def of_spans(cls, spans: Array, layout: Layout) -> "RunLengths":
        """From at least one span."""
        return _describe_groups(cut_into_rows(spans, layout.lengths[-1]), np.array([0]), layout)[0]


def find_storage_order(array: Array) -> tuple[int, ...]:
    """The axes from the slowest in memory to the fastest."""
    return tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))


def encode_runs(labels: Array, order: tuple[int, ...] | None = None) -> dict[int, RunLengths]:
    """The runs of each non-zero value, however large the values are."""
    order = order or find_storage_order(labels)
    values, spans = _find_spans(np.ascontiguousarray(labels.transpose(order)))
    if not len(values):
        return {}
    if values.min() != values.max():
        by_value = np.argsort(values, kind="stable")
        values, spans = values.take(by_value), spans.take(by_value, axis=0)
    firsts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    if len(firsts) > MAX_LABELS:
        raise InputError(f"holds {len(firsts):,} labels; the limit is {MAX_LABELS:,}.")
    if (largest := int(values[-1])) > _LARGEST_LABEL:
        raise InputError(
            f"holds the label {largest}, but labels must be below 2⁶³. Renumber its labels."
        )
    groups = _describe_groups(spans, firsts, Layout.of(labels.shape, order))
    return dict(zip(values[firsts].tolist(), groups, strict=True))


def _describe_groups(spans: Array, firsts: Array, layout: Layout) -> list[RunLengths]:
    """Each group of spans begins at one of ``firsts``."""
    runs, back = layout.unflatten(spans), np.argsort(layout.order)
    sizes = np.add.reduceat(runs[:, -1] - runs[:, -2], firsts, dtype=np.int64)
    lows = np.stack([np.minimum.reduceat(each, firsts) for each in runs.T[:-1]], 1)
    highs = np.stack([np.maximum.reduceat(each, firsts) for each in (*runs.T[:-2], runs.T[-1])], 1)
    highs[:, :-1] += 1
    shares = itertools.starmap(slice, itertools.pairwise([*firsts.tolist(), len(runs)]))
    parts = lows[:, back].tolist(), highs[:, back].tolist(), sizes.tolist(), shares
    return [
        RunLengths(tuple(map(slice, low, high)), size, runs[share], spans[share], layout)
        for low, high, size, share in zip(*parts, strict=True)
    ]


def find_used_rows(rows: Array) -> Array:
    """List the rows of a C-ordered table that may hold anything but 0. A mask has few of them."""
    height, width = rows.shape
    together = math.ceil(_BLOCK_BYTES / (width * rows.itemsize))
    firsts = np.arange(0, height, together) * (width * rows.itemsize)
    is_used = np.maximum.reduceat(rows.ravel().view(np.uint8), firsts) > 0
    return np.flatnonzero(is_used.repeat(together)[:height])


def _find_spans(labels: Array) -> tuple[Array, Array]:
    """The value and the span of every non-zero run along the last axis."""
    if not labels.size:
        return labels.ravel(), labels.ravel()
    width, index_type = labels.shape[-1], choose_index_type(labels.size)
    rows = labels.reshape(-1, width)
    used, step = find_used_rows(rows), max(1, _CHUNK // width)
    begins = np.ones(min(step, len(used)) * width + 1, bool)
    values, spans = [rows[0, :0]], [np.zeros((0, 2), index_type)]
    for first in range(0, len(used), step):
        own = used[first : first + step]
        skipped = (own - np.arange(len(own))) * width
        has_holes = skipped[0] != skipped[-1]
        chunk = (rows.take(own, axis=0) if has_holes else rows[own[0] : own[-1] + 1]).ravel()
        np.not_equal(chunk[1:], chunk[:-1], out=begins[1 : len(chunk)])
        begins[::width] = True
        edges = find_sparse(begins[: len(chunk) + 1])
        found = chunk.take(edges[:-1])
        kept = (found != 0).nonzero()[0]
        starts, ends = edges.take(kept), edges[1:].take(kept)
        shifts = skipped.take(starts // width)
        values.append(found.take(kept))
        spans.append(np.stack([starts + shifts, ends + shifts], axis=1, dtype=index_type))
    return np.concatenate(values), np.concatenate(spans)
