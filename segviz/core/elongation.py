"""How much a shape is like a tube or a tree, from its surface elements alone."""

import math
from functools import cache
from itertools import combinations

import numpy as np

from segviz.core.arrays import Array, Floats
from segviz.core.grid import Grid
from segviz.core.surface import Surface


def measure_elongation(surface: Surface, voxels: int, grid: Grid) -> float:
    """Measure the length over the width of the tube that is most like the shape.

    A disc gives about 3 and a ball 4. In a volume, size and area alone cannot tell a tube from a
    flat or lobed organ, so the length comes from the mean breadth: a plane meets a tube of length
    L as often as it would meet a ball of width L / 2 (Crofton's formula).
    """
    counts = np.bincount(surface.codes, minlength=2**2**grid.ndim)
    # Many specks would add up to a great length, so it is taken per piece.
    pieces = max(1, float(counts @ _tabulate_euler_shares(grid.ndim)))
    if grid.ndim == 2:
        return surface.area**2 / (4 * voxels * math.prod(grid.spacing)) / pieces
    breadth = max(0, float(counts @ _tabulate_slice_shares() @ grid.spacing) / 3)
    return 4 * math.pi * breadth**2 / surface.area / pieces


def _unpack_codes(ndim: int) -> Array:
    """The voxels around an element, by its code."""
    bits = np.arange(2**2**ndim)[:, None] >> np.arange(2**ndim) & 1
    return np.asarray(bits.reshape(-1, *(2,) * ndim))


@cache
def _tabulate_slice_shares() -> Floats:
    """By an element's code and by axis: what it adds to the Euler number of a slice."""
    return np.stack([_share_euler_number(_unpack_codes(3).take(1, axis)) for axis in (1, 2, 3)], 1)


@cache
def _tabulate_euler_shares(ndim: int) -> Floats:
    return _share_euler_number(_unpack_codes(ndim))


def _share_euler_number(around: Array) -> Floats:
    """Count corners less edges plus faces less cubes, each by its share at one voxel corner."""
    axes = range(1, around.ndim)
    shares = np.zeros(len(around))
    for dimension in range(around.ndim):
        for merged in combinations(axes, len(axes) - dimension):
            cells = around.any(axis=merged).reshape(len(around), -1).sum(axis=1)
            shares += (-0.5) ** dimension * cells
    return shares
