"""How the slices of a grid, and the whole volume, are laid on a screen."""

from dataclasses import dataclass

import numpy as np

from segviz.core.arrays import Floats
from segviz.core.grid import Grid

_OPPOSITE = dict(zip("RLAPSI", "LRPAIS", strict=True))
# Radiological convention: the directions that point down and to the right.
_ANATOMICAL = {"axial": ("P", "L"), "coronal": ("I", "L"), "sagittal": ("I", "P")}


@dataclass(frozen=True)
class Plane:
    """Array axes across, down and to the right. A 2D grid has no ``normal``.

    ``letters`` mark the top, right, bottom and left edge.
    """

    name: str
    normal: int | None
    down: int
    right: int
    flip_down: bool = False
    flip_right: bool = False
    letters: str = ""


def list_planes(grid: Grid) -> list[Plane]:
    """The planes of a grid. The first is the one in which it was most likely acquired."""
    planes = (
        _list_anatomical_planes(grid.orientation) if grid.orientation else _list_axis_planes(grid)
    )
    normals = [plane.normal for plane in planes if plane.normal is not None]
    if normals and max(grid.spacing) > 1.2 * float(np.median(grid.spacing)):
        planes.sort(key=lambda plane: plane.normal != int(np.argmax(grid.spacing)))
    return planes


def find_world_steps(grid: Grid) -> Floats:
    """One column per array axis of a volume: a voxel's step to the right, the front and the head.

    A volume with no orientation is placed so that, from the front, it looks as its slices do.
    """
    directions = grid.directions
    if directions is None:
        first, directions = _list_axis_planes(grid)[0], np.zeros((3, 3))
        directions[0, first.right] = directions[1, first.normal] = directions[2, first.down] = -1
    return np.asarray(directions * grid.spacing)


def _list_anatomical_planes(orientation: str) -> list[Plane]:
    axis_of = {end: axis for axis, own in enumerate(orientation) for end in (own, _OPPOSITE[own])}
    return [
        Plane(
            name,
            3 - axis_of[down] - axis_of[right] if len(orientation) == 3 else None,
            axis_of[down],
            axis_of[right],
            down not in orientation,
            right not in orientation,
            _OPPOSITE[down] + right + down + _OPPOSITE[right],
        )
        for name, (down, right) in _ANATOMICAL.items()
        if down in axis_of and right in axis_of
    ]


def _list_axis_planes(grid: Grid) -> list[Plane]:
    letters = grid.axes or "zyx"[-grid.ndim :]
    if grid.ndim == 2:
        down, right = (1, 0) if letters[0] < letters[1] else (0, 1)  # as in "xy" and in "yx"
        return [Plane("picture", None, down, right)]
    z, y, x = map(letters.index, "zyx")
    layouts = {"xy": (z, y, x), "xz": (y, z, x), "yz": (x, z, y)}
    return [
        Plane(name if grid.axes else f"axis {axes[0]}", *axes) for name, axes in layouts.items()
    ]
