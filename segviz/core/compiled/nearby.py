"""Distances to targets that are close by, from one bit for each place of the lattice."""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from segviz.core.arrays import Array, Floats, Points, view_words
from segviz.core.compiled.caching import kernel

# Each is one instruction. Numba supplies their first argument, which their types do not say.
leading_zeros: Any = numbers.leading_zeros
trailing_zeros: Any = numbers.trailing_zeros
_REACH = 28  # one word holds this many columns on either side, wherever in a byte it begins
_PATIENCE = 20  # a point that has met no target in so many rows is most likely far from all


def search_nearby(
    points: Points, targets: Points, steps: Array, gaps: Floats, width: float, found: Floats
) -> Array:
    """Fill in ``found``, and return the points for which a target further out might be nearer.

    ``steps`` lead to other rows, the nearest first. ``gaps`` are their squared lengths, and that of
    the next step. ``width`` is the spacing along a row.
    """
    margin = np.append(np.abs(steps).max(axis=0), _REACH)
    low, high = _find_bounds(points)
    corner = low - margin
    shape = high + margin + 1 - corner
    row = -(-shape[2] // 8)
    strides = np.array([shape[1] * row, row])
    bits = np.zeros(shape[0] * strides[0] + 8, np.uint8)
    _set_bits(targets, corner, shape, strides, bits)
    squares = (np.arange(_REACH + 1) * width) ** 2
    words, jumps = view_words(bits), steps @ strides
    return _probe(points, corner, strides, words, jumps, gaps, squares, found)


@kernel
def _find_bounds(points: Points) -> tuple[tuple[int, int, int], tuple[int, int, int]]:
    y0 = y1 = points[0, 1]
    x0 = x1 = points[0, 2]
    for index in range(len(points)):
        y, x = points[index, 1], points[index, 2]
        y0, y1, x0, x1 = min(y0, y), max(y1, y), min(x0, x), max(x1, x)
    return (points[0, 0], y0, x0), (points[-1, 0], y1, x1)


@kernel
def _set_bits(targets: Points, corner: Array, shape: Array, strides: Array, bits: Array) -> None:
    z0, y0, x0, plane, row = corner[0], corner[1], corner[2], strides[0], strides[1]
    depth, height, width = shape[0], shape[1], shape[2]
    for index in range(len(targets)):
        z, y, x = targets[index, 0] - z0, targets[index, 1] - y0, targets[index, 2] - x0
        if 0 <= z < depth and 0 <= y < height and 0 <= x < width:
            bits[np.uint64(z * plane + y * row + (x >> 3))] |= 1 << (x & 7)


@kernel
def _probe(
    points: Points,
    corner: Array,
    strides: Array,
    words: Array,
    jumps: Array,
    gaps: Floats,
    squares: Floats,
    found: Floats,
) -> Array:
    left, count = np.empty(len(points), np.int32), 0
    for index in range(len(points)):
        z, y = points[index, 0] - corner[0], points[index, 1] - corner[1]
        x = points[index, 2] - corner[2] - _REACH
        start, best, is_sure = z * strides[0] + y * strides[1] + (x >> 3), np.inf, False
        for step in range(len(jumps)):
            # The point's column is bit _REACH. Targets are made up at both ends of the window.
            window = words[np.uint64(start + jumps[step])] >> (x & 7) | 1 | 1 << (2 * _REACH)
            away = min(trailing_zeros(window >> _REACH), leading_zeros(window << (63 - _REACH)))
            best = min(best, gaps[step] + squares[np.uint64(away)])
            if best <= gaps[step + 1]:
                is_sure = best < squares[_REACH]
                break
            if step == _PATIENCE and best >= squares[_REACH]:
                break
        if is_sure:
            found[index] = np.sqrt(best)
        else:
            left[count] = index
            count += 1
    return left[:count]
