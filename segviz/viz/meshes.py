"""Triangle meshes of voxel faces. Corner ``i`` lies between voxels ``i - 1`` and ``i``."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from segviz.core.arrays import Array, Floats, Mask


@dataclass(frozen=True)
class Mesh:
    """Vertices in units of corners. Seen from outside, each triangle runs anticlockwise."""

    vertices: Floats
    triangles: Array


def count_faces(mask: Mask) -> int:
    padded = np.pad(mask, 1)
    return sum(int(np.count_nonzero(np.diff(padded, axis=axis))) for axis in range(3))


def mesh_voxels(mask: Mask) -> Mesh:
    """The closed surface of a mask."""
    return _join_squares(_list_faces(mask), 1)


def mesh_elements(mask: Mask, is_chosen: Mask) -> Mesh:
    """The part of a mask's surface that belongs to the chosen corners.

    A surface element is drawn as the quarters of the faces that meet at its corner.
    """

    def list_quarters() -> Iterator[tuple[int, bool, Array]]:
        for axis, is_forward, faces in _list_faces(mask):
            shifts = [np.insert(shift, axis, 0) for shift in product((0, 1), repeat=2)]
            quarters = [2 * faces[is_chosen[tuple((faces + x).T)]] + x for x in shifts]
            yield axis, is_forward, np.concatenate(quarters)

    return _join_squares(list_quarters(), 0.5)


def coarsen_codes(codes: Array, step: int) -> Array:
    """Give each cube of ``step`` voxels its commonest code other than 0, so that twigs remain."""
    if step == 1:
        return codes
    padded = np.pad(codes, [(0, -length % step) for length in codes.shape])
    parts = [padded[i::step, j::step, k::step] for i, j, k in np.ndindex(step, step, step)]
    coarse, most = np.zeros_like(parts[0]), np.zeros(parts[0].shape, np.int32)
    for code in np.unique(codes[codes > 0]):
        count = sum((part == code for part in parts), np.zeros_like(most))
        coarse[(count > 0) & (count >= most)] = code
        np.maximum(most, count, out=most)
    return coarse


def trace_seams(numbers: Array, step: int) -> Floats:
    """The edges on which two numbered objects meet in the open: two corners each, then a NaN.

    They lie on the cubes of ``step`` voxels that :func:`coarsen_codes` fills.
    """
    whole = np.pad(numbers, [(step, step + -length % step) for length in numbers.shape])
    parts = (whole[i::step, j::step, k::step] for i, j, k in np.ndindex(step, step, step))
    padded, lines = reduce(np.maximum, parts), []
    for axis in range(3):
        turned = np.moveaxis(padded, axis, 0)[1:-1]
        around = turned[:, :-1, :-1], turned[:, 1:, :-1], turned[:, :-1, 1:], turned[:, 1:, 1:]
        highest = reduce(np.maximum, around)
        is_open = reduce(np.minimum, around) == 0
        has_two = reduce(np.logical_or, ((each > 0) & (each < highest) for each in around))
        starts = np.argwhere(np.moveaxis(is_open & has_two, 0, axis))
        lines.append(np.stack([starts, starts + np.eye(3)[axis], starts * np.nan], 1))
    return np.asarray(step * np.concatenate(lines).reshape(-1, 3))


def _list_faces(mask: Mask) -> Iterator[tuple[int, bool, Array]]:
    """For each way that a face can look, the first corner of every such face."""
    padded = np.ascontiguousarray(np.pad(mask, 1))
    inside, flat = np.flatnonzero(padded), padded.ravel()
    for axis, is_forward in product(range(3), (False, True)):
        step = padded.strides[axis] * (1 if is_forward else -1)
        corners = np.stack(np.unravel_index(inside[~flat[inside + step]], padded.shape), 1) - 1
        corners[:, axis] += is_forward
        yield axis, is_forward, corners


def _join_squares(groups: Iterable[tuple[int, bool, Array]], side: float) -> Mesh:
    """Neighbouring squares become one rectangle, which makes the mesh several times smaller."""
    rectangles = []
    for axis, is_forward, starts in groups:
        first, second, ends = (axis + 1) % 3, (axis + 2) % 3, starts + 1
        ends[:, axis] -= 1
        starts, ends = _join_along(*_join_along(starts, ends, first), second)
        corners = np.stack([starts, starts, ends, ends], 1)
        corners[:, 1, first], corners[:, 3, first] = ends[:, first], starts[:, first]
        rectangles.append(corners if is_forward else corners[:, ::-1])
    corners = np.concatenate(rectangles).reshape(-1, 3)
    keys = np.ravel_multi_index(tuple(corners.T), corners.max(axis=0, initial=0) + 1)
    _, kept, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return Mesh(side * corners[kept], numbers.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def _join_along(starts: Array, ends: Array, axis: int) -> tuple[Array, Array]:
    """Join the rectangles that follow each other along an axis and are alike across it."""
    across = np.delete(np.hstack([starts, ends]), [axis, axis + 3], axis=1)
    order = np.lexsort([starts[:, axis], *across.T])
    starts, ends, across = starts[order], ends[order], across[order]
    is_first = np.ones(len(order), bool)
    is_first[1:] = (across[1:] != across[:-1]).any(axis=1) | (starts[1:, axis] != ends[:-1, axis])
    return starts[is_first], ends[np.roll(is_first, -1)]
