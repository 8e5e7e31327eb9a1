"""Which values a label map holds, where and how often, from one pass over its runs."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from segviz.core.arrays import Array
from segviz.core.boxes import Box
from segviz.core.errors import InputError

MAX_LABELS = 65_535
_LARGEST_LABEL = 2**63 - 1  # tables and saved runs hold labels as int64
_CHUNK = 1 << 20  # voxels compared at a time, which stay in the processor's cache
_BLOCK_BYTES = 2048  # looked at together, since each look has a fixed cost


@dataclass(frozen=True, eq=False)
class RunLengths:
    """One value's voxels.

    Each row of ``runs`` is a run's first voxel, counted from the box and with its axes in
    ``order``, and then its end on the last of those axes.
    """

    box: Box
    size: int
    runs: Array
    order: tuple[int, ...]


def find_storage_order(array: Array) -> tuple[int, ...]:
    """The axes from the slowest in memory to the fastest."""
    return tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))


def encode_runs(labels: Array, order: tuple[int, ...] | None = None) -> dict[int, RunLengths]:
    """The runs of each non-zero value, however large the values are."""
    order = order or find_storage_order(labels)
    values, runs = _find_runs(np.ascontiguousarray(labels.transpose(order)))
    if not len(values):
        return {}
    if values.min() != values.max():
        by_value = np.argsort(values, kind="stable")
        values, runs = values[by_value], runs.take(by_value, axis=0)
    firsts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    if len(firsts) > MAX_LABELS:
        raise InputError(f"holds {len(firsts):,} labels; the limit is {MAX_LABELS:,}.")
    if (largest := int(values[-1])) > _LARGEST_LABEL:
        raise InputError(
            f"holds the label {largest}, but labels must be below 2⁶³. Renumber its labels."
        )
    sizes = np.add.reduceat(runs[:, -1] - runs[:, -2], firsts, dtype=np.int64)
    lows = np.stack([np.minimum.reduceat(each, firsts) for each in runs.T[:-1]], 1)
    highs = np.stack(
        [np.maximum.reduceat(each, firsts) for each in (*(runs.T[:-2] + 1), runs.T[-1])], 1
    )
    runs -= np.hstack([lows, lows[:, -1:]]).repeat(np.diff(firsts, append=len(runs)), axis=0)
    back = np.argsort(order)
    parts = values[firsts].tolist(), lows[:, back].tolist(), highs[:, back].tolist(), sizes.tolist()
    shares = itertools.pairwise([*firsts.tolist(), len(runs)])
    return {
        value: RunLengths(tuple(map(slice, low, high)), size, runs[first:end], order)
        for value, low, high, size, (first, end) in zip(*parts, shares, strict=True)
    }


def find_used_rows(rows: Array) -> Array:
    """List the rows of a C-ordered table that may hold anything but 0. A mask has few of them."""
    height, width = rows.shape
    together = math.ceil(_BLOCK_BYTES / (width * rows.itemsize))
    firsts = np.arange(0, height, together) * (width * rows.itemsize)
    is_used = np.maximum.reduceat(rows.ravel().view(np.uint8), firsts) > 0
    return np.flatnonzero(is_used.repeat(together)[:height])


def _find_runs(labels: Array) -> tuple[Array, Array]:
    """The value and the place of every non-zero run along the last axis."""
    if not labels.size:
        return labels.ravel(), labels.ravel()
    width = labels.shape[-1]
    rows = labels.reshape(-1, width)
    used, step = find_used_rows(rows), max(1, _CHUNK // width)
    begins = np.ones(min(step, len(used)) * width + 1, bool)
    values, starts, ends = [rows[0, :0]], [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
    for first in range(0, len(used), step):
        chunk = rows.take(used[first : first + step], axis=0).ravel()
        own = begins[: len(chunk) + 1]
        np.not_equal(chunk[1:], chunk[:-1], out=own[1:-1])
        own[::width] = True
        edges = own.nonzero()[0]
        found = chunk[edges[:-1]]
        kept = found.nonzero()[0]
        values.append(found[kept])
        starts.append((edges[kept] + first * width).astype(np.int32))
        ends.append((edges[kept + 1] + first * width).astype(np.int32))
    start = np.concatenate(starts)
    runs = np.empty((len(start), labels.ndim + 1), np.int32)
    among_used, runs[:, -2] = np.divmod(start, width)
    runs[:, -1] = runs[:, -2] + np.concatenate(ends) - start
    row = used.astype(np.int32).take(among_used)
    for axis in reversed(range(labels.ndim - 1)):
        row, runs[:, axis] = np.divmod(row, labels.shape[axis])
    return np.concatenate(values), runs
