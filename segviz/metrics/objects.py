"""Metrics of objects: which were found, missed, split or merged."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

from segviz.core.errors import InputError, RefusalError
from segviz.core.matching import LINK_IOU, Matching, Tally
from segviz.core.pair import RegionPair
from segviz.formatting.numbers import format_count
from segviz.metrics.base import (
    Agreement,
    Citation,
    Evidence,
    Metric,
    Statement,
    parameter,
    require_number,
)
from segviz.metrics.citations import METRICS_RELOADED

USUAL_IOU = 0.5
_KIRILLOV = Citation(
    "Kirillov et al., 2019",
    "Kirillov A, He K, Girshick R, Rother C, Dollár P. Panoptic segmentation. CVPR, 2019.",
)
_CAICEDO = Citation(
    "Caicedo et al., 2019",
    "Caicedo JC, Roth J, Goodman A, et al. Evaluation of deep learning strategies for nucleus "
    "segmentation in fluorescence images. Cytometry Part A 95(9):952–965, 2019.",
)


def describe_tally(tally: Tally) -> str:
    return f"{tally.found:,} found, {tally.missed:,} missed, {tally.spurious:,} spurious"


@dataclass(frozen=True)
class Matched(Metric):
    """A metric of objects that are matched one to one."""

    evidence = Evidence.OBJECTS

    iou: float | None = parameter(
        None, "a match needs an IoU above this; default 0.5, or 0 for connected components"
    )
    _: KW_ONLY
    convention: str = parameter("segviz", "segviz, or stardist to match at an equal IoU too")

    def __post_init__(self) -> None:
        if self.iou is not None:
            require_number("iou", self.iou, 0, 1)
        if self.convention not in ("segviz", "stardist"):
            raise InputError(f"convention must be segviz or stardist, not {self.convention!r}.")

    def choose_iou(self, pair: RegionPair) -> float:
        return self._choose_iou(pair.has_instances)

    def with_iou(self, iou: float) -> Self:
        return replace(self, iou=iou)

    def select_objects(self, pair: RegionPair) -> Matching:
        return pair.objects.match(self.choose_iou(pair), at_equality=self.convention == "stardist")

    def is_measured(self, pair: RegionPair) -> bool:
        return "objects" in vars(pair)

    def measure_empty(self, pair: RegionPair) -> float:
        return self.measure(pair)

    def describe_matching(self, *, instances: bool) -> str:
        limit = "of at least" if self.convention == "stardist" else "above"
        return f"{limit} {self._choose_iou(instances):g}"

    def _choose_iou(self, instances: bool) -> float:
        if self.iou is not None:
            return self.iou
        return USUAL_IOU if instances or self.convention == "stardist" else 0


@dataclass(frozen=True)
class Detection(Agreement, Matched):
    """A ratio of a matching's tally, which can therefore be pooled over cases."""

    def __post_init__(self) -> None:
        super().__post_init__()
        Matched.__post_init__(self)

    @abstractmethod
    def divide_tally(self, tally: Tally) -> tuple[float, float]:
        """Give the numerator and the denominator."""

    @property
    def is_fraction(self) -> bool:
        return True

    def measure_fraction(self, pair: RegionPair) -> tuple[float, float]:
        return self.divide_tally(self.select_objects(pair).tally)

    def measure(self, pair: RegionPair) -> float:
        if not any(self.select_objects(pair).tally):
            raise RefusalError("every object is left out")
        return self.divide(*self.measure_fraction(pair))

    def measure_empty(self, pair: RegionPair) -> float:
        return self.measure(pair)

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        above, below = (f"{x:,.2f}".rstrip("0").rstrip(".") for x in self.measure_fraction(pair))
        limit = "at least" if self.convention == "stardist" else "above"
        return (
            f"{self.format_fraction([above], [below])}, from "
            + describe_tally(self.select_objects(pair).tally),
            f"A match needs an IoU {limit} {self.choose_iou(pair):g}.",
        )


@dataclass(frozen=True)
class ObjectF1(Detection):
    """The F1 score of objects that are matched one to one.

    The objects are a mask's numbers under ``instances``, and otherwise its connected components.

    Parameters
    ----------
    iou : float, optional
        A match needs an intersection over union (IoU) above this. The default is 0.5 for
        instances, and 0 for connected components.
    convention : {"segviz", "stardist"}, default "segviz"
        StarDist also matches at an IoU equal to ``iou``, and its default is always 0.5.
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    One object is found, one is missed and one is spurious.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 0, 1, 0, 0], [0, 0, 0, 0, 0]], [[1, 0, 0, 0, 1], [0, 0, 0, 0, 0]])
    >>> print(sv.ObjectF1()(pair))
    0.500
    """

    name = "object_f1"
    title = "Object F1"
    full_name = "object F1 score"
    citation = _CAICEDO
    formula = "2·found / (2·found + missed + spurious)"
    pitfall = (
        "A speck counts as much as an organ. By default, two connected components match even if "
        "they share only one voxel."
    )

    def divide_tally(self, tally: Tally) -> tuple[float, float]:
        return 2 * tally.found, 2 * tally.found + tally.missed + tally.spurious

    def remark(self, pair: RegionPair) -> str:
        # Instances have columns for these counts.
        return "" if pair.has_instances else describe_tally(self.select_objects(pair).tally)


