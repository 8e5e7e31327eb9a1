"""Surface elements: where they are, how large, and how far from the other surface."""

from dataclasses import dataclass

import numpy as np

from segviz.core import boxes
from segviz.core.areas import area_table
from segviz.core.arrays import Array, Floats, Mask, Points, points_at
from segviz.core.grid import Grid
from segviz.core.lazy import lazy
from segviz.core.region import Region

# Headers hold spacing in single precision, so one step of "0.8" can measure 0.80000001.
TAU_SLACK = 1 + 1e-6


@dataclass(frozen=True, eq=False)
class Surface:
    """One mask's elements. Corner ``i`` lies between voxels ``i - 1`` and ``i`` on each axis."""

    corners: Points
    codes: Array
    areas: Floats
    distances: Floats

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
        apart = self.distances > 0
        distances, areas = self.distances[apart], self.areas[apart]
        order = np.argsort(distances)
        return np.r_[0.0, distances[order]], np.r_[self.areas[~apart].sum(), areas[order]].cumsum()


def measure_surfaces(first: Region, second: Region, grid: Grid) -> tuple[Surface, Surface]:
    """Both surfaces, each with its distances to the other."""
    table = area_table(grid.spacing)
    (corners, codes), (other_corners, other_codes) = _elements(first), _elements(second)
    return (
        Surface(corners, codes, table[codes], _distances(corners, other_corners, grid)),
        Surface(
            other_corners, other_codes, table[other_codes], _distances(other_corners, corners, grid)
        ),
    )


def measure_rinds(first: Region, second: Region, grid: Grid) -> tuple[Surface, Surface]:
    """As MONAI and MedPy have it: ``corners`` are the boundary voxels, and each weighs 1."""
    ours, theirs = first.rind(), second.rind()

    def surface(points: Points, targets: Points) -> Surface:
        inside = np.full(len(points), 255, np.uint8)
        return Surface(points, inside, np.ones(len(points)), _distances(points, targets, grid))

    return surface(ours, theirs), surface(theirs, ours)


def _elements(region: Region) -> tuple[Points, Array]:
    """The corners whose neighbourhood is mixed, in C order, and their codes."""
    codes = region.mask(boxes.grown(region.box, 1)).view(np.uint8)
    for step, axis in enumerate(reversed(range(codes.ndim))):
        before = (slice(None),) * axis
        later = codes[(*before, slice(1, None))] * np.uint8(1 << 2**step)
        later |= codes[(*before, slice(None, -1))]
        codes = later
    full = 2**2**codes.ndim - 1
    mixed = np.flatnonzero((codes != 0) & (codes != full))
    return points_at(mixed, codes.shape, boxes.origin(region.box)), codes.ravel()[mixed]


def _distances(corners: Points, targets: Points, grid: Grid) -> Floats:
    from scipy.spatial import KDTree

    if not len(targets):
        return np.full(len(corners), np.inf)
    lattice = tuple(length + 1 for length in grid.shape)
    keys = np.ravel_multi_index(tuple(corners.T), lattice)
    target_keys = np.ravel_multi_index(tuple(targets.T), lattice)
    apart = target_keys.take(np.searchsorted(target_keys, keys), mode="clip") != keys
    queries, spacing = corners[apart], np.array(grid.spacing)
    tree = KDTree(targets * spacing, balanced_tree=False, compact_nodes=False)
    _, nearest = tree.query(queries * spacing, workers=-1 if len(queries) > 5000 else 1)
    distances = np.zeros(len(corners))
    # From whole steps, so that equal offsets give equal distances anywhere in the picture.
    distances[apart] = np.linalg.norm((queries - targets[nearest]) * spacing, axis=1)
    return distances
