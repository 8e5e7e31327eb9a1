"""Wrong voxels that link two pieces of the other mask: breaks, and false joins."""

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, Points, unravel_points
from segviz.core.components import Components
from segviz.core.connectivity import Connectivity
from segviz.core.region import Region
from segviz.findings.breaks import CentrelineGaps
from segviz.findings.groups import Groups
from segviz.findings.voxel_graph import VoxelGraph

_PIECE_SHARE, _PIECE_VOXELS = 0.02, 5
_SHORT_GAP = 4  # rims from its middle to either end
_SURROUNDINGS = 4  # voxels around a gap, within which its two ends must be apart


class Links:
    """How the wrong voxels of ``own`` touch the *pieces*: the sizeable components of ``other``."""

    def __init__(
        self,
        graph: VoxelGraph,
        own: Region,
        other: Region,
        theirs: Components,
        connectivity: Connectivity,
        gaps: CentrelineGaps | None,
    ) -> None:
        self._graph, self._own, self._other, self._theirs = graph, own, other, theirs
        self._footprint, self._gaps = connectivity.make_footprint(len(graph.box)), gaps
        least = max(_PIECE_VOXELS, _PIECE_SHARE * min(own.size, other.size))
        self._is_piece = theirs.sizes >= least
        self._components = theirs.crop(graph.box)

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
            beside = self._components.take(graph.keys + jump)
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
        numbers, keys = self._find_contacts(groups)
        is_link = groups.have_several(numbers, self._components.take(keys))
        # A ring stays in one piece when cut. A long link within one piece is a missed branch.
        may_cut_ring = ~is_link & (groups.reduce(np.maximum, depths) <= _SHORT_GAP)
        contacts = unravel_points(keys, self._components.shape, boxes.origin(self._graph.box))
        bounds = np.searchsorted(numbers, np.arange(len(groups) + 1))
        lows = groups.reduce(np.minimum, self._graph.points) - _SURROUNDINGS
        highs = groups.reduce(np.maximum, self._graph.points) + _SURROUNDINGS + 1
        for number in np.flatnonzero(may_cut_ring & (np.diff(bounds) > 1)):
            box = boxes.between(lows[number], highs[number])
            nearby, _ = scipy.ndimage.label(self._other.mask(box), self._footprint)
            sides = nearby[*(contacts[bounds[number] : bounds[number + 1]] - lows[number]).T]
            is_link[number] = (sides != sides[0]).any()
        return is_link

    def _find_contacts(self, groups: Groups) -> tuple[Array, Array]:
        """The agreed voxels of pieces beside each group: the groups' numbers, and the keys."""
        own, keys = self._own.mask(self._graph.box), self._graph.keys[groups.members]
        found = []
        for jump in self._graph.jumps:
            beside = keys + jump
            is_contact = own.take(beside) & self._is_piece.take(self._components.take(beside))
            found.append((groups.numbers * own.size + beside).compress(is_contact))
        ordered = np.sort(np.concatenate(found))
        numbers, keys = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], own.size)
        return numbers, keys