@dataclass(frozen=True)
class ObjectPrecision(Detection):
    """The share of the predicted objects that match one of the reference.

    Parameters
    ----------
    iou, convention, smooth
        As in :class:`ObjectF1`.

    Examples
    --------
    >>> import segviz as sv
    >>> print(sv.ObjectPrecision()(sv.Pair([[1, 1, 0]] * 2, [[5, 5, 6]] * 2, instances=True)))
    0.500
    """

    name = "object_precision"
    title = "Object precision"
    full_name = "object precision"
    citation = METRICS_RELOADED
    formula = "found / (found + spurious)"
    pitfall = "A model that marks only the easiest object scores 1."

    def divide_tally(self, tally: Tally) -> tuple[float, float]:
        return tally.found, tally.found + tally.spurious


@dataclass(frozen=True)
class ObjectRecall(Detection):
    """The share of the reference's objects that are found.

    Parameters
    ----------
    iou, convention, smooth
        As in :class:`ObjectF1`.

    Examples
    --------
    >>> import segviz as sv
    >>> print(sv.ObjectRecall()(sv.Pair([[1, 1, 2]] * 2, [[5, 5, 0]] * 2, instances=True)))
    0.500
    """

    name = "object_recall"
    title = "Object recall"
    full_name = "object recall"
    citation = METRICS_RELOADED
    formula = "found / (found + missed)"
    pitfall = "Spurious objects do not lower the score, however many there are."

    def divide_tally(self, tally: Tally) -> tuple[float, float]:
        return tally.found, tally.found + tally.missed


@dataclass(frozen=True)
class ObjectJaccard(Detection):
    """The Jaccard index of objects. Cellpose calls it average precision, and StarDist accuracy.

    Parameters
    ----------
    iou, convention, smooth
        As in :class:`ObjectF1`.

    Examples
    --------
    >>> import segviz as sv
    >>> print(sv.ObjectJaccard()(sv.Pair([[1, 2, 0]] * 2, [[5, 0, 6]] * 2, instances=True)))
    0.333
    """

    name = "object_jaccard"
    title = "Object Jaccard"
    full_name = "object Jaccard index"
    citation = Citation(
        "Schmidt et al., 2018",
        "Schmidt U, Weigert M, Broaddus C, Myers G. Cell detection with star-convex polygons. "
        "MICCAI, 2018.",
    )
    formula = "found / (found + missed + spurious)"
    pitfall = "It is often called average precision, but it is not the average precision of COCO."

    def divide_tally(self, tally: Tally) -> tuple[float, float]:
        return tally.found, tally.found + tally.missed + tally.spurious


@dataclass(frozen=True)
class Panoptic(Detection):
    """A part of the panoptic quality, which is defined at an IoU of 0.5 for any kind of mask."""

    citation = _KIRILLOV

    iou: float = parameter(USUAL_IOU, "a match needs an IoU above this; default 0.5")


@dataclass(frozen=True)
class PQ(Panoptic):
    """Panoptic quality (PQ): the F1 score of objects, times the mean IoU of the matches.

    Parameters
    ----------
    iou : float, default 0.5
        A match needs an intersection over union (IoU) above this.
    convention, smooth
        As in :class:`ObjectF1`.

    Examples
    --------
    One object is matched with an IoU of 0.75, and one is missed.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 2], [1, 1, 2]], [[5, 5, 0], [5, 0, 0]], instances=True)
    >>> print(sv.PQ()(pair))
    0.500
    """

    name = "pq"
    title = "PQ"
    full_name = "panoptic quality"
    formula = "(summed IoU of the matches) / (found + missed/2 + spurious/2)"
    pitfall = (
        "It mixes two questions: whether objects are found, and how well they are outlined. For "
        "small objects, one pixel changes it a lot."
    )

    def divide_tally(self, tally: Tally) -> tuple[float, float]:
        return tally.total_iou, tally.found + (tally.missed + tally.spurious) / 2


@dataclass(frozen=True)
class SQ(Panoptic):
    """Segmentation quality (SQ): the mean IoU of the matches. Without a match it is 0.

    Parameters
    ----------
    iou, convention, smooth
        As in :class:`PQ`.

    Examples
    --------
    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 2], [1, 1, 2]], [[5, 5, 0], [5, 0, 0]], instances=True)
    >>> print(sv.SQ()(pair))
    0.750
    """

    name = "sq"
    title = "SQ"
    full_name = "segmentation quality"
    formula = "(summed IoU of the matches) / found"
    pitfall = (
        "It counts only the objects that were found, so missing a difficult object raises the "
        "score."
    )

    def divide_tally(self, tally: Tally) -> tuple[float, float]:
        return tally.total_iou, tally.found


