"""Which values a label map holds, where and how often, from one pass over its runs."""

from dataclasses import dataclass

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array
from segviz.core.boxes import Box
from segviz.core.errors import InputError

MAX_LABELS = 65_535
_CHUNK = 1 << 20  # voxels compared at a time, which stay in the processor's cache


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
    firsts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    if len(firsts) > MAX_LABELS:
        raise InputError(f"holds {len(firsts):,} labels; the limit is {MAX_LABELS:,}.")
    sizes = np.add.reduceat(runs[:, -1] - runs[:, -2], firsts, dtype=np.int64)
    lows = np.stack([np.minimum.reduceat(each, firsts) for each in runs.T[:-1]], 1)
    highs = np.stack(
        [np.maximum.reduceat(each, firsts) for each in (*(runs.T[:-2] + 1), runs.T[-1])], 1
    )
    runs -= np.c_[lows, lows[:, -1]].repeat(np.diff(firsts, append=len(runs)), axis=0)
    back = np.argsort(order)
    parts = values[firsts].tolist(), lows[:, back].tolist(), highs[:, back].tolist(), sizes.tolist()
    return {
        value: RunLengths(boxes.between(low, high), size, own, order)
        for value, low, high, size, own in zip(*parts, np.split(runs, firsts[1:]), strict=True)
    }


def _find_runs(labels: Array) -> tuple[Array, Array]:
    """The value and the place of every non-zero run along the last axis."""
    flat, width = labels.ravel(), labels.shape[-1]
    if not flat.size:
        return flat, flat
    step = max(1, _CHUNK // width) * width
    begins = np.ones(min(step, flat.size) + 1, bool)
    values, starts, ends = [flat[:0]], [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
    for offset in range(0, flat.size, step):
        chunk = flat[offset : offset + step]
        if not (chunk.max() if chunk.dtype.kind == "u" else chunk.any()):
            continue
        own = begins[: len(chunk) + 1]
        np.not_equal(chunk[1:], chunk[:-1], out=own[1:-1])
        own[::width] = True
        edges = own.nonzero()[0]
        found = chunk[edges[:-1]]
        kept = found.nonzero()[0]
        values.append(found[kept])
        starts.append((edges[kept] + offset).astype(np.int32))
        ends.append((edges[kept + 1] + offset).astype(np.int32))
    rest = np.concatenate(starts)
    runs = np.empty((len(rest), labels.ndim + 1), np.int32)
    lengths = np.concatenate(ends) - rest
    for axis in reversed(range(labels.ndim)):
        rest, runs[:, axis] = np.divmod(rest, labels.shape[axis])
    runs[:, -1] = runs[:, -2] + lengths
    return np.concatenate(values), runs
