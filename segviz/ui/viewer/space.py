"""The viewer's own axes: across, down and along the first plane. A picture is one slice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Points
from segviz.core.boxes import Box
from segviz.core.grid import Grid
from segviz.viz.planes import Plane, list_planes

T = TypeVar("T")

_SLAB_VOXELS = 1 << 21


@dataclass(frozen=True)
class Space:
    grid: Grid
    planes: list[Plane]
    order: tuple[int, ...]

    @classmethod
    def of(cls, grid: Grid) -> "Space":
        planes = list_planes(grid)
        axes = (planes[0].normal, planes[0].down, planes[0].right)
        return cls(grid, planes, tuple(axis for axis in axes if axis is not None))

    def each(self, values: Sequence[T], flat: T) -> list[T]:
        """Per-axis values in the viewer's order; ``flat`` stands for a picture's missing axis."""
        return [flat] * (3 - self.grid.ndim) + [values[axis] for axis in self.order]

    def array(self, array: Array) -> Array:
        return array.transpose(*self.order, *range(self.grid.ndim, array.ndim))

    def points(self, points: Points) -> Points:
        return np.pad(points[:, self.order], ((0, 0), (3 - self.grid.ndim, 0))).astype(np.int32)

    def extent(self, box: Box) -> dict[str, list[int]]:
        return {"origin": self.each(boxes.origin(box), 0), "shape": self.each(boxes.shape(box), 1)}

    @property
    def slab_depth(self) -> int:
        _, rows, columns = self.each(self.grid.shape, 1)
        return max(1, _SLAB_VOXELS // (rows * columns))

    def slab(self, index: int) -> Box:
        """The part of the grid that travels as one piece."""
        whole = boxes.whole(self.grid.shape)
        if self.grid.ndim == 2:
            return whole
        box = list(whole)
        box[self.order[0]] = slice(index * self.slab_depth, (index + 1) * self.slab_depth)
        return boxes.intersect(tuple(box), whole)

    def described(self) -> dict[str, Any]:
        grid, place = self.grid, self.each(range(self.grid.ndim), None).index
        return {
            "shape": self.each(grid.shape, 1),
            "spacing": self.each(grid.spacing, 1.0),
            "arrayAxes": [place(axis) for axis in range(grid.ndim)],
            "unit": grid.unit,
            "slabDepth": self.slab_depth,
            "isVolume": grid.ndim == 3,
            "planes": [
                {
                    "name": plane.name,
                    "normal": place(plane.normal),
                    "down": place(plane.down),
                    "right": place(plane.right),
                    "flipDown": plane.flip_down,
                    "flipRight": plane.flip_right,
                    "letters": plane.letters,
                }
                for plane in self.planes
            ],
        }
