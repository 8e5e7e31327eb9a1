"""Topology-preserving 3D thinning that keeps rods and ribbons of even width, and prunes spurs.

A 3×3×3 neighbourhood is held as 27 bits in C order, so flood fills are a few shifts.
"""

import math

import numpy as np

from segviz.core.arrays import Array, Mask, find_sparse, view_words
from segviz.core.compiled.caching import kernel
from segviz.core.spans import choose_index_type

_STEPS = np.indices((3, 3, 3)).reshape(3, 27).T - 1


def _pack_bits(chosen: Array) -> int:
    return sum(1 << int(index) for index in np.flatnonzero(chosen))


_AROUND = _pack_bits(np.abs(_STEPS).sum(axis=1) > 0)
_FACES = _pack_bits(np.abs(_STEPS).sum(axis=1) == 1)
_FACES_AND_EDGES = _FACES | _pack_bits(np.abs(_STEPS).sum(axis=1) == 2)
_NOT_LEFT, _NOT_RIGHT = _pack_bits(_STEPS[:, 2] > -1), _pack_bits(_STEPS[:, 2] < 1)
_NOT_TOP, _NOT_BOTTOM = _pack_bits(_STEPS[:, 1] > -1), _pack_bits(_STEPS[:, 1] < 1)
# Opposite directions follow each other, which keeps the skeleton centred.
_DIRECTIONS = np.array([(axis, sign) for axis in range(3) for sign in (-1, 1)])
_BEHIND = np.array([_pack_bits(_STEPS[:, axis] == -sign) for axis, sign in _DIRECTIONS])

_SETTLED, _QUEUED = 1, 3  # states of a mask voxel
_INSIDE_BIT, _QUEUED_BIT = 0, 1
_SLOT_BITS = 17
# Recent neighbourhoods. Bit 0 of the same word says if one is deletable, so threads need no lock.
_JUDGED = np.zeros(1 << _SLOT_BITS, np.int32)


def thin(mask: Mask) -> Mask:
    """The centreline of a mask that has a margin of background all round."""
    mask = np.ascontiguousarray(mask)
    voxels = np.zeros(mask.size + 7, np.uint8)
    voxels[: mask.size] = mask.ravel()
    words = view_words(voxels)  # so that a row of neighbours takes one read
    strides = np.array([mask.shape[1] * mask.shape[2], mask.shape[2], 1])
    offsets, forwards = _STEPS @ strides, strides[_DIRECTIONS[:, 0]] * _DIRECTIONS[:, 1]
    # No voxel waits twice at a time, and the pages that the queue does not reach cost nothing.
    queue = np.empty(np.count_nonzero(mask), choose_index_type(mask.size))
    # Peeling only where something lies behind stops flat ribbons from unzipping lengthwise.
    for behind in (_BEHIND, np.full(6, _AROUND)):
        _peel(voxels, words, queue, strides, offsets, forwards, behind, _JUDGED)
    _prune(voxels, words, mask.view(np.uint8), offsets)
    return voxels[: mask.size].reshape(mask.shape).view(bool)


@kernel
def _peel(
    voxels: Array,
    words: Array,
    queue: Array,
    strides: Array,
    offsets: Array,
    forwards: Array,
    behind: Array,
    judged: Array,
) -> None:
    """Delete voxels from one direction at a time until none can go."""
    count = _queue_border(voxels, words, forwards, queue)
    idle_passes = 0
    while idle_passes < 6:
        for direction in range(6):
            doomed, supports = np.empty(count, queue.dtype), np.empty(count, np.uint8)
            kept, found, forward = 0, 0, forwards[direction]
            for voxel in queue[:count]:
                if not voxels[np.uint64(voxel + forward)]:  # unsigned, so no check for wrapping
                    around = _read_neighbours(words, voxel, offsets, _INSIDE_BIT)
                    if around & (around - 1) == 0:
                        voxels[voxel] = _SETTLED  # until a neighbour goes
                        continue
                    if around & behind[direction]:
                        doomed[found] = voxel
                        supports[found] = _count_bits(around)
                        found += 1
                        continue
                queue[np.uint64(kept)] = voxel
                kept += 1
            count = kept
            idle_passes += 1
            for voxel in _order_voxels(doomed[:found], supports, strides):
                # Judged now: earlier deletions in this pass change what is an end or a bridge.
                around = _read_neighbours(words, voxel, offsets, _INSIDE_BIT)
                slot = (around * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - _SLOT_BITS)
                entry = judged[slot]
                if entry >> 1 != around:
                    entry = around << 1 | _is_deletable(around)
                    judged[slot] = entry
                if not entry & 1:
                    voxels[voxel] = _SETTLED
                    continue
                settled = around & ~_read_neighbours(words, voxel, offsets, _QUEUED_BIT)
                voxels[voxel] = 0
                idle_passes = 0
                while settled:  # from its lowest bit on
                    neighbour = voxel + offsets[_count_bits(~settled & (settled - 1))]
                    voxels[neighbour], queue[count] = _QUEUED, neighbour
                    count, settled = count + 1, settled & (settled - 1)
    for voxel in queue[:count]:
        voxels[voxel] = _SETTLED


