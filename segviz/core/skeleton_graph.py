"""A skeleton's voxels as a graph, and the length of centreline that each voxel stands for."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import scipy

from segviz.core.arrays import Array, Floats, Mask, Points
from segviz.core.grid import Grid
from segviz.core.lazy import lazy

_SMOOTHING_ROUNDS = 3


def list_neighbour_steps(ndim: int) -> Array:
    """The offsets of a voxel's neighbours; the first half are the opposites of the second."""
    return np.array([step for step in product((-1, 0, 1), repeat=ndim) if any(step)], np.int32)


def find_step_vectors(grid: Grid) -> Floats:
    """One row per axis: where a step along it leads, in the grid's unit."""
    if grid.is_sheared and grid.directions is not None:
        return np.asarray((grid.directions * grid.spacing).T)
    return np.diag(np.array(grid.spacing, float))


def link_nodes(count: int, starts: Array, ends: Array) -> Any:
    """A directed graph of ``count`` nodes, as SciPy's graph functions take it."""
    edges = starts.astype(np.int32), ends.astype(np.int32)
    return scipy.sparse.csr_array((np.ones(len(starts)), edges), shape=(count, count))


def number_components(count: int, starts: Array, ends: Array) -> Array:
    """The component of each of ``count`` nodes, numbered from 0 in the order of the nodes."""
    links = link_nodes(count, starts, ends)
    return np.asarray(scipy.sparse.csgraph.connected_components(links, directed=False)[1])


@dataclass(frozen=True, eq=False)
class SkeletonGraph:
    """Edge ``i`` links the voxels ``starts[i]`` and ``ends[i]``, which lie at ``positions``."""

    positions: Floats
    starts: Array
    ends: Array
    voxel_size: float

    @classmethod
    def of(cls, points: Points, grid: Grid) -> "SkeletonGraph":
        """Link voxels that touch, unless two shorter steps link them too. Points are in C order.

        Such a shortcut would make each corner of a staircase look like a junction.
        """
        steps = list_neighbour_steps(grid.ndim)
        strides = np.cumprod([1, *np.add(grid.shape, 2)[:0:-1]])[::-1]
        keys = points @ strides
        is_there, links = np.zeros((len(steps), len(points)), bool), {}
        for index in range(len(steps) // 2, len(steps)):
            wanted = keys + steps[index] @ strides
            found = np.searchsorted(keys, wanted)
            linked = np.flatnonzero(keys.take(found, mode="clip") == wanted)
            links[index] = np.stack([linked, found[linked]])
            is_there[index, linked] = is_there[-1 - index, found[linked]] = True
        sizes, edges = (steps**2).sum(axis=1), []
        for index, couples in links.items():
            is_detour = np.maximum(sizes, ((steps[index] - steps) ** 2).sum(axis=1)) < sizes[index]
            edges.append(couples.compress(~is_there[is_detour].any(axis=0)[couples[0]], axis=1))
        starts, ends = np.concatenate(edges, axis=1)
        positions, voxel_size = points @ find_step_vectors(grid), float(np.mean(grid.spacing))
        return cls(positions, starts, ends, voxel_size)

    @property
    def size(self) -> int:
        return len(self.positions)

    @lazy
    def degrees(self) -> Array:
        return np.bincount(np.r_[self.starts, self.ends], minlength=self.size)

    def keep(self, voxels: Mask) -> "SkeletonGraph":
        """The graph with only the edges among these voxels. The voxels keep their indices."""
        kept = voxels[self.starts] & voxels[self.ends]
        return replace(self, starts=self.starts[kept], ends=self.ends[kept])

    def number_components(self) -> Array:
        return number_components(self.size, self.starts, self.ends)

    def find_exits(self, voxels: Mask) -> tuple[Array, Array]:
        """The inner and the outer voxel of each edge that leaves these voxels."""
        leaves = np.flatnonzero(voxels[self.starts] != voxels[self.ends])
        starts, ends = self.starts[leaves], self.ends[leaves]
        return np.where(voxels[starts], starts, ends), np.where(voxels[starts], ends, starts)

    def smooth(self) -> "SkeletonGraph":
        """Straighten the staircase of voxels, which makes an oblique line up to 13% too long.

        Ends and junctions stay where they are.
        """
        moves, coordinates = (self.degrees == 2) / 4, self.positions.T.copy()
        for coordinate in coordinates:
            for _ in range(_SMOOTHING_ROUNDS):
                along = coordinate[self.ends] - coordinate[self.starts]
                coordinate += moves * self._add_to_voxels(along, -along)
        return replace(self, positions=coordinates.T)

    def measure_lengths(self, junctions: Mask | None = None) -> Floats:
        """The length that each voxel stands for: half of each of its edges.

        An end reaches half a step further, so a row of five voxels is five long. A voxel alone is
        as long as its mean side. A voxel beside one of the ``junctions`` takes their whole edge.
        """
        halves, is_end = self._edge_lengths / 2, self.degrees == 1
        if junctions is None:
            junctions = np.zeros(self.size, bool)
        lengths = self._add_to_voxels(
            halves * (1 + is_end[self.starts] + junctions[self.ends]),
            halves * (1 + is_end[self.ends] + junctions[self.starts]),
        )
        return np.where(self.degrees > 0, lengths, self.voxel_size)

    @lazy
    def _edge_lengths(self) -> Array:
        squares = [(each[self.ends] - each[self.starts]) ** 2 for each in self.positions.T]
        return np.asarray(np.sqrt(np.sum(squares, axis=0)))

    def _add_to_voxels(self, to_starts: Floats, to_ends: Floats) -> Array:
        at_starts = np.bincount(self.starts, to_starts, self.size)
        return at_starts + np.bincount(self.ends, to_ends, self.size)
