"""The one rasteriser: a pixel belongs to a contour if its centre lies inside.

Inside is decided by the even-odd rule, so a ring inside a ring is a hole. A centre that lies on the
outline is inside, as DICOM defines it (PS3.3, C.8.8.6.3). Unlike a rule that takes only the left
or the upper edges, this gives the same pixels however the picture is turned.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask
from segviz.core.errors import InputError
from segviz.core.region import Region

MAX_CROSSINGS = 30_000_000
"""How often the outlines of one call may cross a row of pixels. A body outline needs 500,000."""
_FARTHEST = 1e12  # pixels; beyond this a float cannot place an edge within a pixel
_ON_OUTLINE = 1e-6  # pixels
_AT_ONCE = 1_000_000
_COARSE = 512


def fill_polygons(rings: Sequence[Floats], shape: tuple[int, ...]) -> Region:
    """Fill closed rings, and cut them to an array of ``shape``.

    A ring has one row per vertex, in array indices, so pixel centres are whole numbers. In 3D it
    lies in one slice of the first axis, whose index is its first column.
    """
    rings = [ring for ring in rings if len(ring)]
    if not rings:
        return Region.empty(len(shape))
    starts = np.concatenate(rings).astype(float)
    if not (np.abs(starts) < _FARTHEST).all():
        raise InputError("has a polygon whose coordinates are not numbers, or absurdly large.")
    nearest = np.rint(starts)
    starts = np.where(np.abs(starts - nearest) < _ON_OUTLINE, nearest, starts)
    box = boxes.between(np.ceil(starts.min(axis=0)), np.floor(starts.max(axis=0)) + 1)
    box = boxes.intersect(box, boxes.whole(shape))
    if boxes.is_empty(box):
        return Region.empty(len(shape))
    starts -= boxes.origin(box)
    lengths = np.array([len(ring) for ring in rings])
    following = np.arange(1, len(starts) + 1)
    following[lengths.cumsum() - 1] -= lengths
    return Region.of_mask(_fill(starts, starts[following], boxes.shape(box)), boxes.origin(box))


def measure_share_outside(rings: Sequence[Floats], shape: tuple[int, ...]) -> float:
    """Give the share of what these rings enclose that lies beyond an array of ``shape``.

    Rings that span more than 512 pixels are measured on coarser pixels.
    """
    points = np.concatenate(rings)
    low, high = np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))
    if ((points > -1) & (points < shape)).all():  # no centre beyond the array can be enclosed
        return 0
    steps = np.ceil((high - low + 1) / _COARSE)
    inside = total = 0
    sheets: dict[tuple[float, ...], list[Floats]] = {}
    for ring in rings:
        sheets.setdefault(tuple(ring[0, :-2]), []).append(((ring - low) / steps)[:, -2:])
    first, last = (np.ceil((edge - low) / steps)[-2:] for edge in (0, np.array(shape)))
    for place, own in sheets.items():
        filled = fill_polygons(own, (_COARSE + 1, _COARSE + 1))
        total += filled.size
        if all(0 <= index < length for index, length in zip(place, shape, strict=False)):
            view = boxes.intersect(boxes.between(first, last), filled.box)
            inside += int(np.count_nonzero(filled.mask(view)))
    return 1 - inside / total if total else 0


def _fill(starts: Floats, ends: Floats, shape: tuple[int, ...]) -> Mask:
    """Each edge turns inside and outside round, from where it crosses a row to the row's end."""
    height, width = shape[-2:]
    sheets = starts[:, 0] if len(shape) == 3 else np.zeros(len(starts))
    is_shown = (sheets >= 0) & (sheets < math.prod(shape[:-2]))
    first_rows = (sheets[is_shown] * height).astype(np.int64)
    starts, ends = starts[is_shown, -2:], ends[is_shown, -2:]
    turns = np.zeros((math.prod(shape[:-1]), width + 1), np.uint8)
    on_outline = np.zeros(turns.shape, bool)
    for edges, rows, columns in _cross_rows(starts, ends, height):
        rows += first_rows[edges]
        after = np.clip(np.ceil(columns), 0, width).astype(np.int64)
        np.add.at(turns.reshape(-1), rows * (width + 1) + after, np.uint8(1))
        nearest = np.rint(columns)
        is_hit = (np.abs(columns - nearest) < _ON_OUTLINE) & (nearest >= 0) & (nearest < width)
        on_outline[rows[is_hit], nearest[is_hit].astype(np.int64)] = True
    np.cumsum(turns, axis=1, dtype=np.uint8, out=turns)  # an overflow keeps even and odd
    turns &= 1
    inside = turns.view(bool)
    inside |= on_outline
    # What lies along a row crosses none: level edges, and vertices where the outline turns back.
    is_on_row = (starts[:, 0] % 1 == 0) & (starts[:, 0] >= 0) & (starts[:, 0] < height)
    reach = np.where(starts[:, 0] == ends[:, 0], ends[:, 1], starts[:, 1])
    spans = np.sort(np.stack([starts[:, 1], reach], axis=1)[is_on_row])
    rows = first_rows[is_on_row] + starts[is_on_row, 0].astype(np.int64)
    left = np.clip(np.ceil(spans[:, 0]), 0, width).astype(np.int64)
    right = np.clip(np.floor(spans[:, 1]) + 1, 0, width).astype(np.int64)
    for edges, steps in _expand(np.maximum(right - left, 0)):
        inside[rows[edges], left[edges] + steps] = True
    return np.ascontiguousarray(inside[:, :width]).reshape(shape)


def _cross_rows(starts: Floats, ends: Floats, height: int) -> Iterator[tuple[Array, Array, Floats]]:
    """Yield the edge, row and column of crossings. An edge has its first row and not its last."""
    is_upward = (starts[:, 0] > ends[:, 0])[:, None]
    top, bottom = np.where(is_upward, ends, starts), np.where(is_upward, starts, ends)
    first, stop = (np.clip(np.ceil(x[:, 0]), 0, height).astype(np.int64) for x in (top, bottom))
    extent = bottom - top
    slopes = extent[:, 1] / np.where(extent[:, 0] > 0, extent[:, 0], 1)
    for edges, steps in _expand(stop - first):
        rows = first[edges] + steps
        yield edges, rows, top[edges, 1] + (rows - top[edges, 0]) * slopes[edges]


def _expand(counts: Array) -> Iterator[tuple[Array, Array]]:
    """Yield each index as often as its count says, with 0, 1, 2…, in portions that spare memory."""
    totals = counts.cumsum()
    if len(totals) and totals[-1] > MAX_CROSSINGS:
        raise InputError(
            f"has an outline that runs over more than {MAX_CROSSINGS:,} pixels, which is past the "
            "limit. Check that its vertices are in the order in which they are joined."
        )
    cuts = np.searchsorted(totals, np.arange(_AT_ONCE, totals[-1] if len(totals) else 0, _AT_ONCE))
    for portion in np.split(np.arange(len(counts)), cuts):
        own = counts[portion]
        yield portion.repeat(own), np.arange(own.sum()) - (own.cumsum() - own).repeat(own)
