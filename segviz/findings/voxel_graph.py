"""Scattered voxels as a graph, so that work follows the size of the error and not of the scan."""

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, Points, unravel_points
from segviz.core.components import Components
from segviz.core.skeleton_graph import list_neighbour_steps, number_components
from segviz.findings.groups import Groups


class VoxelGraph:
    """The voxels of one mask that the other lacks, linked where they touch.

    ``keys`` are their flat indices into ``box``, and adding one of the ``jumps`` gives a neighbour.
    ``ours`` and ``theirs`` hold the component numbers of the two masks over the same box.
    """

    def __init__(self, ours: Components, theirs: Components) -> None:
        self.box = ours.box
        self.ours, self.theirs = np.ascontiguousarray(ours.numbers), theirs.crop(self.box)
        mask = self.theirs == 0
        np.logical_and(mask, self.ours, out=mask)
        self.keys = keys = np.flatnonzero(mask)
        self.points = unravel_points(keys, mask.shape, boxes.origin(self.box))
        self.strides = np.array(mask.strides)
        self.jumps = list_neighbour_steps(mask.ndim) @ self.strides
        starts, ends = [], []
        for jump in self.jumps[self.jumps > 0]:
            linked = np.flatnonzero(mask.take(keys + jump))
            starts.append(linked.astype(np.int32))
            ends.append(np.searchsorted(keys, keys[linked] + jump).astype(np.int32))
        self.edges = np.concatenate(starts), np.concatenate(ends)

    def find_indices(self, points: Points) -> Array:
        """Where these points, which are among the graph's, stand in its list."""
        keys = (points - boxes.origin(self.box)) @ self.strides
        return np.asarray(np.searchsorted(self.keys, keys))

    def find_groups(self, chosen: Mask) -> Groups:
        """The connected groups among the chosen points, in the order of their first points."""
        indices, (starts, ends) = np.flatnonzero(chosen), self.edges
        if not len(indices):
            return Groups(indices, indices)
        kept = chosen.take(starts) & chosen.take(ends)
        ranks = chosen.cumsum(dtype=np.int32) - 1
        links = (ranks.take(each.compress(kept)) for each in (starts, ends))
        numbers = number_components(len(indices), *links)
        return Groups(indices[np.argsort(numbers, kind="stable")], np.bincount(numbers))

    def grow(self, chosen: Mask, steps: int) -> Mask:
        starts, ends = self.edges
        chosen = chosen.copy()
        for _ in range(steps):
            crossing = np.flatnonzero(chosen.take(starts) != chosen.take(ends))
            chosen[starts[crossing]] = chosen[ends[crossing]] = True
        return chosen


def find_nearest(points: Points, targets: Points, scale: Floats) -> tuple[Floats, Points]:
    """The distance to the nearest target, with steps weighted by ``scale``, and that target."""
    tree = scipy.spatial.KDTree(targets * scale, balanced_tree=False, compact_nodes=False)
    distances, indices = tree.query(points * scale, workers=-1 if len(points) > 50_000 else 1)
    return np.asarray(distances), targets.take(indices, axis=0)
