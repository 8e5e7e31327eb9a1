"""How often voxels of a given probability lie in the reference."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from segviz.core.arrays import Array, Floats
from segviz.core.probability import ProbabilityMap
from segviz.core.roc import RankedScores

BINS = 15
EDGES = np.arange(BINS + 1) / BINS
"""A bin holds its upper edge, as a mask is what lies above a threshold. The first also holds 0."""
_CHUNK = 1 << 20


@dataclass(frozen=True)
class CalibrationBins:
    """Per bin: its voxels, those ``present`` in the reference, and their summed probability.

    Every field adds up over cases. The names are part of the saved format.
    """

    voxels: tuple[int, ...]
    present: tuple[int, ...]
    probability: tuple[float, ...]
    squared_error: float

    @classmethod
    def of(cls, ranked: RankedScores, map: ProbabilityMap) -> "CalibrationBins":
        """``map`` says which probabilities the ranked values stand for."""
        inside, outside = _sum_bins(ranked.present, map, 1), _sum_bins(ranked.absent, map, 0)
        voxels, probability, squared_error = inside + outside
        return cls(
            tuple(voxels.astype(int).tolist()),
            tuple(inside[0].astype(int).tolist()),
            tuple(probability.tolist()),
            float(squared_error.sum()),
        )

    @classmethod
    def of_mask(cls, tp: int, fp: int, fn: int, tn: int) -> "CalibrationBins":
        """A mask is a map of 0 and 1."""
        between = (0,) * (BINS - 2)
        voxels, present = (fn + tn, *between, tp + fp), (fn, *between, tp)
        return cls(voxels, present, (0, *between, tp + fp), fp + fn)

    @classmethod
    def pool(cls, parts: Iterable["CalibrationBins"]) -> "CalibrationBins":
        listed = [cls.of_mask(0, 0, 0, 0), *parts]
        return cls(
            tuple(np.sum([each.voxels for each in listed], axis=0).tolist()),
            tuple(np.sum([each.present for each in listed], axis=0).tolist()),
            tuple(np.sum([each.probability for each in listed], axis=0).tolist()),
            sum(each.squared_error for each in listed),
        )

    @property
    def size(self) -> int:
        return sum(self.voxels)

    @property
    def excess(self) -> list[float]:
        """Per bin, how many more voxels the map expects in the reference than there are."""
        return [x - found for x, found in zip(self.probability, self.present, strict=True)]

    @property
    def ece(self) -> float:
        return sum(map(abs, self.excess)) / self.size if self.size else math.nan

    @property
    def brier(self) -> float:
        return self.squared_error / self.size if self.size else math.nan


def _sum_bins(ascending: Array, map: ProbabilityMap, truth: int) -> Floats:
    """Give three rows: each bin's count, summed probability and summed squared error."""
    ends = np.searchsorted(ascending, map.to_levels(EDGES[1:-1]), "right").tolist()
    sums = np.zeros((3, BINS))
    for index, (start, stop) in enumerate(pairwise([0, *ends, len(ascending)])):
        for first in range(start, stop, _CHUNK):
            shares = map.to_probabilities(ascending[first : min(first + _CHUNK, stop)])
            sums[:, index] += len(shares), shares.sum(), np.square(shares - truth).sum()
    return sums