@kernel
def _order_voxels(voxels: Array, supports: Array, strides: Array) -> Array:
    """Least supported first, and among equals by the parity of their indices.

    A weakly held voxel that went last would stay behind as a spur. In reading order, each
    deletion would free the next, and an oblique tube would be eaten whole.
    """
    ranks = np.empty(len(voxels), np.uint8)
    starts = np.zeros(257, np.int64)
    area, width = np.uint64(strides[0]), np.uint64(strides[1])  # unsigned division is faster
    for index, voxel in enumerate(voxels):
        plane, rest = np.uint64(voxel) // area, np.uint64(voxel) % area
        row, column = rest // width, rest % width
        ranks[index] = supports[index] << 3 | (plane & 1) << 2 | (row & 1) << 1 | column & 1
        starts[ranks[index] + 1] += 1
    for rank in range(256):
        starts[rank + 1] += starts[rank]
    ordered = np.empty_like(voxels)
    for index, voxel in enumerate(voxels):
        ordered[starts[ranks[index]]] = voxel
        starts[ranks[index]] += 1
    return ordered


def _prune(voxels: Array, words: Array, mask: Array, offsets: Array) -> None:
    """Delete spurs one by one, shortest first. Of a fork at a rod's end, one prong thus stays.

    The steps below loop over single numbers, since array expressions take seconds to compile.
    """
    places = find_sparse(voxels.view(bool))
    branch, lengths = np.empty_like(places), np.empty_like(places)
    while True:
        _measure_branches(voxels, places, offsets, branch, lengths)
        ends = places[lengths > 0][np.argsort(lengths[lengths > 0], kind="stable")]
        if not _delete_spurs(voxels, words, mask, ends, offsets, branch):
            return


@kernel
def _measure_branches(
    voxels: Array, places: Array, offsets: Array, branch: Array, lengths: Array
) -> None:
    for index in range(len(places)):
        lengths[index] = _follow_branch(voxels, places[index], offsets, branch)


@kernel
def _delete_spurs(
    voxels: Array, words: Array, mask: Array, ends: Array, offsets: Array, branch: Array
) -> bool:
    has_changed = False
    for end in ends:
        length = _follow_branch(voxels, end, offsets, branch)
        if length and _is_spur(mask, branch[:length]):
            for index in range(length - 1):
                voxels[branch[index]] = 0
            _thin_around(voxels, words, branch[length - 1], offsets)
            has_changed = True
    return has_changed


@kernel
def _follow_branch(voxels: Array, end: int, offsets: Array, branch: Array) -> int:
    """Put the voxels from an end to its junction into ``branch``, and return their number.

    That is 0 for a voxel that is no end, and for a line without a junction.
    """
    here, before, length = end, end, 0
    while voxels[here]:
        branch[length] = here
        length += 1
        ways, onward = 0, here
        for offset in offsets:
            if offset and voxels[here + offset] and here + offset != before:
                ways, onward = ways + 1, here + offset
        if ways != 1:
            return length if ways and length > 1 else 0
        here, before = onward, here
    return 0


