"""The reference's branches one by one, and how many of each calibre the prediction finds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Points
from segviz.core.boxes import Box
from segviz.core.branches import SLACK, BranchCoverage
from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.formatting.numbers import format_length

_EDGES_PER_DECADE = (1, 1.5, 2, 3, 5)


@dataclass(frozen=True, eq=False)
class Branch:
    """One branch of the reference, with the ``points`` of its skeleton.

    ``length`` and ``calibre``, its mean diameter, are in the grid's unit. ``covered`` is the share
    that lies in the prediction.
    """

    points: Points
    length: float
    calibre: float
    covered: float
    is_found: bool

    @property
    def box(self) -> Box:
        return boxes.between(self.points.min(axis=0), self.points.max(axis=0) + 1)

    @property
    def middle(self) -> tuple[int, ...]:
        """The branch's own voxel that is nearest to its centre."""
        offsets = self.points - self.points.mean(axis=0)
        return tuple(self.points[(offsets**2).sum(axis=1).argmin()].tolist())


@dataclass(frozen=True)
class CalibreBin:
    """The branches whose calibre is at least ``low`` and under ``high``."""

    label: str
    low: float
    high: float
    found: int
    total: int

    @property
    def recall(self) -> float:
        return self.found / self.total


def list_branches(coverage: BranchCoverage) -> list[Branch]:
    """Every branch, the longest first."""
    branches, is_found = coverage.branches, coverage.is_found
    in_order = branches.points[np.argsort(branches.numbers, kind="stable")]
    points = np.split(in_order, np.bincount(branches.numbers).cumsum())
    return [
        Branch(
            points[number],
            float(branches.lengths[number]),
            float(branches.calibres[number]),
            float(coverage.shares[number]),
            bool(is_found[number]),
        )
        for number in np.argsort(-branches.lengths, kind="stable")
    ]


def bin_by_calibre(
    coverage: BranchCoverage, unit: str, edges: Sequence[float] | None = None
) -> list[CalibreBin]:
    """The bins that hold a branch, the thinnest first."""
    if edges is None:
        edges = [step * 10.0**power for power in range(-9, 10) for step in _EDGES_PER_DECADE]
    limits = [0, *edges, math.inf]
    if len(limits) == 2 or not all(low < high for low, high in pairwise(limits)):
        raise InputError(f"edges must be positive, finite and rising, not {edges!r}.")
    places = np.searchsorted(np.multiply(edges, SLACK), coverage.branches.calibres)
    bins = []
    for place in np.unique(places):
        low, high = limits[place : place + 2]
        is_found = coverage.is_found[places == place]
        label = _label_bin(low, high, unit)
        bins.append(CalibreBin(label, low, high, int(is_found.sum()), len(is_found)))
    return bins


def _label_bin(low: float, high: float, unit: str) -> str:
    if not low:
        return f"under {high:g} {unit}"
    return f"{low:g} {unit} or more" if math.isinf(high) else f"{low:g}–{high:g} {unit}"


def summarise_branches(coverage: BranchCoverage, grid: Grid) -> str:
    count, missed = coverage.branches.count, coverage.branches.lengths[~coverage.is_found]
    text = f"Branches missed: {len(missed):,} of {count:,}"
    if len(missed) < 2:
        return text + "".join(f", {format_length(length, grid)} long" for length in missed) + "."
    total, longest = format_length(missed.sum(), grid), format_length(missed.max(), grid)
    return f"{text}, {total} in all and up to {longest} long."
