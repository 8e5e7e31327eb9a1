"""Findings: error regions grouped by cause, kept only where they are worth reading."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segviz.core.case import Case
from segviz.core.objects import Objects
from segviz.core.pair import RegionPair
from segviz.core.region import Region
from segviz.findings.breaks import Cutoff
from segviz.findings.error_regions import ErrorRegion
from segviz.findings.kinds import RULES, FindingKind
from segviz.formatting.numbers import format_count, format_length, format_percent, format_size
from segviz.formatting.text import format_label

_EVIDENCE = {
    FindingKind.OBJECT_MISSED: (
        "",
        "the prediction lacks {n} of the reference ({amount}), up to {reach} away.",
    ),
    FindingKind.ISLAND: ("island", "{n} apart from the reference ({amount}), up to {reach} away."),
    FindingKind.SEVERED: (
        "place",
        "the prediction breaks off in {n} where the reference runs on ({size}).",
    ),
    FindingKind.JOINED: ("gap", "the prediction bridges {n} of the reference ({size})."),
    FindingKind.HOLE: ("hole", "the prediction has {n} where the reference is solid ({amount})."),
    FindingKind.HOLE_FILLED: ("hole", "the prediction fills {n} of the reference ({amount})."),
    FindingKind.PART_MISSED: (
        "place",
        "the prediction stops short in {n}, by up to {reach} ({amount}).",
    ),
    FindingKind.LEAK: (
        "place",
        "the prediction runs past the reference in {n}, by up to {reach} ({amount}).",
    ),
}


@dataclass(frozen=True, eq=False)
class Finding:
    """A cause in words, with the regions behind it or else the prediction as corrected."""

    kind: FindingKind
    text: str
    regions: Sequence[ErrorRegion] = ()
    corrected: Region | None = None
    corrected_objects: Objects | None = None

    @property
    def rule(self) -> str:
        return RULES[self.kind]

    def __str__(self) -> str:
        return f"{self.kind.capitalize()}: {self.text}"


def find_local_findings(
    pair: RegionPair, regions: Sequence[ErrorRegion], case: Case
) -> list[Finding]:
    confusions = list(_find_confusions(pair, regions, case))
    explained = {region for finding in confusions for region in finding.regions}
    groups = defaultdict(list)
    for region in regions:
        if region not in explained or region.kind in (
            FindingKind.STRUCTURE_MISSED,
            FindingKind.STRUCTURE_SPURIOUS,
        ):
            groups[region.kind].append(region)
    worth = {kind: _select_notable(kind, group, pair, regions) for kind, group in groups.items()}
    found = [
        Finding(kind, _describe_evidence(kind, group, pair), group)
        for kind, group in worth.items()
        if group
    ]
    return [*found, *confusions, *_find_thickness(pair, groups)]


def _select_notable(
    kind: FindingKind, group: list[ErrorRegion], pair: RegionPair, everything: Sequence[ErrorRegion]
) -> list[ErrorRegion]:
    def measure_share(regions: list[ErrorRegion]) -> float:
        return _count_voxels(regions) / pair.reference.size

    if kind in (FindingKind.RIM_MISSED, FindingKind.RIM_SPURIOUS):
        return []
    if kind in (FindingKind.HOLE, FindingKind.HOLE_FILLED):
        return [
            region
            for region in group
            if region.size >= max(6, 0.001 * pair.reference.size) * region.count
        ]
    if kind in (FindingKind.OBJECT_MISSED, FindingKind.ISLAND):
        clear = [each for each in group if each.depth > 2 or each.size >= 12 * each.count]
        farthest = max(each.reach for each in everything)
        is_far = any(each.reach >= farthest / 2 for each in clear)
        return clear if is_far or measure_share(clear) >= 0.005 else []
    if kind in (FindingKind.PART_MISSED, FindingKind.LEAK):
        deep = [region for region in group if region.depth >= 2]
        very_deep = [region for region in deep if region.depth >= 5]
        return deep if measure_share(deep) >= 0.03 or measure_share(very_deep) >= 0.005 else []
    return group


def _describe_evidence(kind: FindingKind, group: list[ErrorRegion], pair: RegionPair) -> str:
    count = sum(region.count for region in group)
    size = format_size(_count_voxels(group), pair.grid)
    if kind is FindingKind.STRUCTURE_MISSED:
        return f"none of its {size} is predicted."
    if kind is FindingKind.STRUCTURE_SPURIOUS:
        return f"{size} predicted of a label that the reference lacks."
    if cutoffs := [region.cutoff for region in group if region.cutoff]:
        return _describe_breaks(cutoffs, pair)
    share = _count_voxels(group) / pair.reference.size
    total = f"{size} in all" if count > 1 else size
    amount = f"{total}, {format_percent(share)} of the reference"
    reach = format_length(max(region.reach for region in group), pair.grid)
    is_small = max(region.size / region.count for region in group) < 0.05 * pair.reference.size
    thing = "small fragment" if is_small else "separate object"
    noun, template = _EVIDENCE[kind]
    return template.format(
        n=format_count(count, noun or thing), size=size, amount=amount, reach=reach
    )


def _describe_breaks(cutoffs: list[Cutoff], pair: RegionPair) -> str:
    opening = f"the prediction breaks off in {format_count(len(cutoffs), 'place')}"
    severing = [cutoff for cutoff in cutoffs if not cutoff.only_opens_loop]
    loops = len(cutoffs) - len(severing)
    if not severing:
        return f"{opening}, which only {'opens a loop' if loops == 1 else 'open loops'}."
    # One break may lie beyond another, so the amounts do not add up.
    is_severed = np.zeros(len(pair.tree().points), bool)
    for cutoff in severing:
        is_severed[cutoff.voxels] = True
    total = Cutoff.of(pair.tree(), np.flatnonzero(is_severed))
    text = f"{opening} and severs {total.format_amount(pair.grid)}."
    if len(severing) > 1:
        worst = max(severing, key=lambda cutoff: cutoff.length)
        text += f" The worst break {worst.describe(pair.grid)}."
    if loops:
        text += (
            f" {format_count(loops, 'gap')} only {'opens a loop' if loops == 1 else 'open loops'}."
        )
    return text


def _find_confusions(
    pair: RegionPair, regions: Sequence[ErrorRegion], case: Case
) -> Iterator[Finding]:
    labels = set(case.classes) - {pair.label}
    for is_missed, mask, own in (
        (True, case.prediction, pair.prediction),
        (False, case.reference, pair.reference),
    ):
        candidates = [r for r in regions if r.is_missed == is_missed and r.depth >= 1.5]
        for label in filter(labels.__contains__, mask.find_labels_near(pair.box)):
            other = mask.region(label)
            # A union or an overlapping segment is no rival for the same voxels.
            if (
                not candidates
                or other.overlap(own)
                or case.reference.region(label).overlap(pair.reference)
            ):
                continue
            shared = {r: int(other.contains(r.points).sum()) for r in candidates}
            group = [r for r in candidates if shared[r] > r.size / 2]
            whole = pair.reference if is_missed else pair.prediction
            share = sum(shared[r] for r in group) / whole.size
            if share >= 0.05:
                name = format_label(label, case.name(label), is_made_up=case.has_own_numbers)
                text = f"{format_percent(share)} of the reference is predicted as {name}."
                if not is_missed:
                    text = (
                        f"{format_percent(share)} of the prediction lies where the reference "
                        f"has {name}."
                    )
                yield Finding(FindingKind.CONFUSED, text, group)


def _find_thickness(
    pair: RegionPair, groups: dict[FindingKind, list[ErrorRegion]]
) -> Iterator[Finding]:
    missed = groups.get(FindingKind.RIM_MISSED, [])
    spurious = groups.get(FindingKind.RIM_SPURIOUS, [])
    excess = _count_voxels(spurious) - _count_voxels(missed)
    total = _count_voxels(spurious) + _count_voxels(missed)
    if not total or abs(excess) < 0.6 * total:
        return
    layer_size = (len(pair.reference.find_rind()) + len(pair.prediction.find_rind())) / 2
    layers = abs(excess) / layer_size
    if layers >= 0.6:
        if excess > 0:
            kind, side, rim = FindingKind.TOO_THICK, "outside", spurious
        else:
            kind, side, rim = FindingKind.TOO_THIN, "inside", missed
        text = (
            f"the boundary runs about {layers:.1f} {pair.grid.element}s {side} the reference's "
            f"all round ({abs(excess) / pair.reference.size:.0%} of its size)."
        )
        yield Finding(kind, text, rim)


def _count_voxels(regions: Sequence[ErrorRegion]) -> int:
    return sum(region.size for region in regions)