@kernel
def _is_spur(mask: Array, branch: Array) -> bool:
    """Whether a branch sticks out of the largest ball at its junction by at most its own width.

    The width is taken where it leaves the ball. A twig is narrow there, and a bump is wide.
    """
    junction = branch[-1]
    radius = _measure_depth(mask, junction)
    protrusion = _measure_distance(mask, branch[0], junction) - radius
    if protrusion <= 0:
        return True
    base = len(branch) - 1
    while _measure_distance(mask, branch[base], junction) <= radius:
        base -= 1
    return protrusion <= 2 * _measure_depth(mask, branch[base]) - 1


@kernel
def _locate(mask: Array, voxel: int) -> tuple[int, int, int]:
    _, height, width = mask.shape
    return voxel // (height * width), voxel // width % height, voxel % width


@kernel
def _measure_distance(mask: Array, first: int, second: int) -> float:
    (a, b, c), (z, y, x) = _locate(mask, first), _locate(mask, second)
    return math.sqrt((a - z) ** 2 + (b - y) ** 2 + (c - x) ** 2)


@kernel
def _measure_depth(mask: Array, voxel: int) -> float:
    """The distance to the nearest voxel of the background."""
    z, y, x = _locate(mask, voxel)
    # The nearest voxel along an axis bounds the search, and keeps it inside the array.
    reach = 1
    while (
        mask[z - reach, y, x] & mask[z + reach, y, x] & mask[z, y - reach, x]
        & mask[z, y + reach, x] & mask[z, y, x - reach] & mask[z, y, x + reach]
    ):  # fmt: skip
        reach += 1
    least = reach * reach
    for i in range(-reach, reach + 1):
        for j in range(-reach, reach + 1):
            k = 0
            while i * i + j * j + k * k < least:
                if not mask[z + i, y + j, x - k] & mask[z + i, y + j, x + k]:
                    least = i * i + j * j + k * k
                k += 1
    return math.sqrt(least)


@kernel
def _thin_around(voxels: Array, words: Array, junction: int, offsets: Array) -> None:
    """Delete the voxels that only served to hold a spur."""
    waiting = [junction]
    while len(waiting):
        voxel = waiting.pop()
        if voxels[voxel] and _is_deletable(_read_neighbours(words, voxel, offsets, _INSIDE_BIT)):
            voxels[voxel] = 0
            for offset in offsets:
                waiting.append(voxel + offset)


@kernel
def _count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@kernel
def _queue_border(voxels: Array, words: Array, forwards: Array, queue: Array) -> int:
    count = 0
    for first in range(0, len(words), 8):
        if not words[first]:
            continue
        for voxel in range(first, first + 8):
            if voxels[voxel]:
                is_buried = 1
                for direction in range(6):
                    is_buried &= voxels[np.uint64(voxel + forwards[direction])]
                if not is_buried:
                    voxels[voxel], queue[count] = _QUEUED, voxel
                    count += 1
    return count


@kernel
def _read_neighbours(words: Array, voxel: int, offsets: Array, bit: int) -> int:
    """Gather one bit of each neighbour's state."""
    around = 0
    for row in range(0, 27, 3):
        three = words[np.uint64(voxel + offsets[row])] >> bit & 0x010101
        around |= (three * 0x4081 >> 14 & 7) << row  # the product moves bits 0, 8 and 16 together
    return around & _AROUND


@kernel
def _is_deletable(around: int) -> bool:
    """Not an end, and simple: one 26-connected piece of mask and one 6-connected of background."""
    if around & (around - 1) == 0:
        return False
    piece, before = around & -around, 0
    while piece != before:
        before = piece
        piece |= (piece << 1) & _NOT_LEFT | (piece >> 1) & _NOT_RIGHT
        piece |= (piece << 3) & _NOT_TOP | (piece >> 3) & _NOT_BOTTOM
        piece = (piece | piece << 9 | piece >> 9) & around
    if piece != around:
        return False
    outside = ~around & _FACES_AND_EDGES
    faces = outside & _FACES
    piece, before = faces & -faces, 0
    while piece != before:
        before = piece
        sideways = (piece << 1) & _NOT_LEFT | (piece >> 1) & _NOT_RIGHT
        upright = (piece << 3) & _NOT_TOP | (piece >> 3) & _NOT_BOTTOM
        piece = (piece | sideways | upright | piece << 9 | piece >> 9) & outside
    return faces != 0 and piece & faces == faces