class Count(Metric):
    """A number of objects. It grows with the picture, and a miss may lower it, so it ranks none."""

    evidence = Evidence.OBJECTS
    best, worst = 0.0, math.inf
    is_count = is_whole = True
    is_quality = False

    def measure_empty(self, pair: RegionPair) -> float:
        return self.measure(pair)

    def _score_absent(self) -> float:
        return 0

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        return describe_tally(self.select_objects(pair).tally), ""


@dataclass(frozen=True)
class ObjectsFound(Count, Matched):
    """The number of the reference's objects that have a match.

    Parameters
    ----------
    iou, convention
        As in :class:`ObjectF1`.

    Examples
    --------
    >>> import segviz as sv
    >>> sv.ObjectsFound()(sv.Pair([[1, 2, 0]] * 2, [[5, 0, 6]] * 2, instances=True)).value
    1.0
    """

    name = "objects_found"
    title = "Objects found"
    full_name = "number of objects found"
    formula = "the reference's objects that have a match"
    pitfall = (
        "The count means little by itself. Read it beside the counts of missed and spurious "
        "objects."
    )
    best, worst = math.inf, 0.0

    def measure(self, pair: RegionPair) -> float:
        return self.select_objects(pair).tally.found


@dataclass(frozen=True)
class ObjectsMissed(Count, Matched):
    """The number of the reference's objects that have no match.

    Parameters
    ----------
    iou, convention
        As in :class:`ObjectF1`.

    Examples
    --------
    >>> import segviz as sv
    >>> sv.ObjectsMissed()(sv.Pair([[1, 2, 0]] * 2, [[5, 0, 6]] * 2, instances=True)).value
    1.0
    """

    name = "objects_missed"
    title = "Objects missed"
    full_name = "number of objects missed"
    formula = "the reference's objects that have no match"
    pitfall = "A poorly outlined object counts twice: once as missed, and once as spurious."

    def measure(self, pair: RegionPair) -> float:
        return self.select_objects(pair).tally.missed


@dataclass(frozen=True)
class ObjectsSpurious(Count, Matched):
    """The number of predicted objects that have no match.

    Parameters
    ----------
    iou, convention
        As in :class:`ObjectF1`.

    Examples
    --------
    >>> import segviz as sv
    >>> sv.ObjectsSpurious()(sv.Pair([[1, 2, 0]] * 2, [[5, 0, 6]] * 2, instances=True)).value
    1.0
    """

    name = "objects_spurious"
    title = "Objects spurious"
    full_name = "number of spurious objects"
    formula = "the predicted objects that have no match"
    pitfall = (
        "An empty prediction has no spurious objects, so a low count does not show that a model is "
        "good."
    )

    def measure(self, pair: RegionPair) -> float:
        return self.select_objects(pair).tally.spurious


class Linked(Count):
    """A count of objects that overlap several others, whatever the matching."""

    citation = _CAICEDO

    def select_objects(self, pair: RegionPair) -> Matching:
        return ObjectF1().select_objects(pair)

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        reference, prediction = map(len, pair.objects.objects)
        return f"{self.formula.capitalize().replace('iou', 'IoU')}.", (
            f"The reference has {format_count(reference, 'object')}, the prediction {prediction:,}."
        )

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield Statement(
            f"An object was split or merged if it had an intersection over union above {LINK_IOU} "
            "with more than one object of the other mask."
        )


@dataclass(frozen=True)
class Splits(Linked):
    """The number of the reference's objects that the prediction breaks into several.

    Examples
    --------
    >>> import segviz as sv
    >>> sv.Splits()(sv.Pair([[1, 1, 2]] * 2, [[5, 6, 7]] * 2, instances=True)).value
    1.0
    """

    name = "splits"
    title = "Splits"
    full_name = "number of splits"
    formula = f"reference objects with an IoU above {LINK_IOU} with several predicted ones"
    pitfall = "An object that falls into more than ten equal pieces is not counted."

    def measure(self, pair: RegionPair) -> float:
        return int(pair.objects.is_split.sum())


@dataclass(frozen=True)
class Merges(Linked):
    """The number of predicted objects that join several of the reference.

    Examples
    --------
    >>> import segviz as sv
    >>> sv.Merges()(sv.Pair([[1, 2, 3]] * 2, [[5, 5, 7]] * 2, instances=True)).value
    1.0
    """

    name = "merges"
    title = "Merges"
    full_name = "number of merges"
    formula = f"predicted objects with an IoU above {LINK_IOU} with several of the reference"
    pitfall = "A clump of more than ten equal objects is not counted."

    def measure(self, pair: RegionPair) -> float:
        return int(pair.objects.is_merged.sum())
