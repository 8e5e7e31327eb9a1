"""The shapes that annotation tools draw on a picture.

Their points are (x, y), counted from the picture's top left corner, so the first pixel has its
centre at (0.5, 0.5).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Floats, Mask
from segviz.core.errors import InputError
from segviz.core.polygons import fill_polygons
from segviz.core.region import Region

FARTHEST = 10**7
"""No picture reaches this far, in pixels. The largest slides are a fiftieth of it across."""
_CIRCLE_CORNERS = 96

Size = tuple[int, ...]
"""A picture's height and width."""


class Shape(ABC):
    @abstractmethod
    def fill(self, size: Size) -> Region: ...

    def trace(self, size: Size) -> tuple[Floats, ...]:
        """Give its closed outlines, in index coordinates."""
        return ()


@dataclass(frozen=True, eq=False)
class Polygon(Shape):
    """An outline and its holes. If it ``is_relative``, its points are shares of the picture."""

    rings: tuple[Floats, ...]
    is_relative: bool = False

    def fill(self, size: Size) -> Region:
        return fill_polygons(self.trace(size), size)

    def trace(self, size: Size) -> tuple[Floats, ...]:
        scale = size if self.is_relative else (1, 1)
        return tuple(ring[:, ::-1] * scale - 0.5 for ring in self.rings)


@dataclass(frozen=True)
class Circle(Shape):
    x: float
    y: float
    radius: float

    def fill(self, size: Size) -> Region:
        centre = self.y - 0.5, self.x - 0.5
        reach = boxes.between(
            [math.floor(at - self.radius) for at in centre],
            [math.ceil(at + self.radius) + 1 for at in centre],
        )
        box = boxes.intersect(reach, boxes.whole(size))
        if boxes.is_empty(box):
            return Region.empty(2)
        down, across = (
            (np.arange(side.start, side.stop) - at) ** 2
            for side, at in zip(box, centre, strict=True)
        )
        return Region.of_mask(across <= (self.radius**2 - down)[:, None], boxes.origin(box))

    def trace(self, size: Size) -> tuple[Floats, ...]:
        angles = np.linspace(0, 2 * np.pi, _CIRCLE_CORNERS, endpoint=False)
        ring = self.radius * np.c_[np.sin(angles), np.cos(angles)]
        return (ring + np.array([self.y, self.x]) - 0.5,)


@dataclass(frozen=True, eq=False)
class Patch(Shape):
    """A small mask whose first pixel lies in the column ``x`` and the row ``y``."""

    mask: Mask
    x: int
    y: int

    def fill(self, size: Size) -> Region:
        region = Region.of_mask(self.mask)
        return region.shift(np.array([self.y, self.x]), size) if region.size else region


@dataclass(frozen=True, eq=False)
class Erased(Shape):
    """A shape less those that were painted over it as background."""

    shape: Shape
    erasers: tuple[Shape, ...]

    def fill(self, size: Size) -> Region:
        region = self.shape.fill(size)
        for eraser in self.erasers:
            region = region.without(eraser.fill(size))
        return region

    def trace(self, size: Size) -> tuple[Floats, ...]:
        return self.shape.trace(size)


def parse_points(points: Sequence[Sequence[float]] | Floats) -> Floats:
    """Check a list of (x, y). A third number, such as a height, is dropped."""
    try:
        array = np.array(points, np.float64) if len(points) else np.zeros((0, 2))
    except ValueError:
        array = np.zeros(0)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise InputError("has a shape whose points are not pairs of x and y. Export it again.")
    farthest = np.abs(array[:, :2]).max(initial=0)
    if not farthest <= FARTHEST:
        raise InputError(
            f"has the coordinate {farthest:g}, which lies far outside any picture. "
            "Coordinates must be in pixels."
        )
    return array[:, :2]
