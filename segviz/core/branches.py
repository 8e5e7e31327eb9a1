"""A skeleton split into branches: the stretches between two junctions or ends."""

from dataclasses import dataclass

import numpy as np

from segviz.core.arrays import Array, Floats, Mask, Points, protect
from segviz.core.lazy import lazy
from segviz.core.skeleton_graph import SkeletonGraph

FOUND_SHARE = 0.8
"""A branch is found if the prediction covers this much of it."""

SLACK = 1 - 1e-6
"""Keeps rounding, which differs with the order of a file's axes, from deciding a tie."""

_LEAST_VOXELS = 5  # in fewer, one voxel decides whether a branch is found


@dataclass(frozen=True, eq=False)
class Branches:
    """Skeleton voxels, each with the number of its branch, from 0, and the tube's width there.

    ``voxel_lengths`` is the centreline that each voxel stands for, and ``weights`` is what the
    voxel counts for in the covered share of its branch.
    """

    points: Points
    numbers: Array
    voxel_lengths: Floats
    widths: Floats
    weights: Floats

    def __post_init__(self) -> None:
        protect(self.points, self.numbers, self.voxel_lengths, self.widths, self.weights)

    @property
    def count(self) -> int:
        return len(self.lengths)

    @lazy
    def lengths(self) -> Array:
        return np.bincount(self.numbers, self.voxel_lengths)

    @lazy
    def calibres(self) -> Array:
        """Each branch's mean width along its length."""
        return np.bincount(self.numbers, self.widths * self.voxel_lengths) / self.lengths


@dataclass(frozen=True, eq=False)
class BranchCoverage:
    """The reference's branches, and whether the prediction covers each of their voxels."""

    branches: Branches
    covered: Mask

    @lazy
    def shares(self) -> Array:
        numbers, weights = self.branches.numbers, self.branches.weights
        return np.bincount(numbers, weights * self.covered) / np.bincount(numbers, weights)

    @property
    def is_found(self) -> Mask:
        return np.asarray(self.shares >= FOUND_SHARE * SLACK)

    @property
    def found_count(self) -> int:
        return int(np.count_nonzero(self.is_found))


def split_branches(graph: SkeletonGraph, widths: Floats) -> tuple[Array, Floats]:
    """Give each voxel's branch and length. Junctions and spurs have the number -1.

    A spur is an end branch that has few voxels, or is shorter than the tube is wide at its
    junction. It comes from a bump in the wall, so it neither counts nor splits the branch that it
    stands on.
    """
    is_kept = np.ones(graph.size, bool)
    while True:
        junctions = _find_junctions(graph, widths)
        stretches = _Stretches(graph, junctions, widths)
        is_spur = stretches.has_end & stretches.find_short(widths=1)
        if not is_spur.any():
            break
        is_kept &= ~is_spur[stretches.numbers]
        graph = graph.keep(is_kept)
    is_counted, numbers = is_kept & ~junctions, np.full(graph.size, -1)
    numbers[is_counted] = np.unique(stretches.numbers[is_counted], return_inverse=True)[1]
    return numbers, graph.smooth().measure_lengths(junctions)


def _find_junctions(graph: SkeletonGraph, widths: Floats) -> Mask:
    """The clusters of voxels at which three or more branches meet.

    Thinning draws a crossing as two forks and a link. A link that has few voxels, or is shorter
    than the tube's radius, is therefore part of the junction.
    """
    forks = graph.degrees > 2
    stretches = _Stretches(graph, forks, widths)
    is_link = ~stretches.has_end & stretches.find_short(widths=0.5)
    clustered = forks | is_link[stretches.numbers]
    clusters = graph.keep(clustered).number_components()
    exits = np.bincount(clusters[graph.find_exits(clustered)[0]], minlength=graph.size)
    return np.asarray(exits[clusters] > 2)


class _Stretches:
    """What remains of a graph without its junctions. All but ``numbers`` is by stretch."""

    def __init__(self, graph: SkeletonGraph, junctions: Mask, widths: Floats) -> None:
        self.numbers = graph.keep(~junctions).number_components()
        self.lengths = np.bincount(self.numbers, graph.measure_lengths(junctions))
        inner, outer = graph.find_exits(junctions)
        self.has_end = np.bincount(self.numbers[outer], minlength=len(self.lengths)) < 2
        self.junction_widths = np.zeros(len(self.lengths))
        np.maximum.at(self.junction_widths, self.numbers[outer], widths[inner])

    def find_short(self, widths: float) -> Mask:
        """Those at a junction that have few voxels, or are shorter than so many of its widths."""
        has_few = (np.bincount(self.numbers) < _LEAST_VOXELS) & (self.junction_widths > 0)
        return np.asarray(has_few | (self.lengths < widths * self.junction_widths * SLACK))
