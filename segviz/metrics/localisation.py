"""Whether a map points at the reference at all. Means over a cohort are the hit rates."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from segviz.core.errors import RefusalError
from segviz.core.pair import RegionPair
from segviz.metrics.base import Citation, Evidence, Metric, Statement
from segviz.metrics.soft import OfMap


class _HitRate(Metric):
    companions = ("predicted_area",)

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield Statement("Hit rates were taken over the cases whose reference is not empty.")


@dataclass(frozen=True)
class Hit(_HitRate):
    """A hit: 1 if the prediction touches the reference, and 0 if it does not.

    Its mean over a cohort is the hit rate. It has no parameters.

    Examples
    --------
    One shared pixel is enough.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1], [0, 0]], [[0, 1], [0, 1]])
    >>> print(sv.Hit()(pair))
    1.000
    """

    name = "hit"
    title = "Hit"
    full_name = "hit rate"
    formula = "1 if TP > 0, else 0"
    pitfall = (
        "A prediction that marks the whole picture is always a hit. segviz therefore also reports "
        "predicted_area, the share of the picture that was marked."
    )
    best = 1.0
    worst = 0.0
    evidence = Evidence.OVERLAP

    def measure(self, pair: RegionPair) -> float:
        _require_target(pair)
        return float(pair.counts.tp > 0)

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield Statement("A prediction was a hit if it overlapped the reference at all.")
        yield from super().describe_method(dimensions, unit)

    measure_empty = measure


@dataclass(frozen=True)
class PeakHit(_HitRate, OfMap):
    """The pointing game: 1 if the maximum of the probability map lies in the reference.

    Of tied maxima, it is the share that does. It has no parameters.

    Examples
    --------
    The maximum of 0.9 lies in the reference.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1], [0, 0]], [[0.9, 0.4], [0.6, 0.1]])
    >>> print(sv.PeakHit()(pair))
    1.000
    """

    name = "peak_hit"
    title = "Peak hit"
    full_name = "peak hit rate of the pointing game"
    citation = Citation(
        "Zhang et al., 2018",
        "Zhang J, Bargal SA, Lin Z, et al. Top-down neural attention by excitation backprop. "
        "International Journal of Computer Vision 126(10):1084–1102, 2018.",
    )
    formula = (
        "1 if the map's highest value lies in the reference, else 0; if several voxels tie, the "
        "share of them that does"
    )
    pitfall = "One voxel decides the score, and a large reference is easy to hit."

    def measure(self, pair: RegionPair) -> float:
        _require_target(pair)
        return pair.ranked_scores.peak_share if any(pair.soft_sums) else 0.0


@dataclass(frozen=True)
class PredictedArea(Metric):
    """The predicted area: the share of the picture that the prediction marks.

    It has no parameters.

    Examples
    --------
    The prediction marks 3 of 8 pixels.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0], [1, 0, 0, 0]], [[1, 1, 0, 0], [0, 0, 1, 0]])
    >>> print(sv.PredictedArea()(pair))
    0.375
    """

    name = "predicted_area"
    title = "Predicted area"
    full_name = "predicted area as a share of the image"
    formula = "(TP + FP) / all counted voxels"
    pitfall = (
        "It does not measure quality. It shows whether a model got its hits by marking a large "
        "part of the picture."
    )
    best = 0.0
    worst = 1.0
    is_quality = False
    evidence = Evidence.OVERLAP

    def measure(self, pair: RegionPair) -> float:
        return pair.prediction.size / (pair.grid.size - pair.ignored.size)

    measure_empty = measure


def _require_target(pair: RegionPair) -> None:
    """A hit rate is over the cases with a target. An attention map marks the others too."""
    if not pair.reference.size:
        raise RefusalError("the reference is empty, so there is nothing to hit")
