"""Which values a label map holds, where and how often, from one pass over its runs."""

import math

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array
from segviz.core.boxes import Box
from segviz.core.errors import InputError

MAX_LABELS = 65_535
_SLAB_VOXELS = 1 << 22  # bounds the scratch memory when every voxel starts a run

_Tally = tuple[Array, Array, Array, Array]  # values, sizes, lowest indices, highest indices


def census(labels: Array) -> dict[int, tuple[Box, int]]:
    """The bounding box and voxel count of each non-zero value, however large the values are."""
    if labels.size == 0:
        return {}
    order = np.argsort([-abs(stride) for stride in labels.strides], kind="stable")
    stored = labels.transpose(order)
    step = max(1, _SLAB_VOXELS // math.prod(stored.shape[1:]))
    slabs = [_runs(stored[start : start + step], start) for start in range(0, len(stored), step)]
    values, sizes, lows, highs = _merged(
        *(np.concatenate(part) for part in zip(*slabs, strict=True))
    )
    if len(values) > MAX_LABELS:
        raise InputError(f"holds {len(values):,} labels; the limit is {MAX_LABELS:,}.")
    back = np.argsort(order)
    return {
        int(value): (boxes.between(low[back], high[back] + 1), int(size))
        for value, size, low, high in zip(values, sizes, lows, highs, strict=True)
    }


def _runs(slab: Array, start: int) -> _Tally:
    width = slab.shape[-1]
    rows = slab.reshape(-1, width)
    occupied = np.flatnonzero(np.bitwise_or.reduce(rows, axis=1))
    voxels = rows[occupied].ravel()
    begins = np.empty(len(voxels), bool)
    np.not_equal(voxels[1:], voxels[:-1], out=begins[1:])
    begins[::width] = True
    first = np.flatnonzero(begins)
    lengths = np.diff(first, append=len(voxels))
    labelled = voxels[first] != 0
    first, lengths = first[labelled], lengths[labelled]
    row, column = np.divmod(first, width)
    lows = np.stack([*np.unravel_index(occupied[row], slab.shape[:-1]), column], axis=1)
    lows[:, 0] += start
    highs = lows.copy()
    highs[:, -1] += lengths - 1
    return _merged(voxels[first], lengths, lows, highs)


def _merged(values: Array, sizes: Array, lows: Array, highs: Array) -> _Tally:
    if not len(values):
        return values, sizes, lows, highs
    order = np.argsort(values, kind="stable")
    values = values[order]
    groups = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    return (
        values[groups],
        np.add.reduceat(sizes[order], groups),
        np.minimum.reduceat(lows[order], groups),
        np.maximum.reduceat(highs[order], groups),
    )
