"""Metrics of a probability map itself, whatever the threshold."""

import math
from dataclasses import dataclass

from segviz.core.errors import RefusalError
from segviz.core.pair import RegionPair
from segviz.formatting.numbers import format_amount
from segviz.metrics.base import Agreement, Citation, Evidence, Metric
from segviz.metrics.citations import METRICS_RELOADED


@dataclass(frozen=True)
class OfMap(Metric):
    """A map that stays under the threshold still has a score. A mask counts as 0 and 1."""

    best = 1.0
    worst = 0.0
    evidence = Evidence.MAP

    def remark(self, pair: RegionPair) -> str:
        return "" if pair.map or not pair.prediction.size else "taken on a mask, as there is no map"

    def measure_empty(self, pair: RegionPair) -> float:
        return self.measure(pair)


@dataclass(frozen=True)
class SoftDice(OfMap, Agreement):
    """Soft Dice: the Dice coefficient with probabilities in place of the predicted mask.

    Parameters
    ----------
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    The probabilities add up to 1.3 inside the reference's 2 pixels, and to 0.7 outside them. That
    gives 2 × 1.3 / (2 + 2).

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1], [0, 0]], [[0.9, 0.4], [0.6, 0.1]])
    >>> print(sv.SoftDice()(pair))
    0.650
    """

    name = "soft_dice"
    title = "Soft Dice"
    full_name = "soft Dice coefficient"
    citation = Citation(
        "Drozdzal et al., 2016",
        "Drozdzal M, Vorontsov E, Chartrand G, Kadoury S, Pal C. The importance of skip "
        "connections in biomedical image segmentation. arXiv:1608.04117, 2016.",
    )
    formula = "2·Σ p·r / (Σ p + Σ r)"
    pitfall = (
        "It can be higher or lower than Dice. For example, small probabilities all over the "
        "background lower it."
    )

    def measure(self, pair: RegionPair) -> float:
        inside, outside = pair.soft_sums
        return self.divide(2 * inside, inside + outside + pair.reference.size)

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        inside, outside = pair.soft_sums
        fraction = self.format_fraction(
            [f"2 × {format_amount(inside)}"],
            [f"{pair.reference.size:,}", format_amount(inside + outside)],
        )
        others = (SoftIoU(smooth=self.smooth), AUC(), AveragePrecision())
        values = {metric.title: metric(pair).value for metric in others}
        known = [f"{title} {value:.3f}" for title, value in values.items() if not math.isnan(value)]
        return f"{fraction} summed probability", " · ".join(known)


@dataclass(frozen=True)
class SoftIoU(OfMap, Agreement):
    """The soft intersection over union (IoU), with probabilities in place of the predicted mask.

    Parameters
    ----------
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    The probabilities add up to 1.3 inside the reference's 2 pixels, and to 0.7 outside them. That
    gives 1.3 / (2 + 0.7).

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1], [0, 0]], [[0.9, 0.4], [0.6, 0.1]])
    >>> print(sv.SoftIoU()(pair))
    0.481
    """

    name = "soft_iou"
    title = "Soft IoU"
    full_name = "soft intersection over union"
    citation = Citation(
        "Rahman and Wang, 2016",
        "Rahman MA, Wang Y. Optimizing intersection-over-union in deep neural networks for image "
        "segmentation. International Symposium on Visual Computing, 2016.",
    )
    formula = "Σ p·r / (Σ p + Σ r − Σ p·r)"
    pitfall = (
        "It equals soft Dice / (2 − soft Dice), so it adds nothing to soft Dice. Do not compare it "
        "with the IoU of a mask."
    )

    def measure(self, pair: RegionPair) -> float:
        inside, outside = pair.soft_sums
        return self.divide(inside, outside + pair.reference.size)


@dataclass(frozen=True)
class AUC(OfMap):
    """The area under the receiver operating characteristic curve (AUC) of the voxels.

    It has no parameters.

    Examples
    --------
    In 3 of the 4 ways to take one pixel inside the reference and one outside, the pixel inside has
    the higher probability.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1], [0, 0]], [[0.9, 0.4], [0.6, 0.1]])
    >>> print(sv.AUC()(pair))
    0.750
    """

    name = "auc"
    title = "AUC"
    full_name = "area under the receiver operating characteristic curve"
    citation = Citation(
        "Hanley and McNeil, 1982",
        "Hanley JA, McNeil BJ. The meaning and use of the area under a receiver operating "
        "characteristic (ROC) curve. Radiology 143(1):29–36, 1982.",
    )
    formula = (
        "the chance that a voxel of the reference has a higher probability than one outside; a tie "
        "counts half"
    )
    pitfall = (
        "A large background that is easy to predict brings the score close to 1 for almost any "
        "model."
    )

    def measure(self, pair: RegionPair) -> float:
        if not (len(pair.ranked_scores.present) and len(pair.ranked_scores.absent)):
            raise RefusalError("the reference has only one class, so there is nothing to rank")
        return pair.ranked_scores.compute_auc()


@dataclass(frozen=True)
class AveragePrecision(OfMap):
    """Average precision: the area under the precision-recall curve of the voxels.

    The curve is not interpolated. The metric has no parameters.

    Examples
    --------
    The reference's two pixels rank first and third, where the precision is 1 and 2/3.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1], [0, 0]], [[0.9, 0.4], [0.6, 0.1]])
    >>> print(sv.AveragePrecision()(pair))
    0.833
    """

    name = "average_precision"
    title = "Average precision"
    full_name = "average precision"
    citation = METRICS_RELOADED
    formula = "the sum over thresholds of precision times the gain in recall"
    pitfall = (
        "A random map scores the share of the picture that the structure covers, so the same score "
        "means different things in different cases."
    )

    def measure(self, pair: RegionPair) -> float:
        return pair.ranked_scores.compute_average_precision()
