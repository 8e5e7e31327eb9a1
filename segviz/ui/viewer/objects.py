"""Objects for the viewer: their outcome at each stop of the IoU slider, and the chosen one."""

from dataclasses import dataclass, replace

import numpy as np

from segviz.core.arrays import Array, Floats
from segviz.core.matching import Matching
from segviz.core.pair import RegionPair
from segviz.formatting.text import list_first
from segviz.metrics.base import Metric
from segviz.ui.viewer import records
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import object_codes
from segviz.viz.headlines import Headline, describe_metric

_STOPS = tuple(percent / 100 for percent in range(0, 100, 5))
_WHOSE = "reference", "predicted"


@dataclass(frozen=True)
class ChosenObject:
    """One object with its partner. ``index`` counts the reference's objects, then the predicted."""

    key: str
    index: int
    title: str
    pair: RegionPair

    @classmethod
    def find(cls, pair: RegionPair, metric: Metric, key: str) -> "ChosenObject | None":
        """``key`` is a role and a number, such as ``reference-12``."""
        matching = metric.select_objects(pair)
        if (found := object_codes.find_object(matching, key)) is None:
            return None
        side, index = found
        own, other = matching.pair.objects[side], matching.pair.objects[1 - side]
        partners = other.numbers[matching.list_partners(side, index)].astype(str).tolist()
        title = f"{_WHOSE[side].capitalize()} object {own.numbers[index]}"
        if partners:
            noun = "object" if len(partners) == 1 else "objects"
            title += f" with {_WHOSE[1 - side]} {noun} {list_first(partners)}"
        else:
            title += ", which has no partner"
        place = index + side * len(matching.pair.objects.reference)
        return cls(key, place, title, pair.isolate(matching, side, index))

    def describe(self) -> records.ChosenObject:
        return records.ChosenObject(self.key, self.index, self.title)


def pack_objects(pair: RegionPair, metric: Metric, space: Space) -> Payload:
    """Python matches at every stop, so that the browser only colours."""
    own = metric.choose_iou(pair)
    ious: list[float | None] = [None] if own is None else [*sorted({*_STOPS, own})]
    at_stops = [metric if iou is None or iou == own else metric.with_iou(iou) for iou in ious]
    matchings = [each.select_objects(pair) for each in at_stops]
    stops = [
        {
            "iou": iou,
            "headline": _add_iou(pair, each, iou if iou != own else None),
            "totals": object_codes.total_objects(matching, pair),
        }
        for iou, each, matching in zip(ious, at_stops, matchings, strict=True)
    ]
    reference, prediction = both = matchings[0].pair.objects
    runs = np.concatenate([each.runs for each in both])
    lows, highs = (np.concatenate(ends) for ends in zip(*(x.bounds for x in both), strict=True))
    facts = {
        "referenceCount": len(reference),
        "runAxis": space.arrange(range(pair.grid.ndim), None).index(reference.order[-1]),
        "ownStop": ious.index(own),
        "stops": stops,
    }
    partners, overlaps = zip(*map(_list_partners, matchings), strict=True)
    return pack(
        facts,
        starts=space.arrange_points(runs[:, np.argsort(reference.order)]),
        lengths=runs[:, -1] - runs[:, -2],
        owners=np.r_[reference.owners, prediction.owners + len(reference)].astype(np.int32),
        numbers=np.r_[reference.numbers, prediction.numbers].astype(np.float64),
        lows=space.arrange_points(lows),
        highs=space.arrange_points(highs),
        links=np.concatenate(object_codes.encode_links(matchings[0])),
        codes=np.concatenate([x for each in matchings for x in object_codes.encode_outcomes(each)]),
        partners=np.concatenate(partners).astype(np.int32),
        ious=np.concatenate(overlaps).astype(np.float32),
    )


def _add_iou(pair: RegionPair, metric: Metric, iou: float | None) -> Headline:
    """A score at another threshold than the table's says so in its title."""
    headline = describe_metric(pair, metric)
    return headline if iou is None else replace(headline, title=f"{metric.title} at IoU {iou:g}")


def _list_partners(matching: Matching) -> tuple[Array, Floats]:
    (theirs, our_ious), (ours, their_ious) = map(matching.find_partners, (0, 1))
    shifted = np.where(theirs < 0, theirs, theirs + len(theirs))
    return np.r_[shifted, ours], np.r_[our_ious, their_ious]
