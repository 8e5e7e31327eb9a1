"""Metrics of trees, such as airways and vessels: how much of the reference's tree is found."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from segviz.core.arrays import Array, Floats, Mask, Points
from segviz.core.both import Both
from segviz.core.branches import FOUND_SHARE, BranchCoverage
from segviz.core.errors import InputError, RefusalError
from segviz.core.grid import Grid
from segviz.core.pair import RegionPair
from segviz.core.skeleton import Method, Skeleton
from segviz.core.tree import Tree
from segviz.formatting.numbers import format_amount, format_count, format_length
from segviz.metrics.base import (
    Agreement,
    Citation,
    Evidence,
    SkeletonTally,
    Statement,
    parameter,
)

_ATM22 = Citation(
    "Zhang et al., 2023",
    "Zhang M, Wu Y, Zhang H, et al. Multi-site, multi-domain airway tree modeling. "
    "Medical Image Analysis 90:102957, 2023.",
)
_EXACT09 = Citation(
    "Lo et al., 2012",
    "Lo P, et al. Extraction of airways from CT (EXACT'09). "
    "IEEE Transactions on Medical Imaging 31(11):2093–2107, 2012.",
)
_NO_TREE = "The reference is empty, so it has no tree.", ""


@dataclass(frozen=True)
class _TreeMetric(Agreement):
    """A share of the reference's skeleton. The prediction is not thinned."""

    evidence = Evidence.SKELETONS

    convention: str = parameter("segviz", "segviz, or atm22 for the challenge's count")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.convention not in ("segviz", "atm22"):
            raise InputError(f"convention must be segviz or atm22, not {self.convention!r}.")

    @property
    def _is_atm22(self) -> bool:
        return self.convention == "atm22"

    @property
    def _method(self) -> Method:
        return "skimage" if self._is_atm22 else "thinning"

    def _select_tree(self, pair: RegionPair) -> Tree:
        tree = pair.tree(self._method)
        if pair.reference.size and not len(tree.points):
            raise RefusalError(
                "the reference was erased by scikit-image's thinning, as shapes of even width "
                "are; the default convention keeps them"
            )
        return tree

    def is_measured(self, pair: RegionPair) -> bool:
        return pair.has_tree(self._method)

    def _name_skeleton(self, dimensions: Collection[int]) -> str:
        if self._is_atm22 or 3 not in dimensions:
            return "the reference's skeleton from scikit-image"
        return "the reference's skeleton from topology-preserving thinning"


@dataclass(frozen=True)
class TreeLength(_TreeMetric):
    """The share of the reference's centreline, by length, that lies inside the prediction.

    Parameters
    ----------
    convention : {"segviz", "atm22"}, default "segviz"
        ``"atm22"`` counts the voxels of scikit-image's skeleton, as the ATM'22 challenge does.
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    The prediction covers 3 of a line's 5 pixels.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 1, 1], [0, 0, 0, 0, 0]], [[1, 1, 1, 0, 0], [0, 0, 0, 0, 0]])
    >>> print(sv.TreeLength()(pair))
    0.600
    """

    name = "tree_length"
    title = "Tree length"
    full_name = "share of tree length detected"
    formula = "(length of the reference's skeleton inside the prediction) / (its whole length)"
    pitfall = (
        "A prediction that marks the whole picture scores 1. A piece that a break has cut off from "
        "the tree still counts as found."
    )
    citation = _EXACT09

    def select_skeletons(self, pair: RegionPair) -> Both[Skeleton]:
        tree = self._select_tree(pair)
        lengths = None if self._is_atm22 else tree.voxel_lengths
        return _make_skeletons(tree.points, pair.prediction.contains(tree.points), lengths=lengths)

    def tally_skeletons(self, grid: Grid) -> SkeletonTally:
        counted_in = f"{grid.element}s" if self._is_atm22 else grid.unit
        return SkeletonTally(counted_in, ("Centreline found", "Centreline missed"), False)

    def measure_lengths(self, pair: RegionPair) -> tuple[float, float]:
        """The covered and the whole length of the reference's skeleton."""
        skeleton = self.select_skeletons(pair).reference
        if skeleton.lengths is None:
            return skeleton.covered_size, skeleton.size
        return float(skeleton.lengths[skeleton.covered].sum()), float(skeleton.lengths.sum())

    def measure(self, pair: RegionPair) -> float:
        return self.divide(*self.measure_lengths(pair))

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        if not pair.reference.size:
            return _NO_TREE
        covered, whole = self.measure_lengths(pair)
        unit = self.tally_skeletons(pair.grid).counted_in
        return (
            f"{self.format_fraction([format_amount(covered)], [format_amount(whole)])} {unit}",
            f"{format_amount(whole - covered)} {unit} of the reference's centreline missed",
        )

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        share = f"Tree length was the share of {self._name_skeleton(dimensions)} in the prediction"
        if self._is_atm22:
            yield Statement(f"{share}, counted in voxels as in ATM'22 ({_ATM22.short}).", (_ATM22,))
        else:
            yield Statement(f"{share}, measured in {unit} along the smoothed centreline.")


