"""How well scores order what is present above what is absent, for voxels or for cases."""

import math
from dataclasses import dataclass

import numpy as np

from segviz.core.arrays import Array


@dataclass(frozen=True, eq=False)
class RankedScores:
    """The scores of both classes, ascending. Any threshold's counts are then a look-up."""

    present: Array
    absent: Array

    @classmethod
    def of(cls, present: Array, absent: Array) -> "RankedScores":
        """Sorts both arrays in place."""
        for scores in (present, absent):
            scores.sort(kind="stable" if scores.itemsize <= 2 else None)  # there, a radix sort
        return cls(present, absent)

    def count_above(self, levels: Array) -> tuple[Array, Array]:
        """True and false positives when scores above each level count as present."""
        found, false = (
            len(scores) - np.searchsorted(scores, levels.astype(scores.dtype), "right")
            for scores in (self.present, self.absent)
        )
        return found, false

    @property
    def peak(self) -> float:
        ends = np.r_[self.present[-1:], self.absent[-1:]]
        return float(ends.max()) if len(ends) else math.nan

    @property
    def peak_share(self) -> float:
        """The share of the highest scores that are present."""
        found, false = (
            len(scores) - int(np.searchsorted(scores, scores.dtype.type(self.peak)))
            for scores in (self.present, self.absent)
        )
        return found / (found + false)

    def compute_auc(self) -> float:
        """The chance that a present score beats an absent one; a tie counts half."""
        if not (len(self.present) and len(self.absent)):
            return math.nan
        lower = np.searchsorted(self.absent, self.present, "left").mean()
        not_higher = np.searchsorted(self.absent, self.present, "right").mean()
        return float(lower + not_higher) / 2 / len(self.absent)

    def compute_average_precision(self) -> float:
        """The mean, over what is present, of the precision down to its score."""
        if not len(self.present):
            return 0.0
        found, false = self._count_from(self.present)
        return float((found / (found + false)).mean())

    def trace_curve(self, most: int = 600) -> tuple[Array, Array]:
        """True and false positives as the threshold falls, at up to ``most`` scores per class."""
        picked = [each[:: len(each) // most + 1] for each in (self.present, self.absent)]
        return self._count_from(
            np.unique(np.r_[*picked, self.present[-1:], self.absent[-1:]])[::-1]
        )

    def _count_from(self, levels: Array) -> tuple[Array, Array]:
        found, false = (
            len(scores) - np.searchsorted(scores, levels) for scores in (self.present, self.absent)
        )
        return found, false
