"""Metrics of the four counts."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from segviz.core.arrays import Array
from segviz.core.pair import Counts, RegionPair, Status
from segviz.metrics.base import (
    Agreement,
    Citation,
    Evidence,
    Metric,
    Statement,
    parameter,
    require_number,
)


@dataclass(frozen=True)
class Overlap(Agreement):
    """A ratio of the four counts, which can be taken at any threshold without the masks."""

    evidence = Evidence.OVERLAP

    @property
    def needs_only_counts(self) -> bool:
        return type(self).measure is Overlap.measure  # a user's subclass may measure otherwise

    def score_counts(self, counts: Counts) -> float:
        if counts.status is Status.ABSENT:
            return self._score_absent()
        return self._compute_ratio(counts) if self.smooth or counts.status is Status.OK else 0.0

    def measure(self, pair: RegionPair) -> float:
        return self._compute_ratio(pair.counts)

    @abstractmethod
    def _compute_ratio(self, counts: Counts) -> float: ...


@dataclass(frozen=True)
class Dice(Overlap):
    """Twice the intersection over the sum of both sizes."""

    name = "dice"
    title = "Dice"
    formula = "2·TP / (2·TP + FP + FN)"
    pitfall = "Bulk decides it: thin branches, small objects and far strays barely count."
    citation = Citation(
        "Dice, 1945",
        "Dice LR. Measures of the amount of ecologic association between species. Ecology "
        "26(3):297–302, 1945.",
    )

    def _compute_ratio(self, counts: Counts) -> float:
        return self.divide(2 * counts.tp, 2 * counts.tp + counts.fp + counts.fn)


@dataclass(frozen=True)
class IoU(Overlap):
    """The intersection over the union."""

    name = "iou"
    title = "IoU"
    formula = "TP / (TP + FP + FN)"
    pitfall = "It is Dice / (2 − Dice), so beside Dice it says nothing new about one case."
    citation = Citation(
        "Jaccard, 1912",
        "Jaccard P. The distribution of the flora in the alpine zone. New Phytologist "
        "11(2):37–50, 1912.",
    )

    def _compute_ratio(self, counts: Counts) -> float:
        return self.divide(counts.tp, counts.tp + counts.fp + counts.fn)


@dataclass(frozen=True)
class Precision(Overlap):
    """The share of the prediction that is in the reference."""

    name = "precision"
    title = "Precision"
    formula = "TP / (TP + FP)"
    pitfall = "One correct voxel and nothing else scores 1."

    def _compute_ratio(self, counts: Counts) -> float:
        return self.divide(counts.tp, counts.tp + counts.fp)


@dataclass(frozen=True)
class Recall(Overlap):
    """The share of the reference that is in the prediction."""

    name = "recall"
    title = "Recall"
    formula = "TP / (TP + FN)"
    pitfall = "Marking everything scores 1."

    def _compute_ratio(self, counts: Counts) -> float:
        return self.divide(counts.tp, counts.tp + counts.fn)


@dataclass(frozen=True)
class MCC(Overlap):
    """The Matthews correlation between the two masks."""

    name = "mcc"
    title = "MCC"
    formula = "(TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))"
    pitfall = "It counts the background, so it changes with the field of view."
    citation = Citation(
        "Matthews, 1975",
        "Matthews BW. Comparison of the predicted and observed secondary structure of T4 phage "
        "lysozyme. Biochimica et Biophysica Acta 405(2):442–451, 1975.",
    )
    worst = -1.0

    def _compute_ratio(self, counts: Counts) -> float:
        tp, fp, fn, tn = counts.tp, counts.fp, counts.fn, counts.tn
        margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return self.divide(tp * tn - fp * fn, math.sqrt(margins))


@dataclass(frozen=True)
class Tversky(Overlap):
    """Dice with a chosen balance between missed and spurious voxels."""

    name = "tversky"
    title = "Tversky"
    formula = "TP / (TP + alpha·FN + (1 − alpha)·FP)"
    pitfall = "Libraries differ on which error alpha weighs. Here it is the false negatives."
    citation = Citation(
        "Tversky, 1977",
        "Tversky A. Features of similarity. Psychological Review 84(4):327–352, 1977.",
    )

    alpha: float = parameter(0.5, "weight of false negatives, 0 to 1; 0.5 gives Dice")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("alpha", self.alpha, 0, 1)

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield Statement("In the Tversky index, alpha weighs false negatives.")

    def _compute_ratio(self, counts: Counts) -> float:
        errors = self.alpha * counts.fn + (1 - self.alpha) * counts.fp
        return self.divide(counts.tp, counts.tp + errors)


@dataclass(frozen=True)
class VolumeError(Metric):
    """How much larger the prediction is than the reference, as a signed share."""

    name = "volume_error"
    title = "Volume error"
    formula = "(prediction − reference) / reference"
    pitfall = "A mask of the right size in the wrong place scores 0, and signs cancel in a mean."
    best = 0.0
    worst = math.inf
    is_signed = True
    evidence = Evidence.OVERLAP

    def measure(self, pair: RegionPair) -> float:
        if not pair.reference.size:
            return math.inf
        return (pair.prediction.size - pair.reference.size) / pair.reference.size

    def to_badness(self, values: Array) -> Array:
        return np.where(values == -1, np.inf, abs(values))  # −1 is a miss

    measure_empty = measure