@dataclass(frozen=True)
class BranchRecall(_TreeMetric):
    """The share of the reference's branches of which the prediction covers at least 80%.

    A branch is the skeleton between two junctions or ends.

    Parameters
    ----------
    convention : {"segviz", "atm22"}, default "segviz"
        ``"atm22"`` finds the branches as the ATM'22 challenge does, and counts their voxels.
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    The prediction has both arms of a T, but not its stem.

    >>> import numpy as np
    >>> import segviz as sv
    >>> reference = np.zeros((9, 15), bool)
    >>> reference[0] = True
    >>> prediction = reference.copy()
    >>> reference[:, 7] = True
    >>> print(sv.BranchRecall()(sv.Pair(reference, prediction)))
    0.667
    """

    name = "branch_recall"
    title = "Branch recall"
    full_name = "branch recall"
    formula = f"(branches of the reference that are at least {FOUND_SHARE:.0%} covered) / (all)"
    pitfall = (
        "The smallest branch counts as much as the trunk. A prediction that marks the whole "
        "picture scores 1."
    )
    citation = _ATM22

    def select_branches(self, pair: RegionPair) -> BranchCoverage:
        tree = self._select_tree(pair)
        branches = tree.atm22_branches if self._is_atm22 else tree.branches
        return BranchCoverage(branches, pair.prediction.contains(branches.points))

    def select_skeletons(self, pair: RegionPair) -> Both[Skeleton]:
        """Return the voxels of the branches. All those of a found branch count as covered."""
        coverage = self.select_branches(pair)
        points, numbers = coverage.branches.points, coverage.branches.numbers
        return _make_skeletons(points, coverage.is_found[numbers], branches=numbers)

    def tally_skeletons(self, grid: Grid) -> SkeletonTally:
        return SkeletonTally("branches", ("Branch found", "Branch missed"), False)

    def measure(self, pair: RegionPair) -> float:
        coverage = self.select_branches(pair)
        return self.divide(coverage.found_count, coverage.branches.count)

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        if not pair.reference.size:
            return _NO_TREE
        coverage = self.select_branches(pair)
        found, count = coverage.found_count, coverage.branches.count
        fraction = f"{self.format_fraction([f'{found:,}'], [f'{count:,}'])} branches"
        if found == count:
            return fraction, "No branch missed"
        length = format_length(coverage.branches.lengths[~coverage.is_found].sum(), pair.grid)
        return fraction, f"{format_count(count - found, 'branch')} missed, {length} long"

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        split = f"For branch recall, {self._name_skeleton(dimensions)} was split at its junctions"
        if self._is_atm22:
            yield Statement(
                f"{split} as in ATM'22: pieces under 5 voxels were dropped, and an only child was "
                "joined to its parent."
            )
        else:
            yield Statement(
                f"{split}. Pieces under 5 voxels were dropped, and so were end branches shorter "
                "than the tube's width at their junction."
            )
        measure = "voxels" if self._is_atm22 else "length"
        yield Statement(
            f"A branch was found if at least {FOUND_SHARE:.0%} of its {measure} lay in the "
            "prediction."
        )


def _make_skeletons(
    points: Points, covered: Mask, lengths: Floats | None = None, branches: Array | None = None
) -> Both[Skeleton]:
    """A skeleton of the reference beside an empty one of the prediction."""
    reference = Skeleton(points, covered, lengths=lengths, branches=branches)
    return Both(reference, Skeleton(points[:0], np.zeros(0, bool)))
