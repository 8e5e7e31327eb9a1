"""Metrics of a probability map itself, whatever the threshold."""

from dataclasses import dataclass

from segviz.core.errors import RefusalError
from segviz.core.pair import RegionPair
from segviz.metrics.base import Agreement, Evidence, Metric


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
    """Dice with probabilities in place of the predicted mask."""

    name = "soft_dice"
    title = "Soft Dice"
    formula = "2·Σ p·r / (Σ p + Σ r)"
    pitfall = "It reads higher or lower than Dice: a faint haze over the background lowers it."

    def measure(self, pair: RegionPair) -> float:
        inside, outside = pair.soft_sums
        return self.divide(2 * inside, inside + outside + pair.reference.size)


@dataclass(frozen=True)
class SoftIoU(OfMap, Agreement):
    """IoU with probabilities in place of the predicted mask."""

    name = "soft_iou"
    title = "Soft IoU"
    formula = "Σ p·r / (Σ p + Σ r − Σ p·r)"
    pitfall = "It is soft Dice / (2 − soft Dice), and no more comparable with IoU."

    def measure(self, pair: RegionPair) -> float:
        inside, outside = pair.soft_sums
        return self.divide(inside, outside + pair.reference.size)


@dataclass(frozen=True)
class AUC(OfMap):
    """The area under the ROC curve of the voxels."""

    name = "auc"
    title = "AUC"
    formula = "the chance that a voxel of the reference outranks one outside; a tie counts half"
    pitfall = "A wide, easy background puts it near 1 for almost any model."

    def measure(self, pair: RegionPair) -> float:
        if not (len(pair.ranked_scores.present) and len(pair.ranked_scores.absent)):
            raise RefusalError("the reference has only one class, so there is nothing to rank")
        return pair.ranked_scores.compute_auc()


@dataclass(frozen=True)
class AveragePrecision(OfMap):
    """The area under the precision-recall curve of the voxels, without interpolation."""

    name = "average_precision"
    title = "Average precision"
    formula = "the sum over thresholds of precision times the gain in recall"
    pitfall = "Chance level is the structure's share of the picture, so it differs between cases."

    def measure(self, pair: RegionPair) -> float:
        return pair.ranked_scores.compute_average_precision()
