"""Surface elements: where they are, how large, and how far from the other surface."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from segviz.core import compiled, surface_2d
from segviz.core.arrays import Array, Floats, Mask, Points, protect
from segviz.core.grid import Grid
from segviz.core.lazy import lazy
from segviz.core.region import Region
from segviz.core.surface_areas import tabulate_areas
from segviz.core.threads import run_for_both

# Headers hold spacing in single precision, so one step of "0.8" can measure 0.80000001.
TAU_SLACK = 1 + 1e-6
_MANY_VOXELS = 50_000


@dataclass(frozen=True, eq=False)
class Surface:
    """One mask's elements. Corner ``i`` lies between voxels ``i - 1`` and ``i`` on each axis."""

    corners: Points
    codes: Array
    areas: Floats
    distances: Floats

    def __post_init__(self) -> None:
        protect(self.corners, self.codes, self.areas, self.distances)

    @lazy
    def area(self) -> float:
        return float(self._ranked[1][-1])

    def within(self, tau: float) -> Mask:
        return self.distances <= tau * TAU_SLACK

    def area_within(self, tau: float) -> float:
        distances, running_area = self._ranked
        return float(running_area[np.searchsorted(distances, tau * TAU_SLACK, "right") - 1])

    def percentile(self, percent: float) -> float:
        """The smallest distance within which this share of the area lies."""
        distances, running_area = self._ranked
        # The factor keeps rounding from deciding a share that is met exactly.
        wanted = self.area * percent / 100 * (1 - 1e-12)
        return float(distances[np.searchsorted(running_area, wanted)])

    def slices(self, axis: int) -> Array:
        """For each element, one slice across ``axis`` on which it touches its own mask."""
        ndim = self.corners.shape[1]
        later_voxels = sum(1 << i for i in range(2**ndim) if i >> (ndim - 1 - axis) & 1)
        return np.asarray(self.corners[:, axis] - (self.codes & later_voxels == 0))

    @lazy
    def _ranked(self) -> tuple[Floats, Floats]:
        """Ascending distances, starting at 0, and the area up to each."""
        kernels = compiled if self.corners.shape[1] == 3 else surface_2d
        distances, areas = kernels.sum_by_distance(self.distances, self.areas)
        apart = np.flatnonzero(distances)
        order = apart[np.argsort(distances[apart])]
        running = np.concatenate([[areas[distances == 0].sum()], areas[order]]).cumsum()
        return np.concatenate([[0.0], distances[order]]), running


def measure_surfaces(first: Region, second: Region, grid: Grid) -> tuple[Surface, Surface]:
    """Both surfaces, each with its distances to the other."""
    order = (first if first.size else second).order if grid.ndim == 3 else (0, 1)
    spacing, back = tuple(grid.spacing[axis] for axis in order), np.argsort(order)
    is_large = grid.ndim == 3 and first.size + second.size > _MANY_VOXELS
    ours, theirs = run_for_both(
        partial(_find_elements, first, order),
        partial(_find_elements, second, order),
        is_large=is_large,
    )

    def measure(own: tuple[Points, Array], other: tuple[Points, Array]) -> Surface:
        corners, codes = own
        distances = _measure_distances(corners, other[0], spacing)
        if order != tuple(sorted(order)):
            corners, codes = corners[:, back], _reorder_codes(order).take(codes)
        return Surface(corners, codes, tabulate_areas(grid.spacing).take(codes), distances)

    return run_for_both(
        partial(measure, ours, theirs), partial(measure, theirs, ours), is_large=is_large
    )


def measure_rinds(first: Region, second: Region, grid: Grid) -> tuple[Surface, Surface]:
    """As MONAI and MedPy have it: ``corners`` are the boundary voxels, and each weighs 1."""
    ours, theirs = first.find_rind(), second.find_rind()

    def measure(points: Points, targets: Points) -> Surface:
        inside = np.full(len(points), 255, np.uint8)
        return Surface(
            points, inside, np.ones(len(points)), _measure_distances(points, targets, grid.spacing)
        )

    return measure(ours, theirs), measure(theirs, ours)


def _find_elements(region: Region, order: tuple[int, ...]) -> tuple[Points, Array]:
    if len(order) == 2:
        return surface_2d.find_elements(region)
    return compiled.find_elements(region.runs(order))


def _measure_distances(points: Points, targets: Points, spacing: tuple[float, ...]) -> Floats:
    if not (len(points) and len(targets)):
        return np.full(len(points), np.inf)
    if len(spacing) == 2:
        return surface_2d.measure_distances(points, targets, spacing)
    return compiled.measure_distances(points, targets, tuple(map(float, spacing)))


@cache
def _reorder_codes(order: tuple[int, ...]) -> Array:
    """From the code of a neighbourhood whose axes are in ``order`` to its code in array order."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
    turned = bits.reshape(256, 2, 2, 2).transpose(0, *np.argsort(order) + 1)
    return np.packbits(turned.reshape(256, 8), axis=1, bitorder="little").ravel()
