"""Branches as the ATM'22 challenge counts them.

The rules are those of ``evaluation/tree_parse.py`` in EndoluminalSurgicalVision-IMR/
ATM-22-Related-Work. They work in voxels, whatever the spacing.
"""

import numpy as np
import scipy

from segviz.core.arrays import Array, Points
from segviz.core.errors import RefusalError
from segviz.core.region import Region
from segviz.core.skeleton_graph import link_nodes, list_neighbour_steps, number_components

_LEAST_VOXELS = 5


def split_atm22_branches(region: Region, skeleton: Points, shape: tuple[int, ...]) -> Array:
    """Give the branch, from 0, of each voxel of the region's skeleton."""
    if not region.size:
        return np.zeros(0, int)
    seeds, pieces = _find_pieces(skeleton, shape)
    # Each voxel of the mask belongs to the nearest piece. Of pieces equally near, the challenge's
    # distance transform takes the first along the last axis, then along the axis before it.
    nudge = 1e-3 ** np.arange(len(shape), 0, -1)
    nearest, voxels = scipy.spatial.KDTree(seeds + nudge), region.points()
    owners = pieces[nearest.query(voxels)[1]]
    branches = _join_pieces(np.bincount(owners), _find_contacts(voxels, owners, shape))
    return np.asarray(branches[pieces[nearest.query(skeleton)[1]]])


def _find_pieces(skeleton: Points, shape: tuple[int, ...]) -> tuple[Points, Array]:
    """The voxels between junctions and the number of their piece, without the short pieces."""
    line, neighbours = Region.of_points(skeleton), np.zeros(len(skeleton), int)
    for step in list_neighbour_steps(len(shape)):
        # The challenge mirrors the picture at its edge, so a voxel there is its own neighbour.
        neighbours += line.contains(np.clip(skeleton + step, 0, np.subtract(shape, 1)))
    points = skeleton[neighbours <= 2]
    touching = scipy.spatial.KDTree(points).query_pairs(1, p=np.inf, output_type="ndarray")
    pieces = number_components(len(points), *touching.T)
    is_long = np.bincount(pieces)[pieces] >= _LEAST_VOXELS
    if not is_long.any():
        raise RefusalError(
            f"the reference has no branch of {_LEAST_VOXELS} voxels, the least that atm22 counts"
        )
    return points[is_long], np.unique(pieces[is_long], return_inverse=True)[1]


def _find_contacts(voxels: Points, owners: Array, shape: tuple[int, ...]) -> Array:
    """Of shape (2, n): the couples of pieces whose voxels share a face, in both orders."""
    strides = np.cumprod([1, *np.add(shape, 1)[:0:-1]])[::-1]
    keys, couples = voxels @ strides, []
    for jump in strides:
        beside = np.searchsorted(keys, keys + jump).clip(max=len(keys) - 1)
        meet = (keys[beside] == keys + jump) & (owners[beside] != owners)
        couples.append(np.stack([owners[meet], owners[beside[meet]]]))
    contacts = np.concatenate(couples, axis=1)
    return np.concatenate([contacts, contacts[::-1]], axis=1)


def _join_pieces(volumes: Array, contacts: Array) -> Array:
    """Join the parents of one child, and an only child to its parent, until none is left."""
    branches = np.arange(len(volumes))
    while True:
        parents, children = _find_descent(np.bincount(branches, volumes), branches[contacts])
        joined = np.arange(branches.max() + 1)
        for child in np.flatnonzero(np.bincount(children) > 1):
            rivals = joined[parents[children == child]]
            joined[np.isin(joined, rivals)] = rivals.min()
        for parent in np.flatnonzero(np.bincount(parents) == 1):
            (child,) = children[parents == parent]
            if joined[parent] == parent and joined[child] == child:
                joined[joined == child] = parent
        remaining, renumbered = np.unique(joined, return_inverse=True)
        if len(remaining) == len(joined):
            return branches
        branches = renumbered[branches]


def _find_descent(volumes: Array, contacts: Array) -> tuple[Array, Array]:
    """Each parent with each of its children. The root is the branch of the largest volume."""
    first, second = np.unique(contacts, axis=1)
    links = link_nodes(len(volumes), first, second)
    generations = scipy.sparse.csgraph.dijkstra(
        links, indices=[int(volumes.argmax())], min_only=True
    )
    descends = generations[first] < generations[second]
    return first[descends], second[descends]
