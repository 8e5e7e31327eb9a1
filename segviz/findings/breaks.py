"""Breaks in a tree: gaps in its centreline, and what each cuts off from the main part."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from segviz.core.arrays import Array, Mask, Points
from segviz.core.components import Components
from segviz.core.grid import Grid
from segviz.core.skeleton_graph import link_nodes, number_components
from segviz.core.tree import Tree
from segviz.formatting.numbers import format_count, format_length

# With this power a short trunk outweighs many twigs, and of an even tube the longer side wins.
_TRUNK_POWER = 4
_PIECE_VOXELS = 5  # of centreline; a piece of the prediction with fewer is a speck


class CentrelineGaps:
    """Where the reference's centreline leaves the prediction's pieces."""

    def __init__(self, tree: Tree, prediction: Components) -> None:
        pieces = prediction.at(tree.points)
        missed, covered = tree.graph.find_exits(pieces == 0)
        pieces = np.where(np.bincount(pieces)[pieces] >= _PIECE_VOXELS, pieces, 0)
        self._tree, self._pieces_beside = tree, defaultdict[int, list[int]](list)
        for voxel, piece in zip(missed.tolist(), pieces[covered].tolist(), strict=True):
            self._pieces_beside[voxel].append(piece)

    def list_ends(self, missed: Points) -> list[int]:
        """The piece at each place where the centreline leaves missed voxels, or 0 for a speck."""
        voxels = self._tree.find_indices(missed).tolist()
        return [piece for voxel in voxels for piece in self._pieces_beside.get(voxel, ())]

    def separates_pieces(self, missed: Points) -> bool:
        return len(set(self.list_ends(missed)) - {0}) > 1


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
        branches = int(np.count_nonzero(np.unique(tree.branch_numbers[voxels]) >= 0))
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
    for number in range(len(gaps)):
        is_beyond = np.zeros(count, bool)
        is_beyond[scipy.sparse.csgraph.breadth_first_order(descent, number)[0]] = True
        others = set(inner[is_beyond[parents] != is_beyond[children]].tolist()) - {number}
        voxels = np.flatnonzero(is_beyond[nodes] & (nodes != number))
        cutoffs.append(Cutoff.of(tree, voxels, len(others)))
    return cutoffs


def _find_main_pieces(tree: Tree, nodes: Array, in_piece: Mask, components: Array) -> Array:
    """In each component of the reference, the piece with most of the thickest tubes."""
    bulk = np.bincount(nodes, in_piece * tree.voxel_lengths * tree.widths**_TRUNK_POWER)
    bulkiest_first = np.argsort(-bulk, kind="stable")
    return bulkiest_first[np.unique(components[bulkiest_first], return_index=True)[1]]
