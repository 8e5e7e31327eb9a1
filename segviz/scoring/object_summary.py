"""What a run keeps of one label's objects."""

from dataclasses import dataclass

import numpy as np

from segviz.core.both import Both
from segviz.core.matching import NO_PARTNER, Matching, Tally
from segviz.core.pair import RegionPair
from segviz.metrics.base import Metric
from segviz.metrics.objects import ObjectF1

CURVE_IOUS = tuple(percent / 100 for percent in range(50, 100, 5))


@dataclass(frozen=True)
class ObjectColumns:
    """One mask's objects, with an entry for each in every field.

    A partner of 0 is none. ``linked`` lists the numbers of the split or the merged objects.
    """

    numbers: list[int]
    outcomes: list[int]
    partners: list[int]
    ious: list[float]
    voxels: list[int]
    positions: list[list[int]]
    linked: list[int]

    @classmethod
    def of(cls, matching: Matching, side: int) -> "ObjectColumns":
        own, other = matching.pair.objects[side], matching.pair.objects[1 - side]
        partners, ious = matching.find_partners(side)
        is_linked = (matching.pair.is_split, matching.pair.is_merged)[side]
        return cls(
            own.numbers.tolist(),
            matching.outcomes[side].tolist(),
            np.r_[other.numbers, 0][np.where(partners == NO_PARTNER, -1, partners)].tolist(),
            ious.tolist(),
            own.sizes.tolist(),
            np.rint(own.centres).astype(int).tolist(),
            own.numbers[is_linked].tolist(),
        )


@dataclass(frozen=True)
class ObjectSummary:
    """The objects as one metric matched them, and the tally at each of the ``CURVE_IOUS``."""

    reference: ObjectColumns
    prediction: ObjectColumns
    curve: list[Tally]

    @property
    def sides(self) -> Both[ObjectColumns]:
        return Both(self.reference, self.prediction)


def summarise_objects(pair: RegionPair, metric: Metric) -> ObjectSummary:
    matching = metric.select_objects(pair)
    swept = metric if metric.choose_iou(pair) is not None else ObjectF1()
    curve = [swept.with_iou(iou).select_objects(pair).tally for iou in CURVE_IOUS]
    return ObjectSummary(ObjectColumns.of(matching, 0), ObjectColumns.of(matching, 1), curve)
