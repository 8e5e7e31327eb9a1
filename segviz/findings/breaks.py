"""Breaks in a tree: gaps in its centreline, and what each cuts off from the main part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from segviz.core.arrays import Array, Mask
from segviz.core.components import Components
from segviz.core.grid import Grid
from segviz.core.skeleton_graph import link_nodes, number_components
from segviz.core.tree import Tree
from segviz.findings.groups import Groups
from segviz.findings.voxel_graph import VoxelGraph
from segviz.formatting.numbers import format_count, format_length

# With this power a short trunk outweighs many twigs, and of an even tube the longer side wins.
_TRUNK_POWER = 4
_PIECE_VOXELS = 5  # of centreline; a piece of the prediction with fewer is a speck


class CentrelineGaps:
    """Where the reference's centreline leaves the ``missed`` voxels for the prediction's pieces."""

    def __init__(self, tree: Tree, prediction: Components, missed: VoxelGraph) -> None:
        pieces = prediction.at(tree.points)
        inner, outer = tree.graph.find_exits(pieces == 0)
        pieces = np.where(np.bincount(pieces)[pieces] >= _PIECE_VOXELS, pieces, 0)
        self._size, self._ends = len(missed.points), missed.find_indices(tree.points[inner])
        self._pieces = pieces[outer]  # at each end; 0 is a speck

    def count_ends(self, groups: Groups) -> Array:
        numbers = self._find_groups_at_ends(groups)
        return np.bincount(numbers[numbers >= 0], minlength=len(groups))

    def separates_pieces(self, groups: Groups) -> Mask:
        numbers = self._find_groups_at_ends(groups)
        counted = (numbers >= 0) & (self._pieces > 0)
        return groups.have_several(numbers[counted], self._pieces[counted])

    def _find_groups_at_ends(self, groups: Groups) -> Array:
        numbers = np.full(self._size, -1, np.int32)
        numbers[groups.members] = groups.numbers
        return np.asarray(numbers[self._ends])


@dataclass(frozen=True, eq=False)
class Cutoff:
    """The part of the reference's tree that lies beyond a break. It is empty for an opened loop.

    ``voxels`` are indices into the tree's points. ``length`` is their centreline in the grid's
    unit, and ``branches`` counts the branches that they belong to. ``other_breaks`` counts the
    breaks that cut the reference's other ways to them.
    """

    voxels: Array
    length: float
    branches: int
    other_breaks: int = 0

    @classmethod
    def of(cls, tree: Tree, voxels: Array, other_breaks: int = 0) -> "Cutoff":
        branches = int(np.count_nonzero(np.bincount(tree.branch_numbers[voxels] + 1)[1:]))
        return cls(voxels, float(tree.voxel_lengths[voxels].sum()), branches, other_breaks)

    @property
    def only_opens_loop(self) -> bool:
        return not len(self.voxels)

    def describe(self, grid: Grid) -> str:
        """Such as ``severs 41 mm and 6 branches``."""
        if self.only_opens_loop:
            return "only opens a loop"
        text = f"severs {self.format_amount(grid)}"
        if self.other_breaks:
            text += f" with {format_count(self.other_breaks, 'other break')}"
        return text

    def format_amount(self, grid: Grid) -> str:
        length = format_length(self.length, grid)
        return f"{length} and {format_count(self.branches, 'branch')}" if self.branches else length


def find_cutoffs(tree: Tree, gaps: Sequence[Array]) -> list[Cutoff]:
    """What each gap cuts off. A gap is given as the indices of its voxels among the tree's points.

    The gaps split the tree into pieces. Seen from the main piece, a gap cuts off the pieces to
    which it is on a way through the fewest gaps.
    """
    graph, in_gap = tree.graph, np.zeros(tree.graph.size, bool)
    in_gap[np.concatenate(gaps)] = True
    nodes = graph.keep(~in_gap).number_components() + len(gaps)  # the gaps, and then the pieces
    for number, gap in enumerate(gaps):
        nodes[gap] = number
    count = nodes.max() + 1
    inner, outer = (nodes[voxels] for voxels in graph.find_exits(in_gap))
    main_pieces = _find_main_pieces(tree, nodes, ~in_gap, number_components(count, inner, outer))
    depths = scipy.sparse.csgraph.dijkstra(
        link_nodes(count, inner, outer),
        directed=False,
        unweighted=True,
        indices=main_pieces,
        min_only=True,
    )
    is_outward = depths[inner] < depths[outer]
    parents, children = np.where(is_outward, inner, outer), np.where(is_outward, outer, inner)
    descent, cutoffs = link_nodes(count, parents, children), []
    node_voxels = np.split(np.argsort(nodes, kind="stable"), np.bincount(nodes).cumsum()[:-1])
    for number in range(len(gaps)):
        reached = scipy.sparse.csgraph.breadth_first_order(descent, number)[0]  # the gap is first
        is_beyond = np.zeros(count, bool)
        is_beyond[reached] = True
        others = set(inner[is_beyond[parents] != is_beyond[children]].tolist()) - {number}
        beyond = [np.zeros(0, int), *(node_voxels[node] for node in reached[1:])]
        voxels = np.sort(np.concatenate(beyond))
        cutoffs.append(Cutoff.of(tree, voxels, len(others)))
    return cutoffs


def _find_main_pieces(tree: Tree, nodes: Array, in_piece: Mask, components: Array) -> Array:
    """In each component of the reference, the piece with most of the thickest tubes."""
    bulk = np.bincount(nodes, in_piece * tree.voxel_lengths * tree.widths**_TRUNK_POWER)
    bulkiest_first = np.argsort(-bulk, kind="stable")
    return bulkiest_first[np.unique(components[bulkiest_first], return_index=True)[1]]
