"""Splitting the wrong voxels into regions of one kind each.

Ordinary disagreement along the boundary, the *rim*, would connect every error to every other. So
regions grow from what lies deeper than the rim, and the rim stays as two regions of its own.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, Points
from segviz.core.boxes import Box
from segviz.core.components import Components
from segviz.core.pair import RegionPair, Status
from segviz.core.region import Region
from segviz.core.skeleton_graph import list_neighbour_steps
from segviz.findings.breaks import CentrelineGaps, Cutoff, find_cutoffs
from segviz.findings.kinds import FindingKind
from segviz.findings.voxel_graph import VoxelGraph, find_nearest

_MOST_REGIONS = 200  # per kind of search; smaller ones are lumped together
_MOST_BREAKS = 2000  # which bounds the work on a mask that is mere noise
_SHORT_GAP = 4  # rims from its middle to either end
_PIECE_SHARE, _PIECE_VOXELS = 0.02, 5
_SPURIOUS_TWIN = {
    FindingKind.OBJECT_MISSED: FindingKind.ISLAND,
    FindingKind.SEVERED: FindingKind.JOINED,
    FindingKind.HOLE: FindingKind.HOLE_FILLED,
    FindingKind.PART_MISSED: FindingKind.LEAK,
    FindingKind.RIM_MISSED: FindingKind.RIM_SPURIOUS,
}


@dataclass(frozen=True, eq=False)
class ErrorRegion:
    """Wrong voxels of one kind, all missed or all spurious.

    ``gap`` and ``reach`` are the least and greatest distance to the other mask, in the grid's unit.
    ``depth`` is the reach in rims, and ``peak`` a voxel there. ``count`` is over 1 for a lump.
    ``cutoff`` is what a break in a tube-like pair cuts off.
    """

    kind: FindingKind
    is_missed: bool
    points: Points
    peak: tuple[int, ...]
    gap: float = math.inf
    reach: float = math.inf
    depth: float = math.inf
    weight: float = math.inf
    count: int = 1
    cutoff: Cutoff | None = None

    @property
    def size(self) -> int:
        return len(self.points)

    @property
    def box(self) -> Box:
        return boxes.between(self.points.min(axis=0), self.points.max(axis=0) + 1)


def find_error_regions(pair: RegionPair) -> list[ErrorRegion]:
    """All wrong voxels, each in one region; the weightiest (size times depth) first."""
    if pair.status is Status.ABSENT:
        return []
    if pair.status is not Status.OK:
        is_missed = pair.status is Status.MISSED
        points = (pair.reference if is_missed else pair.prediction).points()
        kind = FindingKind.STRUCTURE_MISSED if is_missed else FindingKind.STRUCTURE_SPURIOUS
        return [ErrorRegion(kind, is_missed, points, tuple(points[len(points) // 2].tolist()))]
    in_reference, in_prediction = pair.find_components()
    rim = measure_rim(pair)
    regions: list[ErrorRegion] = []
    if pair.counts.fn:
        regions += _Side(pair, in_reference, in_prediction, rim, is_missed=True).find_regions()
    if pair.counts.fp:
        regions += _Side(pair, in_prediction, in_reference, rim, is_missed=False).find_regions()
    return _rank_regions(_add_cutoffs(regions, pair, rim))


def _add_cutoffs(regions: list[ErrorRegion], pair: RegionPair, rim: Floats) -> list[ErrorRegion]:
    """A break in a tree weighs as much as a missed tube of the length that it cuts off."""
    breaks = [region for region in regions if region.kind is FindingKind.SEVERED]
    if not breaks or not pair.is_elongated:
        return regions
    tree, spacing = pair.tree(), np.array(pair.grid.spacing)
    voxels_per_length = np.median(tree.widths) ** (len(spacing) - 1) / spacing.prod()
    cutoffs = find_cutoffs(tree, [tree.find_indices(region.points) for region in breaks])
    weighed = {}
    for region, cutoff in zip(breaks, cutoffs, strict=True):
        mean_depth = cutoff.length / 2 / (rim * spacing).min()
        weight = max(region.weight, float(cutoff.length * voxels_per_length * mean_depth))
        weighed[region] = replace(region, cutoff=cutoff, weight=weight)
    return [weighed.get(region, region) for region in regions]


def _rank_regions(regions: list[ErrorRegion]) -> list[ErrorRegion]:
    """Sort by weight. Among the places that breaks get, they go by what they cut off."""
    ranked = sorted(regions, key=lambda region: -region.weight)
    lengths = {region: region.cutoff.length for region in ranked if region.cutoff}
    breaks = iter(sorted(lengths, key=lambda region: -lengths[region]))
    return [next(breaks) if region.cutoff else region for region in ranked]


def measure_rim(pair: RegionPair) -> Floats:
    """Per axis: two of the finest steps or twice the median surface distance, and over one step."""
    spacing = np.array(pair.grid.spacing)
    typical = 0 if pair.grid.is_sheared else min(each.percentile(50) for each in pair.surfaces)
    return np.asarray(np.maximum(2.001 * max(spacing.min(), typical) / spacing, 1.3))


class _Side:
    """The missed voxels, or with the masks exchanged the spurious ones."""

    def __init__(
        self,
        pair: RegionPair,
        ours: Components,
        theirs: Components,
        rim: Floats,
        *,
        is_missed: bool,
    ) -> None:
        self.pair, self.is_missed, self.ours, self.theirs = pair, is_missed, ours, theirs
        self.own = pair.reference if is_missed else pair.prediction
        self.other = pair.prediction if is_missed else pair.reference
        self.graph = VoxelGraph(self.own, self.other)
        self.points, self.rim = self.graph.points, rim
        targets, spacing = self.other.find_rind(), np.array(pair.grid.spacing)
        self.depths, self.partners = find_nearest(self.points, targets, 1 / rim)
        self.distances = np.linalg.norm((self.points - self.partners) * spacing, axis=1)
        if np.ptp(rim * spacing) > 1e-9:
            self.distances = find_nearest(self.points, targets, spacing)[0]
        piece_sizes = np.bincount(theirs.numbers[theirs.numbers > 0])
        self.is_piece = piece_sizes >= max(
            _PIECE_VOXELS, _PIECE_SHARE * min(self.own.size, self.other.size)
        )
        is_tree = is_missed and pair.is_elongated
        self.gaps = CentrelineGaps(pair.tree(), theirs) if is_tree else None

    def find_regions(self) -> Iterator[ErrorRegion]:
        left = np.ones(len(self.points), bool)
        for kind, find_groups in (
            (FindingKind.OBJECT_MISSED, self._find_untouched),
            (FindingKind.HOLE, self._find_enclosed),
            (FindingKind.PART_MISSED, self._find_deep),
        ):
            found = sorted(find_groups(left), key=lambda group: -self.depths[group].sum())
            chosen, others = self._choose_groups(kind, found)
            for group in chosen:
                is_link = kind is FindingKind.PART_MISSED and self._links_pieces(group)
                if (
                    is_link
                    or kind is FindingKind.HOLE
                    or self.depths[group].max() > 1
                    or len(group) > 0.1 * self.own.size
                ):
                    left[group] = False
                    yield self._make_region(FindingKind.SEVERED if is_link else kind, group)
            rest = [
                group
                for group in others
                if kind is FindingKind.HOLE or self.depths[group].max() > 1
            ]
            if rest:
                lump = np.concatenate(rest)
                left[lump] = False
                yield self._make_region(kind, lump, len(rest))
        if left.any():
            yield self._make_region(FindingKind.RIM_MISSED, np.flatnonzero(left))

    def _choose_groups(
        self, kind: FindingKind, groups: list[Array]
    ) -> tuple[list[Array], list[Array]]:
        """The groups that may become regions of their own, and the rest. No break is too small."""
        chosen, others = groups[:_MOST_REGIONS], []
        gaps = self.gaps if kind is FindingKind.PART_MISSED else None
        for group in groups[_MOST_REGIONS:]:
            if gaps and len(chosen) < _MOST_BREAKS and gaps.separates_pieces(self.points[group]):
                chosen.append(group)
            else:
                others.append(group)
        return chosen, others

    def _make_region(self, kind: FindingKind, group: Array, count: int = 1) -> ErrorRegion:
        distances, depths = self.distances[group], self.depths[group]
        return ErrorRegion(
            kind if self.is_missed else _SPURIOUS_TWIN[kind],
            self.is_missed,
            self.points[group],
            tuple(self.points[group[distances.argmax()]].tolist()),
            float(distances.min()),
            float(distances.max()),
            float(depths.max()),
            float(depths.sum()),
            count,
        )

    def _find_untouched(self, left: Mask) -> list[Array]:
        numbers = self.ours.at(self.points)
        sizes = np.bincount(self.ours.numbers[self.ours.numbers > 0])
        is_wholly_wrong = np.bincount(numbers, minlength=len(sizes)) == sizes
        return self.graph.find_groups(left & is_wholly_wrong[numbers])

    def _find_enclosed(self, left: Mask) -> list[Array]:
        is_open = np.zeros(len(self.points), bool)
        steps = np.eye(self.pair.grid.ndim, dtype=np.int32)
        for step in (*steps, *-steps):
            beside = self.points + step
            is_open |= (self.ours.at(beside) == 0) & (self.theirs.at(beside) == 0)
        return [group for group in self.graph.find_groups(left) if not is_open[group].any()]

    def _find_deep(self, left: Mask) -> list[Array]:
        """What lies beyond the rim or may be a narrow cut, with the rim that it stands on."""
        seeds = (self.depths > 1) | self._find_seams()
        if self.pair.is_elongated:
            skeletons = self.pair.skeletons()
            skeleton = skeletons.reference if self.is_missed else skeletons.prediction
            uncovered = skeleton.points[~skeleton.covered]
            if len(uncovered):
                seeds |= Region.of_points(uncovered).contains(self.points)
        return self.graph.find_groups(
            left & self.graph.grow(seeds & left, math.floor(self.rim.max()))
        )

    def _find_seams(self) -> Mask:
        """Where the nearest sizeable piece of the other mask changes."""
        seam = np.zeros(len(self.points), bool)
        if self.is_piece.sum() < 2:
            return seam
        pieces = self.theirs.at(self.partners)
        starts, ends = self.graph.edges
        seam[starts[(pieces[starts] != pieces[ends]) & self.is_piece[pieces[ends]]]] = True
        for step in list_neighbour_steps(self.pair.grid.ndim):
            beside = self.theirs.at(self.points + step)
            seam |= (beside != pieces) & self.is_piece[beside]
        return np.asarray(seam & self.is_piece[pieces])

    def _links_pieces(self, group: Array) -> bool:
        """Whether a region touches two sizeable pieces, or the two ends of a cut."""
        if self.gaps:
            if len(self.gaps.list_ends(self.points[group])) < 2:
                return False
            if self.gaps.separates_pieces(self.points[group]):
                return True
        region = Region.of_points(self.points[group])
        box = boxes.grow(region.box, 4)
        other = self.other.mask(box)
        touched = scipy.ndimage.maximum_filter(region.mask(box), 3) & other & self.own.mask(box)
        contacts = np.argwhere(touched).astype(np.int32)
        contacts = contacts[self.is_piece[self.theirs.at(contacts + boxes.origin(box))]]
        if len(np.unique(self.theirs.at(contacts + boxes.origin(box)))) > 1:
            return True
        # A ring stays in one piece when cut. A long link within one piece is a missed branch.
        if self.depths[group].max() > _SHORT_GAP:
            return False
        footprint = self.pair.connectivity.make_footprint(other.ndim)
        nearby_pieces, _ = scipy.ndimage.label(other, footprint)
        return len(np.unique(nearby_pieces[tuple(contacts.T)])) > 1
