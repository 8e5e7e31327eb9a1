"""The reference as a tree of tubes. Nothing here depends on a prediction."""

import numpy as np

from segviz.core.arrays import Array, Floats, Points, protect
from segviz.core.atm22_branches import split_atm22_branches
from segviz.core.branches import Branches, split_branches
from segviz.core.grid import Grid
from segviz.core.lazy import lazy
from segviz.core.region import Region
from segviz.core.skeleton_graph import SkeletonGraph
from segviz.core.widths import measure_widths


class Tree:
    """A region and the ``points`` of its skeleton. It may have loops and several components."""

    def __init__(self, region: Region, points: Points, grid: Grid) -> None:
        self.region, self.points, self.grid = region, points, grid

    def find_indices(self, voxels: Points) -> Array:
        """Where these voxels are among the points. Voxels off the skeleton are left out."""
        keys = np.ravel_multi_index(tuple(voxels.T), self.grid.shape)
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.asarray(places[self._keys[places] == keys])

    @lazy
    def _keys(self) -> Array:
        return np.asarray(np.ravel_multi_index(tuple(self.points.T), self.grid.shape))

    @lazy
    def graph(self) -> SkeletonGraph:
        return SkeletonGraph.of(self.points, self.grid)

    @lazy
    def voxel_lengths(self) -> Floats:
        """The length of centreline that each point stands for."""
        lengths = self.graph.smooth().measure_lengths()
        protect(lengths)
        return lengths

    @lazy
    def widths(self) -> Floats:
        return measure_widths(self.region, self.points, self.grid)

    @lazy
    def _split(self) -> tuple[Array, Floats]:
        return split_branches(self.graph, self.widths)

    @property
    def branch_numbers(self) -> Array:
        """The branch of each point, or -1 in a junction or a spur."""
        return self._split[0]

    @lazy
    def branches(self) -> Branches:
        numbers, lengths = self._split
        kept = numbers >= 0
        lengths = lengths[kept]
        return Branches(self.points[kept], numbers[kept], lengths, self.widths[kept], lengths)

    @lazy
    def atm22_branches(self) -> Branches:
        numbers = split_atm22_branches(self.region, self.points, self.grid.shape)
        weights = np.ones(len(numbers))
        return Branches(self.points, numbers, self.voxel_lengths, self.widths, weights)
