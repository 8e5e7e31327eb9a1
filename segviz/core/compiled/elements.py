"""Surface elements from runs, so that the work follows the surface and not the volume."""

import numpy as np

from segviz.core.arrays import Array, Points
from segviz.core.compiled.caching import kernel

_NEVER = 2**31 - 1


@kernel
def find_row_starts(points: Array) -> tuple[Array, int, int, int, int]:
    """For points in C order: where each row of their box begins, and that box on two axes."""
    z0, y0, y1 = points[0, 0], points[0, 1], points[0, 1]
    for index in range(len(points)):
        y0, y1 = min(y0, points[index, 1]), max(y1, points[index, 1])
    depth, height = points[-1, 0] - z0 + 1, y1 - y0 + 1
    starts = np.zeros(depth * height + 1, np.int32)
    for index in range(len(points)):
        starts[(points[index, 0] - z0) * height + points[index, 1] - y0 + 1] = index + 1
    for row in range(depth * height):
        starts[row + 1] = max(starts[row + 1], starts[row])
    return starts, z0, y0, depth, height


def find_elements(runs: Array) -> tuple[Points, Array]:
    """The mixed corners in C order, and their codes."""
    corners, codes = np.empty((0, 3), np.int32), np.empty(0, np.uint8)
    if len(runs):
        rows, count = (
            find_row_starts(runs),
            20 * len(runs),
        )  # enough for most; untouched pages are free
        while count > len(codes):
            corners, codes = np.empty((count, 3), np.int32), np.empty(count, np.uint8)
            count = _sweep(runs, *rows, corners, codes)
        corners, codes = corners[:count], codes[:count]
    return corners, codes


@kernel
def _sweep(
    runs: Array,
    starts: Array,
    z0: int,
    y0: int,
    depth: int,
    height: int,
    corners: Points,
    codes: Array,
) -> int:
    """Walk along the four rows of voxels around each row of corners. Counts what does not fit."""
    count, room = 0, len(codes)
    nexts, stops, places = np.empty(4, np.int64), np.empty(4, np.int64), np.empty(4, np.int64)
    for z in range(depth + 1):
        for y in range(height + 1):
            x = _NEVER
            for side in range(4):
                plane, row = z - 1 + (side >> 1), y - 1 + (side & 1)
                places[side] = _NEVER
                if 0 <= plane < depth and 0 <= row < height:
                    nexts[side], stops[side] = (
                        starts[plane * height + row],
                        starts[plane * height + row + 1],
                    )
                    if nexts[side] < stops[side]:
                        places[side] = runs[nexts[side], 2]
                x = min(x, places[side])
            before = 0  # bit 2·side: whether that row is inside to the left of x
            while x != _NEVER:
                after, ahead = before, _NEVER
                for side in range(4):
                    if places[side] == x:
                        after ^= 1 << 2 * side
                        if after >> 2 * side & 1:
                            places[side] = runs[nexts[side], 3]
                        else:
                            nexts[side] += 1
                            places[side] = (
                                runs[nexts[side], 2] if nexts[side] < stops[side] else _NEVER
                            )
                    ahead = min(ahead, places[side])
                code = before | after << 1
                for column in range(x, ahead if 0 < after < 0b01010101 else x + 1):
                    if count < room:
                        corners[count, 0], corners[count, 1], corners[count, 2] = (
                            z0 + z,
                            y0 + y,
                            column,
                        )
                        codes[count] = code
                    count, code = count + 1, 3 * after
                x, before = ahead, after
    return count
