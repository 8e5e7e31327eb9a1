"""Axis-aligned boxes, as tuples of slices."""

from collections.abc import Iterable
from operator import attrgetter

Box = tuple[slice, ...]
_START, _STOP = attrgetter("start"), attrgetter("stop")


def between(low: Iterable[int], high: Iterable[int]) -> Box:
    return tuple(slice(int(a), int(max(a, b))) for a, b in zip(low, high, strict=True))


def whole(shape: tuple[int, ...]) -> Box:
    return tuple(slice(0, length) for length in shape)


def origin(box: Box) -> tuple[int, ...]:
    return tuple(map(_START, box))


def end(box: Box) -> tuple[int, ...]:
    return tuple(map(_STOP, box))


def shape(box: Box) -> tuple[int, ...]:
    return tuple(side.stop - side.start for side in box)


def is_empty(box: Box) -> bool:
    return 0 in shape(box)


def intersect(first: Box, second: Box) -> Box:
    return between(map(max, origin(first), origin(second)), map(min, end(first), end(second)))


def enclose(first: Box, *others: Box) -> Box:
    """The smallest box around all that are not empty."""
    filled = [box for box in (first, *others) if not is_empty(box)] or [first]
    axes = list(zip(*filled, strict=True))
    return between(
        (min(map(_START, sides)) for sides in axes), (max(map(_STOP, sides)) for sides in axes)
    )


def grow(box: Box, margin: int) -> Box:
    """The box with a margin all round. It may reach outside the picture."""
    return tuple(slice(side.start - margin, side.stop + margin) for side in box)


def relative_to(inner: Box, outer: Box) -> Box:
    """Where ``inner`` lies in an array that covers ``outer``."""
    return tuple(
        slice(side.start - start, side.stop - start)
        for side, start in zip(inner, origin(outer), strict=True)
    )
