"""Wrong voxels that link two pieces of the other mask: breaks, and false joins."""

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, Points, unravel_points
from segviz.core.components import Components
from segviz.core.connectivity import Connectivity
from segviz.core.skeleton_graph import number_components
from segviz.findings.breaks import CentrelineGaps
from segviz.findings.groups import Groups
from segviz.findings.voxel_graph import VoxelGraph

_PIECE_SHARE, _PIECE_VOXELS = 0.02, 5
_SHORT_GAP = 4  # rims from its middle to either end
_SURROUNDINGS = 4  # voxels around a gap, within which its two ends must be apart


class Links:
    """How wrong voxels touch the *pieces*: the sizeable components of the other mask."""

    def __init__(
        self,
        graph: VoxelGraph,
        theirs: Components,
        smaller_mask_size: int,
        connectivity: Connectivity,
        gaps: CentrelineGaps | None,
    ) -> None:
        self._graph, self._theirs, self._gaps = graph, theirs, gaps
        self._footprint = connectivity.make_footprint(len(graph.box))
        self._is_piece = theirs.sizes >= max(_PIECE_VOXELS, _PIECE_SHARE * smaller_mask_size)

    def find_seams(self, partners: Points) -> Mask:
        """Where the nearest piece changes. ``partners`` are the other mask's nearest voxels."""
        graph, is_piece = self._graph, self._is_piece
        seam = np.zeros(len(graph.keys), bool)
        if is_piece.sum() < 2:
            return seam
        nearest = self._theirs.at(partners)
        starts, ends = graph.edges
        beside = nearest.take(ends)
        seam[starts[(nearest.take(starts) != beside) & is_piece.take(beside)]] = True
        for jump in graph.jumps:
            beside = graph.theirs.take(graph.keys + jump)
            seam |= (beside != nearest) & is_piece.take(beside)
        return np.asarray(seam & is_piece.take(nearest))

    def find_links(self, groups: Groups, depths: Floats) -> Mask:
        """Whether each group touches two pieces, or the two ends of a cut."""
        is_link, may_link = np.zeros(len(groups), bool), np.ones(len(groups), bool)
        if self._gaps:
            is_link = self._gaps.separates_pieces(groups)
            may_link = ~is_link & (self._gaps.count_ends(groups) > 1)
        is_link[may_link] = self._touch_two_sides(groups.select(may_link), depths)
        return is_link

    def _touch_two_sides(self, groups: Groups, depths: Floats) -> Mask:
        graph, contacts = self._graph, self._find_contacts(groups)
        numbers, keys = np.divmod(contacts, graph.theirs.size)
        is_link = groups.have_several(numbers, graph.theirs.take(keys))
        # A ring stays in one piece when cut. A long link within one piece is a missed branch.
        may_cut_ring = ~is_link & (groups.reduce(np.maximum, depths) <= _SHORT_GAP)
        may_cut_ring &= groups.have_several(numbers, self._number_patches(contacts))
        points = unravel_points(keys, graph.theirs.shape, boxes.origin(graph.box))
        lows = groups.reduce(np.minimum, graph.points) - _SURROUNDINGS
        highs = groups.reduce(np.maximum, graph.points) + _SURROUNDINGS + 1
        for number in np.flatnonzero(may_cut_ring):
            around = self._theirs.crop(boxes.between(lows[number], highs[number]))
            first, stop = np.searchsorted(numbers, [number, number + 1])
            nearby_pieces, _ = scipy.ndimage.label(around, self._footprint)
            is_link[number] = np.ptp(nearby_pieces[*(points[first:stop] - lows[number]).T]) > 0
        return is_link

    def _find_contacts(self, groups: Groups) -> Array:
        """The agreed voxels of pieces beside each group, as ascending keys.

        Each group has a copy of the box to itself, since a voxel may touch several groups.
        """
        graph, found = self._graph, []
        keys, offsets = graph.keys[groups.members], groups.numbers * graph.theirs.size
        for jump in graph.jumps:
            beside = keys + jump
            is_contact = self._is_piece.take(graph.theirs.take(beside))
            found.append((offsets + beside).compress(is_contact & (graph.ours.take(beside) > 0)))
        ordered = np.sort(np.concatenate(found))
        return ordered.compress(np.diff(ordered, prepend=-1) > 0)

    def _number_patches(self, contacts: Array) -> Array:
        """Number the connected patches of contacts. A group with only one cannot cut anything."""
        jumps = (np.argwhere(self._footprint) - 1) @ self._graph.strides
        starts, ends = [], []
        for jump in jumps[jumps > 0]:
            found = np.searchsorted(contacts, contacts + jump)
            starts.append(np.flatnonzero(contacts.take(found, mode="clip") == contacts + jump))
            ends.append(found[starts[-1]])
        return number_components(len(contacts), np.concatenate(starts), np.concatenate(ends))
