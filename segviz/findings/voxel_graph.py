"""Scattered voxels as a graph, so that work follows the size of the error and not of the scan."""

from typing import Any

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, Points, unravel_points
from segviz.core.region import Region
from segviz.core.skeleton_graph import list_neighbour_steps


class VoxelGraph:
    """The voxels of ``own`` that ``other`` lacks, linked where they touch."""

    def __init__(self, own: Region, other: Region) -> None:
        box = boxes.grow(own.box, 1)
        mask = own.mask(box) & ~other.mask(box)
        keys = np.flatnonzero(mask)
        self.points = unravel_points(keys, mask.shape, boxes.origin(box))
        steps = list_neighbour_steps(mask.ndim)
        starts, ends = [], []
        for jump in steps[len(steps) // 2 :] @ mask.strides:
            linked = np.flatnonzero(mask.ravel()[keys + jump])
            starts.append(linked.astype(np.int32))
            ends.append(np.searchsorted(keys, keys[linked] + jump).astype(np.int32))
        self.edges = np.concatenate(starts), np.concatenate(ends)
        ones, shape = np.ones(len(self.edges[0]), np.int8), (len(keys), len(keys))
        self._graph: Any = scipy.sparse.coo_array((ones, self.edges), shape=shape).tocsr()

    def find_groups(self, chosen: Mask) -> list[Array]:
        """The connected groups among the chosen points, as indices."""
        indices = np.flatnonzero(chosen)
        if not len(indices):
            return []
        subgraph = self._graph[indices][:, indices]
        _, numbers = scipy.sparse.csgraph.connected_components(subgraph, directed=False)
        order = np.argsort(numbers, kind="stable")
        return np.split(indices[order], np.flatnonzero(np.diff(numbers[order])) + 1)

    def grow(self, chosen: Mask, steps: int) -> Mask:
        starts, ends = self.edges
        chosen = chosen.copy()
        for _ in range(steps):
            crossing = chosen[starts] != chosen[ends]
            chosen[starts[crossing]] = chosen[ends[crossing]] = True
        return chosen


def find_nearest(points: Points, targets: Points, scale: Floats) -> tuple[Floats, Points]:
    """The distance to the nearest target, with steps weighted by ``scale``, and that target."""
    tree = scipy.spatial.KDTree(targets * scale, balanced_tree=False, compact_nodes=False)
    distances, indices = tree.query(points * scale, workers=-1 if len(points) > 5000 else 1)
    return np.asarray(distances), targets[indices]
