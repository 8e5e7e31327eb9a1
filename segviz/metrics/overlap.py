"""Metrics of the four counts."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from segviz.core.arrays import Array
from segviz.core.grid import Grid
from segviz.core.pair import Counts, RegionPair, Status
from segviz.metrics.base import (
    Agreement,
    Citation,
    Evidence,
    Metric,
    Statement,
    absent_parameter,
    parameter,
    require_number,
)
from segviz.metrics.citations import HEIMANN

_TAHA = Citation(
    "Taha and Hanbury, 2015",
    "Taha AA, Hanbury A. Metrics for evaluating 3D medical image segmentation: analysis, "
    "selection, and tool. BMC Medical Imaging 15:29, 2015.",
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
    """The Dice similarity coefficient: twice the intersection over the sum of both sizes.

    Parameters
    ----------
    smooth : float, default 0
        A term added to the numerator and the denominator.
    absent : float, optional
        The score of a label that is in neither mask, which then counts in every mean.

    Examples
    --------
    The reference has 4 pixels, the prediction has 3, and they share 2.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0], [1, 0, 0, 0]], [[1, 1, 0, 0], [0, 0, 1, 0]])
    >>> print(sv.Dice()(pair))
    0.571
    """

    name = "dice"
    title = "Dice"
    full_name = "Dice similarity coefficient"
    formula = "2·TP / (2·TP + FP + FN)"
    pitfall = (
        "The large parts of a structure decide the score. Thin branches, small objects and stray "
        "voxels far away barely change it."
    )
    citation = Citation(
        "Dice, 1945",
        "Dice LR. Measures of the amount of ecologic association between species. Ecology "
        "26(3):297–302, 1945.",
    )

    _: KW_ONLY
    absent: float | None = absent_parameter()

    def _compute_ratio(self, counts: Counts) -> float:
        return self.divide(2 * counts.tp, 2 * counts.tp + counts.fp + counts.fn)

    def describe_counts(self, counts: Counts, grid: Grid) -> tuple[str, str]:
        sizes = [f"{counts.tp + counts.fn:,}", f"{counts.tp + counts.fp:,}"]
        iou = IoU(smooth=self.smooth)
        return (
            f"{self.format_fraction([f'2 × {counts.tp:,}'], sizes)} {grid.element}s",
            f"IoU {iou.score_counts(counts):.3f} = {iou.format_counts(counts)}",
        )


@dataclass(frozen=True)
class IoU(Overlap):
    """The intersection over the union (IoU), also called the Jaccard index.

    Parameters
    ----------
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    The masks share 2 pixels, and together they cover 5.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0], [1, 0, 0, 0]], [[1, 1, 0, 0], [0, 0, 1, 0]])
    >>> print(sv.IoU()(pair))
    0.400
    """

    name = "iou"
    title = "IoU"
    full_name = "intersection over union"
    formula = "TP / (TP + FP + FN)"
    pitfall = "IoU equals Dice / (2 − Dice), so for one case it says nothing that Dice does not."
    citation = Citation(
        "Jaccard, 1912",
        "Jaccard P. The distribution of the flora in the alpine zone. New Phytologist "
        "11(2):37–50, 1912.",
    )

    def _compute_ratio(self, counts: Counts) -> float:
        return self.divide(counts.tp, counts.tp + counts.fp + counts.fn)

    def format_counts(self, counts: Counts) -> str:
        return self.format_fraction([f"{counts.tp:,}"], [f"{counts.tp + counts.fp + counts.fn:,}"])

    def describe_counts(self, counts: Counts, grid: Grid) -> tuple[str, str]:
        return f"{self.format_counts(counts)} {grid.element}s", ""


@dataclass(frozen=True)
class Precision(Overlap):
    """Precision: the share of the prediction that is in the reference.

    Parameters
    ----------
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    Of the 3 predicted pixels, 2 are in the reference.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0], [1, 0, 0, 0]], [[1, 1, 0, 0], [0, 0, 1, 0]])
    >>> print(sv.Precision()(pair))
    0.667
    """

    name = "precision"
    title = "Precision"
    full_name = "precision"
    citation = _TAHA
    formula = "TP / (TP + FP)"
    pitfall = "A prediction that marks one correct voxel and nothing else scores 1."

    def _compute_ratio(self, counts: Counts) -> float:
        return self.divide(counts.tp, counts.tp + counts.fp)


@dataclass(frozen=True)
class Recall(Overlap):
    """Recall, or sensitivity: the share of the reference that is in the prediction.

    Parameters
    ----------
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    Of the reference's 4 pixels, 2 are predicted.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0], [1, 0, 0, 0]], [[1, 1, 0, 0], [0, 0, 1, 0]])
    >>> print(sv.Recall()(pair))
    0.500
    """

    name = "recall"
    title = "Recall"
    full_name = "recall"
    citation = _TAHA
    formula = "TP / (TP + FN)"
    pitfall = "A prediction that marks the whole picture scores 1."

    def _compute_ratio(self, counts: Counts) -> float:
        return self.divide(counts.tp, counts.tp + counts.fn)


@dataclass(frozen=True)
class MCC(Overlap):
    """The Matthews correlation coefficient (MCC) between the two masks, from −1 to 1.

    Parameters
    ----------
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    With 2 shared pixels, 1 spurious, 2 missed and 3 in neither mask, it is (6 − 2) / √240.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0], [1, 0, 0, 0]], [[1, 1, 0, 0], [0, 0, 1, 0]])
    >>> print(sv.MCC()(pair))
    0.258
    """

    name = "mcc"
    title = "MCC"
    full_name = "Matthews correlation coefficient"
    formula = "(TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))"
    pitfall = "It counts the background too, so the score changes when the picture is cropped."
    citation = Citation(
        "Matthews, 1975",
        "Matthews BW. Comparison of the predicted and observed secondary structure of T4 phage "
        "lysozyme. Biochimica et Biophysica Acta 405(2):442–451, 1975.",
    )
    worst = -1.0

    def measure_empty(self, pair: RegionPair) -> float:
        return self.measure(pair) if self.smooth else 0.0  # no correlation, not a negative one

    def _compute_ratio(self, counts: Counts) -> float:
        tp, fp, fn, tn = counts.tp, counts.fp, counts.fn, counts.tn
        margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return self.divide(tp * tn - fp * fn, math.sqrt(margins))


@dataclass(frozen=True)
class Tversky(Overlap):
    """The Tversky index: Dice with a chosen balance between missed and spurious voxels.

    Parameters
    ----------
    alpha : float, default 0.5
        The weight of missed voxels, from 0 to 1. Spurious voxels weigh ``1 - alpha``.
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    With 2 shared pixels, 2 missed and 1 spurious, it is 2 / (2 + 0.75 × 2 + 0.25 × 1).

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0], [1, 0, 0, 0]], [[1, 1, 0, 0], [0, 0, 1, 0]])
    >>> print(sv.Tversky(alpha=0.75)(pair))
    0.533
    """

    name = "tversky"
    title = "Tversky"
    full_name = "Tversky index"
    formula = "TP / (TP + alpha·FN + (1 − alpha)·FP)"
    pitfall = (
        "Libraries differ on which error alpha weighs. In segviz, alpha weighs the missed voxels "
        "(false negatives)."
    )
    citation = Citation(
        "Tversky, 1977",
        "Tversky A. Features of similarity. Psychological Review 84(4):327–352, 1977.",
    )

    alpha: float = parameter(0.5, "weight of false negatives, 0 to 1; 0.5 gives Dice")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("alpha", self.alpha, 0, 1)

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield Statement(
            f"In the Tversky index, false negatives weighed {self.alpha:g} and false positives "
            f"{1 - self.alpha:g}."
        )

    def _compute_ratio(self, counts: Counts) -> float:
        errors = self.alpha * counts.fn + (1 - self.alpha) * counts.fp
        return self.divide(counts.tp, counts.tp + errors)


@dataclass(frozen=True)
class VolumeError(Metric):
    """The relative volume error: by what share the prediction is larger than the reference.

    It is negative if the prediction is smaller. It has no parameters.

    Examples
    --------
    The reference has 4 pixels, and the prediction has 3.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0], [1, 0, 0, 0]], [[1, 1, 0, 0], [0, 0, 1, 0]])
    >>> print(sv.VolumeError()(pair))
    -0.250
    """

    name = "volume_error"
    title = "Volume error"
    full_name = "relative volume error"
    citation = HEIMANN
    formula = "(prediction − reference) / reference"
    pitfall = (
        "A mask of the right size in the wrong place gets the perfect score of 0. In a mean, masks "
        "that are too large and too small cancel."
    )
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
