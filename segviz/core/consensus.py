"""One region from those that several observers drew."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask
from segviz.core.boxes import Box
from segviz.core.errors import InputError
from segviz.core.region import Region

_CONVERGED, _MOST_ITERATIONS = 1e-7, 10_000
_ROUNDING = 1e-9  # or it would decide between two observers who mirror each other


class Consensus(StrEnum):
    MAJORITY = "majority"
    STAPLE = "staple"

    @classmethod
    def of(cls, name: str) -> "Consensus":
        try:
            return cls(str(name).lower())
        except ValueError:
            raise InputError(f"consensus must be {' or '.join(cls)}, not {name!r}.") from None

    @property
    def phrase(self) -> str:
        return "majority vote" if self is Consensus.MAJORITY else "STAPLE estimate"

    def combine(self, regions: Sequence[Region], voxels: int) -> Region:
        """``voxels`` counts all on which the observers voted, marked or not."""
        if self is Consensus.MAJORITY:
            return find_majority(regions)
        return estimate_staple(regions, voxels).region


@dataclass(frozen=True, eq=False)
class Staple:
    """The voxels that are at least as likely inside as outside, and each observer's performance."""

    region: Region
    sensitivities: Floats
    specificities: Floats


def count_votes(regions: Sequence[Region], box: Box) -> Array:
    votes = np.zeros(boxes.shape(box), np.min_scalar_type(len(regions)))
    for region in regions:
        votes += region.mask(box)
    return votes


def find_majority(regions: Sequence[Region]) -> Region:
    """Find the voxels that at least half of the observers marked."""
    if not any(region.size for region in regions):
        return regions[0]
    box = boxes.enclose(*(region.box for region in regions))
    return Region.of_mask(count_votes(regions, box) >= len(regions) / 2, boxes.origin(box))


def estimate_staple(regions: Sequence[Region], voxels: int) -> Staple:
    """Run the expectation-maximisation of Warfield et al. (2004), with one prior for all voxels.

    The prior is the mean share of voxels that an observer marked. Voxels with the same votes have
    the same probability, so the iterations go over the patterns of votes and not over the voxels.
    """
    union = Region.union(regions)
    if not union.size:
        return Staple(regions[0], np.full(len(regions), np.nan), np.ones(len(regions)))
    marked = union.mask()
    patterns, places = _list_patterns([region.mask(union.box)[marked] for region in regions])
    votes = np.vstack([patterns, np.zeros(len(regions), bool)])
    counts = np.r_[np.bincount(places), voxels - union.size]
    inside = votes.mean(axis=1)
    prior, rates = counts @ inside / voxels, np.full((2, len(regions)), np.inf)
    for _ in range(_MOST_ITERATIONS):
        before = rates
        rates = np.array([_share(counts * inside, votes), _share(counts * (1 - inside), ~votes)])
        if_inside = prior * np.where(votes, rates[0], 1 - rates[0]).prod(axis=1)
        either = if_inside + (1 - prior) * np.where(votes, 1 - rates[1], rates[1]).prod(axis=1)
        inside = np.divide(if_inside, either, out=np.zeros(len(votes)), where=either > 0)
        if np.abs(rates - before).max() < _CONVERGED:
            break
    kept = np.zeros_like(marked)
    kept[marked] = (inside >= 0.5 - _ROUNDING)[places]
    return Staple(Region.of_mask(kept, boxes.origin(union.box)), rates[0], rates[1])


def _list_patterns(votes: Sequence[Mask]) -> tuple[Mask, Array]:
    """List the distinct patterns of votes, and each voxel's place among them, without sorting."""
    patterns, places = np.zeros((1, 0), bool), np.zeros(len(votes[0]), np.intp)
    for own in votes:
        codes = 2 * places + own
        occurs = np.bincount(codes) > 0
        found, places = np.flatnonzero(occurs), (occurs.cumsum() - 1)[codes]
        patterns = np.column_stack([patterns[found // 2], found % 2 == 1])
    return patterns, places


def _share(weights: Floats, is_right: Mask) -> Floats:
    """Give each observer's share of the weight. With nothing to get right, nobody is wrong."""
    total = weights.sum()
    return np.minimum(weights @ is_right / total, 1) if total else np.ones(is_right.shape[1])
