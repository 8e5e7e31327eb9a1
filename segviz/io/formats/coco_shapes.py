"""COCO's run lengths and polygons as regions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats
from segviz.core.errors import InputError
from segviz.core.grid import format_shape
from segviz.core.region import Region
from segviz.io.shapes import Polygon, Shape, Size

_LONGEST_OUTLINE = 4_000_000  # pixels, for each of which pycocotools takes 80 bytes unchecked
_FIRST_CHARACTER, _MORE, _SIGN, _DIGIT, _BITS = ord("0"), 0x20, 0x10, 0x1F, 5
_MOST_DIGITS = 7
_DAMAGED = "has run lengths that are damaged. Export it again."


@dataclass(frozen=True, eq=False)
class RunLengthMask(Shape):
    """``counts`` alternate between background and object, down each column in turn.

    They are decoded here, because pycocotools trusts them: too few leave stale memory in its mask.
    """

    counts: str | list[int]
    size: Size

    def fill(self, size: Size) -> Region:
        if size != self.size:
            raise InputError(
                f"has run lengths for {format_shape(self.size)} pixels on a picture of "
                f"{format_shape(size)}. Their size must be [height, width]."
            )
        height, width = size
        counts = _expand_text(self.counts) if isinstance(self.counts, str) else self.counts
        total = sum(counts)
        if total != height * width or min(counts) < 0:
            raise InputError(
                f"has run lengths that do not make up {format_shape(size)} pixels "
                f"(they add up to {total:,}). Export it again."
            )
        return _fill_runs(np.array(counts, np.int64), height)


class CocoPolygon(Polygon):
    """A polygon as pycocotools fills it, on whose rounding published scores depend."""

    def fill(self, size: Size) -> Region:
        try:
            from pycocotools.mask import frPyObjects
        except ImportError:
            raise InputError(
                'has polygons, which need an extra. In the segviz folder: pip install ".[coco]"'
            ) from None
        (ring,) = self.rings
        if (length := _measure_outline(ring)) > _LONGEST_OUTLINE:
            raise InputError(
                f"has a polygon that is {length:,.0f} pixels long; the limit is "
                f"{_LONGEST_OUTLINE:,}. Check its coordinates."
            )
        height, width = size
        polygons: list[Any] = [ring.ravel().tolist()]  # Its type stubs allow only whole numbers.
        counts = frPyObjects(polygons, height, width)[0]["counts"]
        text = counts.decode() if isinstance(counts, bytes) else counts
        return RunLengthMask(text, size).fill(size)


def _measure_outline(ring: Floats) -> float:
    return float(np.abs(ring - np.roll(ring, 1, axis=0)).max(axis=1).sum())


def _expand_text(text: str) -> list[int]:
    """Each character holds five bits of a signed number, the lowest first, and whether more follow.

    From the fourth on, a number is the difference from the count two places before.
    """
    codes = np.frombuffer(text.encode(), np.uint8).astype(np.int64) - _FIRST_CHARACTER
    if not len(codes) or codes.min() < 0 or codes.max() >= 2 * _MORE or codes[-1] & _MORE:
        raise InputError(_DAMAGED)
    lasts = np.flatnonzero(codes < _MORE)
    digits = np.diff(lasts, prepend=-1)
    if digits.max() > _MOST_DIGITS:
        raise InputError(_DAMAGED)
    firsts = lasts + 1 - digits
    places = np.arange(len(codes)) - firsts.repeat(digits)
    numbers = np.add.reduceat((codes & _DIGIT) << (_BITS * places), firsts)
    numbers -= ((codes[lasts] & _SIGN) > 0) << (_BITS * digits)
    numbers[1::2], numbers[2::2] = numbers[1::2].cumsum(), numbers[2::2].cumsum()
    counts: list[int] = numbers.tolist()
    return counts


def _fill_runs(counts: Array, height: int) -> Region:
    """Only the columns that the object touches take memory."""
    filled = 2 * np.flatnonzero(counts[1::2]) + 1
    if not len(filled):
        return Region.empty(2)
    column, above = divmod(int(counts[: filled[0]].sum()), height)
    own = counts[filled[0] : filled[-1] + 1]
    lengths = np.r_[above, own, -(above + own.sum()) % height]
    columns = (np.arange(len(lengths)) % 2 == 1).repeat(lengths).reshape(-1, height)
    rows = np.flatnonzero(columns.any(axis=0))
    crop = np.ascontiguousarray(columns[:, rows[0] : rows[-1] + 1].T)
    box = boxes.between((rows[0], column), (rows[-1] + 1, column + len(columns)))
    return Region(box, crop.view(np.uint8), 1, int(counts[1::2].sum()))
