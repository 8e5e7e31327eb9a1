"""Where voxels are and how large."""

import math
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats
from segviz.core.errors import GridError
from segviz.core.lazy import lazy

MILLIMETRES_PER = {"m": 1e3, "cm": 10.0, "mm": 1.0, "µm": 1e-3, "nm": 1e-6}
_LETTERS = ("LR", "PA", "IS")
_LARGEST_SKEW = 1e-3  # cosine between two axes; headers round directions to about six digits


@dataclass(frozen=True, eq=False)
class Grid:
    """The shape of a mask, the size of its voxels and, if it is known, their place.

    Attributes
    ----------
    shape : tuple of int
        The length of each array axis.
    spacing : tuple of float
        The voxel size along each array axis, in ``unit``.
    unit : str
        A unit of length such as ``"mm"``, or ``"px"`` if the spacing is not known.
    affine : numpy.ndarray or None
        The 4×4 matrix from voxel indices to RAS+ coordinates, which grow to the patient's right,
        front and head. For a 2D grid its third column is the normal.
    axes : str or None
        The names of the axes, where the format gives them: ``"yx"`` for a picture, ``"xyz"`` for
        NIfTI.
    other_affine : numpy.ndarray or None
        A second affine from the same header, as NIfTI has an sform and a qform. It only serves to
        recognise another file's grid as the same.

    Examples
    --------
    >>> import segviz as sv
    >>> print(sv.load([[0, 1, 1], [0, 0, 1]], spacing=(2, 0.5)).grid)
    2×3 pixels of 2×0.5 mm
    """

    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    unit: str = "px"
    affine: Floats | None = None
    axes: str | None = None
    other_affine: Floats | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if len(self.spacing) != len(self.shape):
            raise GridError(
                f"The spacing has {len(self.spacing)} values but the mask has {len(self.shape)} "
                f"axes ({format_shape(self.shape)}). Give one value per axis, in array order."
            )
        if not all(0 < step < math.inf for step in self.spacing):
            raise GridError(f"Spacing must be positive and finite, not {self.spacing}.")

    @classmethod
    def of_pixels(cls, shape: tuple[int, ...], axes: str | None = None) -> "Grid":
        return cls(shape, (1.0,) * len(shape), axes=axes)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_physical(self) -> bool:
        return self.unit != "px"

    @property
    def element(self) -> str:
        return "pixel" if self.ndim == 2 else "voxel"

    @property
    def surface_unit(self) -> str:
        return self.unit if self.ndim == 2 else f"{self.unit}²"

    @property
    def size_unit(self) -> str:
        return self.unit + "²³"[self.ndim - 2]

    @property
    def voxel_size(self) -> float:
        """The area of a pixel or the volume of a voxel. A sheared one is smaller than its box."""
        size, directions = math.prod(self.spacing), self.directions
        if directions is None or not self.is_sheared:
            return size
        return size * math.sqrt(np.linalg.det(directions.T @ directions))

    @property
    def directions(self) -> Floats | None:
        """One unit column per array axis."""
        if self.affine is None:
            return None
        columns = self.affine[:3, : self.ndim]
        return np.asarray(columns / np.linalg.norm(columns, axis=0))

    @lazy
    def is_sheared(self) -> bool:
        if (directions := self.directions) is None:
            return False
        return bool(np.abs(directions.T @ directions - np.eye(self.ndim)).max() > _LARGEST_SKEW)

    @lazy
    def orientation(self) -> str | None:
        """The anatomical direction in which each index grows, such as ``"RAS"``."""
        if (directions := self.directions) is None:
            return None
        return "".join(
            _LETTERS[world][int(directions[world, axis] > 0)]
            for axis, world in enumerate(match_axes(directions))
        )

    def reorient(self, order: tuple[int, ...], flipped: tuple[int, ...] = ()) -> "Grid":
        """The grid of ``np.flip(array.transpose(order), flipped)``."""
        shape = tuple(self.shape[axis] for axis in order)
        affine = None
        if self.affine is not None:
            affine = self.affine[:, [*order, *range(self.ndim, 4)]]
            for axis in flipped:
                affine[:, 3] += affine[:, axis] * (shape[axis] - 1)
                affine[:, axis] *= -1
        spacing = tuple(self.spacing[axis] for axis in order)
        axes = self.axes and "".join(self.axes[axis] for axis in order)
        return Grid(shape, spacing, self.unit, affine, axes)

    def extend_to(self, box: boxes.Box) -> "Grid":
        """Another part of the same lattice. ``box`` is in this grid's indices."""
        affine = np.array(self.affine)
        affine[:3, 3] += affine[:3, : self.ndim] @ boxes.origin(box)
        return replace(self, shape=boxes.shape(box), affine=affine, other_affine=None)

    def flatten(self) -> "Grid":
        """A volume one slice thick as a 2D grid; any other grid as it is."""
        if self.ndim == 2 or 1 not in self.shape:
            return self
        return self.drop_axis(max(axis for axis, length in enumerate(self.shape) if length == 1))

    def drop_axis(self, normal: int) -> "Grid":
        """The 2D grid of a volume's first slice across an axis."""
        grid = self.reorient((*(axis for axis in range(3) if axis != normal), normal))
        axes = grid.axes and ("xy" if grid.axes[0] < grid.axes[1] else "yx")
        return replace(grid, shape=grid.shape[:2], spacing=grid.spacing[:2], axes=axes)

    def with_spacing(self, spacing: tuple[float, ...], unit: str) -> "Grid":
        """The same voxels and directions at another size."""
        grid = replace(self, spacing=spacing, unit=unit)
        if self.affine is None or self.directions is None:
            return grid
        affine = self.affine.copy()
        affine[:3, : self.ndim] = self.directions * spacing
        return replace(grid, affine=affine)

    def in_unit(self, unit: str) -> "Grid":
        """The same physical grid, stated in another unit of length."""
        factor = MILLIMETRES_PER[self.unit] / MILLIMETRES_PER[unit]
        affine = None if self.affine is None else np.diag([factor] * 3 + [1.0]) @ self.affine
        spacing = tuple(step * factor for step in self.spacing)
        return replace(self, spacing=spacing, unit=unit, affine=affine)

    def __str__(self) -> str:
        text = f"{format_shape(self.shape)} {self.element}s"
        if self.is_physical:
            text += f" of {'×'.join(f'{step:.4g}' for step in self.spacing)} {self.unit}"
        return f"{text}, {self.orientation}" if self.orientation else text


def match_axes(matrix: Array) -> tuple[int, ...]:
    """For each column its own row, chosen so that the entries are largest overall."""
    rows, columns = matrix.shape
    return max(
        permutations(range(rows), columns),
        key=lambda choice: float(np.abs(matrix[choice, range(columns)]).sum()),
    )


def format_shape(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))
