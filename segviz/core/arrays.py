"""Names for the kinds of array that segviz passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Points = NDArray[np.int32]
"""Shape (n, ndim): indices of voxels, or of voxel corners."""


def unravel_points(flat: Array, shape: tuple[int, ...], origin: tuple[int, ...]) -> Points:
    """Turn flat indices into an array of ``shape``, which starts at ``origin``, into points."""
    points = np.empty((len(flat), len(shape)), np.int32)
    for axis, index in enumerate(np.unravel_index(flat, shape)):
        points[:, axis] = index + origin[axis]
    return points


def make_zeros(shape: tuple[int, ...], dtype: type, order: tuple[int, ...] | None) -> Array:
    """``order`` lists the axes from the slowest in memory to the fastest. By default it is C's."""
    if order is None:
        return np.zeros(shape, dtype)
    return np.zeros([shape[axis] for axis in order], dtype).transpose(np.argsort(order))


def find_sparse(mask: Mask) -> Array:
    """Like ``flatnonzero``, but faster where few are true, as it skips eight bytes at a time."""
    flat = mask.ravel()
    whole = len(flat) - len(flat) % 8
    words = flat[:whole].view(np.uint64)
    is_used = words != 0
    if np.count_nonzero(is_used) >= len(words) // 3:
        return flat.nonzero()[0]
    used = is_used.nonzero()[0]
    found = words.take(used).view(bool).nonzero()[0]
    found = used.take(found >> 3) << 3 | found & 7
    return np.concatenate([found, flat[whole:].nonzero()[0] + whole])


def view_words(memory: Array) -> Array:
    """View bytes as overlapping words: word ``i`` is byte ``i`` and the seven after it."""
    return np.ndarray(len(memory) - 7, "<i8", memory, strides=(1,))


def protect(*arrays: Array) -> None:
    """Make arrays read-only. All metrics share a pair's evidence, a user's own among them."""
    for array in arrays:
        array.flags.writeable = False


def list_ranges(firsts: Array, counts: Array) -> Array:
    """All ``arange(first, first + count)``, one after the other."""
    return np.asarray(np.arange(counts.sum()) + (firsts - counts.cumsum() + counts).repeat(counts))
