"""Scores of one pair against the threshold of its map."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.probability import THRESHOLDS, Scale, threshold_text
from segviz.core.progress import Progress, silently
from segviz.metrics.base import Metric
from segviz.metrics.overlap import Overlap
from segviz.metrics.registry import MAP_SPECS, parse_metric
from segviz.scoring.settings import Scoring

if TYPE_CHECKING:
    import pandas as pd

COARSE = np.arange(5, 100, 5) / 100
"""The stops for metrics that need the mask itself at each."""

Curves = dict[str, dict[float, float]]


def sweep_specs(has_tau: bool) -> list[str]:
    return ["dice", "cldice", *["surface_dice"] * has_tau]


def curves(
    pair: RegionPair,
    scoring: Scoring,
    thresholds: Sequence[float] | None = None,
    progress: Progress = silently,
) -> Curves:
    fine, coarse = (
        (THRESHOLDS, COARSE) if thresholds is None else (np.array(thresholds, float),) * 2
    )
    counts = dict(zip(fine.tolist(), pair.counts_above(fine), strict=True))
    found: Curves = {column: {} for column in scoring.metrics}
    slow = {}
    for column, metric in scoring.metrics.items():
        if isinstance(metric, Overlap):
            found[column] = {stop: counted_score(metric, each) for stop, each in counts.items()}
        else:
            slow[column] = metric
    for done, stop in enumerate(coarse.tolist() if slow else ()):
        progress(done / len(coarse), f"Scoring the mask above {threshold_text(stop)}")
        cut = pair.cut(stop)
        for column, metric in slow.items():
            is_absent = cut.status is Status.ABSENT
            found[column][stop] = np.nan if is_absent else scoring.score(metric, cut).value
    return found


def counted_score(metric: Overlap, counts: Counts) -> float:
    """As in a summary, an absent label stays out even when smoothed."""
    return np.nan if counts.status is Status.ABSENT else metric.of_counts(counts)


def curve_table(found: Curves) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(found).sort_index().rename_axis("threshold").reset_index()


def best_stop(curve: Mapping[float, float], metric: Metric) -> tuple[float, float] | None:
    """The best threshold and its score; among equals, the nearest to the default."""
    thresholds, values = np.array(list(curve.items())).T
    badness = metric.badness(values)
    if np.isnan(badness).all():
        return None
    tied = np.flatnonzero(badness == np.nanmin(badness))
    best = min(tied, key=lambda index: abs(thresholds[index] - 0.5))
    return float(thresholds[best]), float(values[best])


def map_digest(pair: RegionPair) -> dict[str, Any] | None:
    """What a run keeps of a map: its counts at every stop, its peak and its soft scores."""
    if pair.map is None or not pair.has_threshold:
        return None
    counts, peak = pair.counts_above(THRESHOLDS), np.array(pair.ranking.peak)
    is_relative = pair.map.scale is Scale.ATTENTION
    return {
        "tp": [each.tp for each in counts],
        "fp": [each.fp for each in counts],
        "outside": len(pair.ranking.absent),
        "peak": float(peak if is_relative else pair.map.probabilities(peak)),
        "is_relative": is_relative,
        "scores": {spec: parse_metric(spec)(pair).value for spec in MAP_SPECS},
    }
