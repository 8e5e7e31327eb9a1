"""How much a shape is like a tube or a tree."""

import math
from functools import cache
from itertools import combinations

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Points
from segviz.core.connectivity import Connectivity
from segviz.core.grid import Grid
from segviz.core.line_runs import LineRuns
from segviz.core.region import Region
from segviz.core.surface import Surface, measure_surfaces

_ELONGATED = 10  # times as long as wide
# A ball fills 7% of a rod that is ten times as long as wide, which leaves room for a thick trunk.
_BULKY_SHARE = 1 / 6
_SAMPLES_PER_RADIUS = 5


def is_tube_like(region: Region, grid: Grid, surface: Surface | None = None) -> bool:
    """Whether a region is long for its width, and not only because its outline is ragged.

    Without its ``surface``, which a sheared grid does not give, the shear is disregarded.
    """
    surface = surface or measure_surfaces(region, Region.empty(grid.ndim), grid)[0]
    if measure_elongation(surface, region.size, grid) <= _ELONGATED:
        return False
    # The Euler number misses each piece that has a hole, so now it pays to count them.
    pieces = len(np.unique(LineRuns.of(region).number_components(Connectivity.CORNERS)))
    is_long = measure_elongation(surface, region.size, grid, pieces) > _ELONGATED
    return is_long and not _holds_ball(region, _BULKY_SHARE, grid)


def _holds_ball(region: Region, share: float, grid: Grid) -> bool:
    """Whether a ball with this share of the region's size fits into it, judged on a lattice."""
    unit_ball = math.pi if grid.ndim == 2 else 4 / 3 * math.pi
    radius = (share * region.size * math.prod(grid.spacing) / unit_ball) ** (1 / grid.ndim)
    radii = radius / np.array(grid.spacing)
    strides = np.maximum(radii // _SAMPLES_PER_RADIUS, 1).astype(int)
    reaches = (radii // strides).astype(int)
    offsets = _combine([np.arange(-n, n + 1) for n in reaches]) * strides
    offsets = offsets[((offsets / radii) ** 2).sum(axis=1) <= 1]
    # Centres are counted from both ends of each axis, so that a flip changes nothing.
    shape = region.crop.shape
    halves = [np.arange(0, n / 2, step, dtype=int) for n, step in zip(shape, strides, strict=True)]
    indices = [np.union1d(half, n - 1 - half) for n, half in zip(shape, halves, strict=True)]
    inside = np.nonzero(region.crop[np.ix_(*indices)] == region.value)
    centres = np.stack([own[at] for own, at in zip(indices, inside, strict=True)], axis=1)
    centres += boxes.origin(region.box)
    for offset in offsets[np.argsort(-np.abs(offsets).sum(axis=1))]:
        centres = centres[region.contains(centres + offset)]
        if not len(centres):
            return False
    return True


def _combine(axes: list[Array]) -> Points:
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))


def measure_elongation(surface: Surface, voxels: int, grid: Grid, least_pieces: int = 1) -> float:
    """Measure the length over the width of the tube that is most like the shape.

    A disc gives about 3 and a ball 4. In a volume, size and area alone cannot tell a tube from a
    flat or lobed organ, so the length comes from the mean breadth: a plane meets a tube of length
    L as often as it would meet a ball of width L / 2 (Crofton's formula).
    """
    counts = np.bincount(surface.codes, minlength=2**2**grid.ndim)
    # Many specks would add up to a great length, so it is taken per piece.
    pieces = max(least_pieces, float(counts @ _tabulate_euler_shares(grid.ndim)))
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
