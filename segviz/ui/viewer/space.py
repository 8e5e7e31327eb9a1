"""The viewer's own axes: across, down and along the first plane. A picture is one slice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Points
from segviz.core.boxes import Box
from segviz.core.grid import Grid
from segviz.ui.viewer.records import PlaneLayout, SpaceLayout
from segviz.viz.planes import Plane, find_world_steps, list_planes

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

    def arrange(self, values: Sequence[T], flat: T) -> list[T]:
        """Per-axis values in the viewer's order; ``flat`` stands for a picture's missing axis."""
        arranged = [values[axis] for axis in self.order]
        return [flat, *arranged] if self.grid.ndim == 2 else arranged

    def arrange_array(self, array: Array) -> Array:
        return array.transpose(*self.order, *range(self.grid.ndim, array.ndim))

    def arrange_points(self, points: Points) -> Points:
        return np.pad(points[:, self.order], ((0, 0), (3 - self.grid.ndim, 0))).astype(np.int32)

    def arrange_places(self, places: Array) -> Array:
        """Coordinates that need not be whole, which run along the last axis."""
        arranged = np.zeros((*places.shape[:-1], 3), np.float32)
        arranged[..., 3 - self.grid.ndim :] = places[..., self.order]
        return arranged

    def describe_extent(self, box: Box) -> dict[str, list[int]]:
        return {
            "origin": self.arrange(boxes.origin(box), 0),
            "shape": self.arrange(boxes.shape(box), 1),
        }

    @property
    def slab_depth(self) -> int:
        _, rows, columns = self.arrange(self.grid.shape, 1)
        return max(1, _SLAB_VOXELS // (rows * columns))

    def locate_slab(self, index: int) -> Box:
        """The part of the grid that travels as one piece."""
        whole = boxes.whole(self.grid.shape)
        if self.grid.ndim == 2:
            return whole
        box = list(whole)
        box[self.order[0]] = slice(index * self.slab_depth, (index + 1) * self.slab_depth)
        return boxes.intersect(tuple(box), whole)

    def describe(self) -> SpaceLayout:
        grid, is_volume = self.grid, self.grid.ndim == 3
        array_axes = self.arrange(range(grid.ndim), None)
        planes = [
            PlaneLayout(
                name=plane.name,
                normal=array_axes.index(plane.normal),
                down=array_axes.index(plane.down),
                right=array_axes.index(plane.right),
                flip_down=plane.flip_down,
                flip_right=plane.flip_right,
                letters=plane.letters,
            )
            for plane in self.planes
        ]
        return SpaceLayout(
            shape=self.arrange(grid.shape, 1),
            spacing=self.arrange(grid.spacing, 1.0),
            array_axes=[array_axes.index(axis) for axis in range(grid.ndim)],
            unit=grid.unit,
            slab_depth=self.slab_depth,
            is_volume=is_volume,
            planes=planes,
            world_steps=self.arrange(find_world_steps(grid).T.tolist(), []) if is_volume else [],
        )
