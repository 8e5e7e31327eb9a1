"""Lesion-wise metrics, in which a small lesion weighs as much as a large one."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from segviz.core.errors import InputError, RefusalError
from segviz.core.matching import Matching, Outcome
from segviz.core.pair import RegionPair
from segviz.formatting.numbers import format_count
from segviz.metrics.base import (
    Citation,
    Evidence,
    Metric,
    Statement,
    absent_parameter,
    parameter,
    penalty_parameter,
    require_number,
)
from segviz.metrics.boundary import HD95
from segviz.metrics.objects import describe_tally
from segviz.metrics.overlap import Dice

_MOST_DILATION = 100


@dataclass(frozen=True)
class LesionWise(Metric):
    """A mean over the reference's lesions and the spurious objects."""

    evidence = Evidence.OBJECTS
    weighs_objects_alike = True
    citation = Citation(
        "Moawad et al., 2023",
        "Moawad AW, Janas A, Baid U, et al. The Brain Tumor Segmentation (BraTS-METS) challenge "
        "2023: brain metastasis segmentation on pre-treatment MRI. arXiv:2306.00838, 2023.",
    )

    dilation: int = parameter(0, "lesions are grown by this many voxels to join and to touch")
    min_size: float = parameter(0, "lesions of this area or volume or less are left out")
    absent: float | None = absent_parameter()

    def __post_init__(self) -> None:
        require_number("dilation", self.dilation, 0, _MOST_DILATION)
        require_number("min_size", self.min_size, 0)
        if self.dilation != int(self.dilation):
            raise InputError(f"dilation must be a whole number of voxels, not {self.dilation!r}.")
        self.check_empty_rules()

    def select_objects(self, pair: RegionPair) -> Matching:
        return pair.match_lesions(int(self.dilation), self.min_size)

    @property
    def is_fraction(self) -> bool:
        return True

    def measure(self, pair: RegionPair) -> float:
        total, count = self.measure_fraction(pair)
        if count:
            return total / count
        if self.absent is None:
            raise RefusalError("every lesion is left out")
        return self.absent

    def measure_empty(self, pair: RegionPair) -> float:
        return self.measure(pair)

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        (total, count), tally = self.measure_fraction(pair), self.select_objects(pair).tally
        if not count:
            return "Every lesion is left out.", ""
        lesions = format_count(tally.found + tally.missed, "lesion")
        return f"{total:,.3f} / ({lesions} + {tally.spurious:,} spurious)", describe_tally(tally)

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield Statement(
            "For the lesion-wise scores, each reference lesion was scored against all predicted "
            "components that touched it, and each other predicted component counted as a miss."
        )
        if self.dilation:
            yield Statement(
                "To decide which lesions were one and what touched them, each was grown by "
                f"{format_count(self.dilation, 'dilation')}."
            )
        if self.min_size:
            power = "³" if 3 in dimensions else "²"
            yield Statement(f"Lesions of {self.min_size:g} {unit}{power} or less were left out.")

    def _add_up(self, pair: RegionPair, metric: Metric, miss: float) -> tuple[float, float]:
        matching = self.select_objects(pair)
        found = np.flatnonzero(matching.outcomes.reference == Outcome.MATCHED).tolist()
        total = sum(metric.measure(pair.isolate(matching, 0, index)) for index in found)
        errors = matching.tally.missed + matching.tally.spurious
        return total + (errors * miss if errors else 0), len(found) + errors


@dataclass(frozen=True)
class LesionDice(LesionWise):
    """Lesion-wise Dice: the mean Dice of the lesions, in which a spurious object counts as 0.

    Each lesion of the reference is scored against all predicted objects that touch it.

    Parameters
    ----------
    dilation : int, default 0
        Lesions are grown by this many voxels to decide which are one, and what touches them.
    min_size : float, default 0
        Lesions of this area or volume or less, in the masks' unit, are left out.
    absent : float, optional
        The score if there is no lesion and nothing spurious. It then counts in every mean.

    Examples
    --------
    The one lesion is found exactly, but one spurious pixel halves the score.

    >>> import segviz as sv
    >>> print(sv.LesionDice()(sv.Pair([[1, 1, 0, 0]] * 2, [[1, 1, 0, 1], [1, 1, 0, 0]])))
    0.500
    """

    name = "lesion_dice"
    title = "Lesion-wise Dice"
    full_name = "lesion-wise Dice coefficient"
    formula = "(summed Dice of the lesions) / (lesions + spurious objects)"
    pitfall = "One spurious voxel by itself lowers the score as much as a missed tumour does."
    best, worst = 1.0, 0.0

    def measure_fraction(self, pair: RegionPair) -> tuple[float, float]:
        return self._add_up(pair, Dice(), 0)

    def remark(self, pair: RegionPair) -> str:
        tally = self.select_objects(pair).tally
        return describe_tally(tally) if tally.missed or tally.spurious else ""


@dataclass(frozen=True)
class LesionHD95(LesionWise):
    """The mean 95th-percentile Hausdorff distance (HD95) of the lesions.

    Parameters
    ----------
    dilation, min_size, absent
        As in :class:`LesionDice`.
    penalty : float, optional
        The distance that a missed lesion or a spurious object counts as. By default it is infinite.

    Examples
    --------
    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 0, 0]] * 2, [[1, 1, 0, 1], [1, 1, 0, 0]])
    >>> print(sv.LesionHD95(penalty=374)(pair))
    187.000 px
    """

    name = "lesion_hd95"
    title = "Lesion-wise HD95"
    full_name = "lesion-wise 95th-percentile Hausdorff distance"
    formula = "(summed HD95 of the lesions, and a penalty per error) / (lesions + spurious objects)"
    pitfall = (
        "The penalty is larger than every real distance, so the score mostly reflects how many "
        "lesions are missed or spurious."
    )
    best, worst = 0.0, math.inf
    is_length = True

    penalty: float | None = penalty_parameter()

    def measure_fraction(self, pair: RegionPair) -> tuple[float, float]:
        return self._add_up(pair, HD95(), math.inf if self.penalty is None else self.penalty)

    def explain_infinity(self, pair: RegionPair) -> str:
        return "a lesion is missed or spurious, and no penalty is given"
