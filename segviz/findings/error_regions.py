"""Splitting the wrong voxels into regions of one kind each.

Ordinary disagreement along the boundary, the *rim*, would connect every error to every other. So
regions grow from what lies deeper than the rim, and the rim stays as two regions of its own.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Floats, Mask, Points
from segviz.core.boxes import Box
from segviz.core.components import Components
from segviz.core.pair import RegionPair, Status
from segviz.findings.breaks import CentrelineGaps, Cutoff, find_cutoffs
from segviz.findings.groups import Groups
from segviz.findings.kinds import FindingKind
from segviz.findings.links import Links
from segviz.findings.voxel_graph import VoxelGraph, find_nearest

_MOST_REGIONS = 200  # per kind of search; smaller ones are lumped together
_MOST_BREAKS = 2000  # which bounds the work on a mask that is mere noise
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
        self.pair, self.is_missed, self.sizes, self.rim = pair, is_missed, ours.sizes, rim
        self.own = pair.reference if is_missed else pair.prediction
        self.other = pair.prediction if is_missed else pair.reference
        self.graph = graph = VoxelGraph(ours, theirs)
        self.points = graph.points
        targets, spacing = self.other.find_rind(), np.array(pair.grid.spacing)
        self.depths, self.partners = find_nearest(self.points, targets, 1 / rim)
        if np.ptp(rim * spacing) > 1e-9:
            self.distances = find_nearest(self.points, targets, spacing)[0]
        else:
            self.distances = np.linalg.norm((self.points - self.partners) * spacing, axis=1)
        is_tree = is_missed and pair.is_elongated
        self.gaps = CentrelineGaps(pair.tree(), theirs, graph) if is_tree else None
        smaller_size = min(self.own.size, self.other.size)
        self.links = Links(graph, theirs, smaller_size, pair.connectivity, self.gaps)

    def find_regions(self) -> Iterator[ErrorRegion]:
        left = np.ones(len(self.points), bool)
        for kind, find_groups in (
            (FindingKind.OBJECT_MISSED, self._find_untouched),
            (FindingKind.HOLE, self._find_enclosed),
            (FindingKind.PART_MISSED, self._find_deep),
        ):
            if not (groups := find_groups(left)):
                continue
            groups = groups.select(np.argsort(-groups.sum(self.depths), kind="stable"))
            is_chosen, is_link = self._choose_groups(kind, groups), np.zeros(len(groups), bool)
            if kind is FindingKind.PART_MISSED:
                is_link[is_chosen] = self.links.find_links(groups.select(is_chosen), self.depths)
            is_clear = (groups.reduce(np.maximum, self.depths) > 1) | (kind is FindingKind.HOLE)
            is_region = is_chosen & (is_link | is_clear | (groups.sizes > 0.1 * self.own.size))
            single, lumped = groups.select(is_region), groups.select(is_clear & ~is_chosen)
            left[single.members] = left[lumped.members] = False
            kinds = [FindingKind.SEVERED if links else kind for links in is_link[is_region]]
            yield from self._make_regions(kinds, single)
            if lumped:
                yield from self._make_regions([kind], Groups.of_one(lumped.members), len(lumped))
        if left.any():
            rim = Groups.of_one(np.flatnonzero(left))
            yield from self._make_regions([FindingKind.RIM_MISSED], rim)

    def _choose_groups(self, kind: FindingKind, groups: Groups) -> Mask:
        """The groups that may become regions of their own. No break is too small."""
        is_chosen = np.arange(len(groups)) < _MOST_REGIONS
        if self.gaps and kind is FindingKind.PART_MISSED:
            is_chosen |= self.gaps.separates_pieces(groups)
        return is_chosen & (is_chosen.cumsum() <= _MOST_BREAKS)

    def _make_regions(
        self, kinds: list[FindingKind], groups: Groups, count: int = 1
    ) -> Iterator[ErrorRegion]:
        for kind, points, peak, gap, reach, depth, weight in zip(
            kinds if self.is_missed else [_SPURIOUS_TWIN[kind] for kind in kinds],
            groups.split(self.points),
            map(tuple, self.points[groups.find_peaks(self.distances)].tolist()),
            groups.reduce(np.minimum, self.distances).tolist(),
            groups.reduce(np.maximum, self.distances).tolist(),
            groups.reduce(np.maximum, self.depths).tolist(),
            groups.sum(self.depths).tolist(),
            strict=True,
        ):
            yield ErrorRegion(kind, self.is_missed, points, peak, gap, reach, depth, weight, count)

    def _find_untouched(self, left: Mask) -> Groups:
        numbers = self.graph.ours.take(self.graph.keys)
        is_wholly_wrong = np.bincount(numbers, minlength=len(self.sizes)) == self.sizes
        return self.graph.find_groups(left & is_wholly_wrong[numbers])

    def _find_enclosed(self, left: Mask) -> Groups:
        graph, is_open = self.graph, np.zeros(len(self.points), bool)
        for jump in (*graph.strides, *-graph.strides):
            beside = graph.keys + jump
            is_open |= (graph.ours.take(beside) == 0) & (graph.theirs.take(beside) == 0)
        groups = graph.find_groups(left)
        return groups.select(~groups.reduce(np.logical_or, is_open))

    def _find_deep(self, left: Mask) -> Groups:
        """What lies beyond the rim or may be a narrow cut, with the rim that it stands on."""
        seeds = (self.depths > 1) | self.links.find_seams(self.partners)
        if self.pair.is_elongated:
            skeletons = self.pair.skeletons()
            skeleton = skeletons.reference if self.is_missed else skeletons.prediction
            seeds[self.graph.find_indices(skeleton.points[~skeleton.covered])] = True
        return self.graph.find_groups(
            left & self.graph.grow(seeds & left, math.floor(self.rim.max()))
        )
