"""A model's output for one label before it is cut into a mask."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import reduce

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats
from segviz.core.boxes import Box
from segviz.core.region import Region, split_labels

HALF = 0.5
THRESHOLDS = np.unique(np.round(np.r_[np.arange(255) / 255, np.arange(100) / 100], 12))
"""The stops of a sweep: every level of an 8-bit picture, and the hundredths."""
_CHUNK = 1 << 22


class Scale(StrEnum):
    PROBABILITY = "probability"
    LOGITS = "logits"
    ATTENTION = "attention"


@dataclass(frozen=True, eq=False)
class ProbabilityMap:
    """``values`` cover the grid and stay as stored, so that no rounding ties or reorders them.

    ``low`` and ``high`` stand for 0 and 1, except in logits. A softmax channel has ``winners``,
    the voxels where it is the largest, which are its mask at the default threshold.
    """

    values: Array
    scale: Scale = Scale.PROBABILITY
    low: float = 0
    high: float = 1
    winners: Region | None = None

    @classmethod
    def of(cls, values: Array, scale: Scale, white: float = 1) -> "ProbabilityMap":
        if values.dtype == np.float16 or (scale is Scale.LOGITS and values.dtype.kind != "f"):
            values = values.astype(np.float32)
        if scale is not Scale.ATTENTION:
            return cls(values, scale, 0, white)
        return cls(values, scale, float(values.min()), float(values.max()))

    @classmethod
    def union(cls, maps: Sequence["ProbabilityMap"]) -> "ProbabilityMap":
        """Softmax classes exclude each other and add up; of others the largest counts."""
        if len(maps) == 1:
            return maps[0]
        winners = [each.winners for each in maps if each.winners]
        shares = (each.to_probabilities(each.values).astype(np.float32) for each in maps)
        if winners:
            return cls(reduce(np.add, shares), winners=Region.union(winners))
        return cls(reduce(np.maximum, shares), maps[0]._scale_of_shares)

    def complement(self, winners: Region) -> "ProbabilityMap":
        return ProbabilityMap(
            1 - self.to_probabilities(self.values), self._scale_of_shares, winners=winners
        )

    @property
    def _scale_of_shares(self) -> Scale:
        """Attention does not become a probability by being scaled from 0 to 1."""
        return Scale.PROBABILITY if self.scale is Scale.LOGITS else self.scale

    def to_probabilities(self, values: Array) -> Floats:
        values = values.astype(np.float64)
        if self.scale is Scale.LOGITS:
            return np.asarray((1 + np.tanh(values / 2)) / 2)
        return np.asarray(np.clip((values - self.low) / (self.high - self.low or 1), 0, 1))

    def total(self, values: Array) -> float:
        """The sum of the probabilities of some of its values."""
        chunks = (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))
        return sum((float(self.to_probabilities(chunk).sum()) for chunk in chunks), 0.0)

    def to_levels(self, thresholds: Array) -> Array:
        """The stored values that thresholds stand for."""
        if self.scale is Scale.LOGITS:
            with np.errstate(divide="ignore"):
                levels = np.log(thresholds) - np.log(1 - thresholds)
        else:
            levels = self.low + thresholds * (self.high - self.low)
        if self.values.dtype.kind != "f":
            levels = np.floor(levels + 1e-6)  # 223/255 is level 223, however it was rounded
        return np.asarray(levels, self.values.dtype)

    def cut(self, threshold: float) -> Region:
        if self.winners and threshold == HALF:
            return self.winners
        return self.cut_within(threshold, boxes.whole(self.values.shape))

    def cut_within(self, threshold: float, box: Box) -> Region:
        """The voxels of a box that are above the threshold, whichever class wins there."""
        above = self.values[box] > self.to_levels(np.array(threshold))
        return Region.of_mask(above, boxes.origin(box))

    def move_to(
        self, move_values: Callable[[Array], Array], move: Callable[[Region], Region]
    ) -> "ProbabilityMap":
        return replace(
            self, values=move_values(self.values), winners=self.winners and move(self.winners)
        )


def split_softmax(
    channels: Mapping[int, Array], scale: Scale = Scale.PROBABILITY, white: float = 1
) -> dict[int, ProbabilityMap]:
    """From one channel per label, the background's first. Of equals the earlier wins."""
    background, *labels = channels
    best = channels[background].copy(order="K")
    places = np.zeros_like(best, np.min_scalar_type(len(labels)))
    for place, label in enumerate(labels, 1):
        places[channels[label] > best] = place
        np.maximum(best, channels[label], out=best)
    winners = split_labels(places)
    return {
        label: replace(
            ProbabilityMap.of(channels[label], scale, white),
            winners=winners.get(place, Region.empty(places.ndim)),
        )
        for place, label in enumerate(labels, 1)
    }


def format_threshold(threshold: float) -> str:
    """As it can be typed: a level of an 8-bit picture as a fraction."""
    level = threshold * 255
    is_level = abs(level - round(level)) < 1e-6 and round(threshold, 4) != threshold
    return f"{round(level)}/255" if is_level else f"{threshold:.12g}"
