"""Scores of one pair against the threshold of its map."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.probability import THRESHOLDS, Scale, format_threshold
from segviz.core.progress import Progress, ignore_progress
from segviz.metrics.base import Metric
from segviz.metrics.overlap import Overlap
from segviz.metrics.registry import MAP_SPECS, drop_tau_specs, parse_metric
from segviz.scoring.settings import ScoreSettings

if TYPE_CHECKING:
    import pandas as pd

COARSE = np.arange(5, 100, 5) / 100
"""The stops for metrics that need the mask itself at each."""

Curves = dict[str, dict[float, float]]


def list_sweep_specs(has_tau: bool) -> list[str]:
    return drop_tau_specs(["dice", "cldice", "surface_dice"], has_tau)


def sweep_pair(
    pair: RegionPair,
    settings: ScoreSettings,
    thresholds: Sequence[float] | None = None,
    progress: Progress = ignore_progress,
) -> Curves:
    fine, coarse = (
        (THRESHOLDS, COARSE) if thresholds is None else (np.array(thresholds, float),) * 2
    )
    counts = dict(zip(fine.tolist(), pair.count_above(fine), strict=True))
    found: Curves = {column: {} for column in settings.metrics}
    slow = {}
    for column, metric in settings.metrics.items():
        if isinstance(metric, Overlap):
            found[column] = {stop: score_counts(metric, each) for stop, each in counts.items()}
        else:
            slow[column] = metric
    for done, stop in enumerate(coarse.tolist() if slow else ()):
        progress(done / len(coarse), f"Scoring the mask above {format_threshold(stop)}")
        cut = pair.cut(stop)
        for column, metric in slow.items():
            is_absent = cut.status is Status.ABSENT
            found[column][stop] = np.nan if is_absent else settings.score(metric, cut).value
    return found


def score_counts(metric: Overlap, counts: Counts) -> float:
    """As in a summary, an absent label stays out even when smoothed."""
    return np.nan if counts.status is Status.ABSENT else metric.score_counts(counts)


def tabulate_curves(found: Curves) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(found).sort_index().rename_axis("threshold").reset_index()


def find_best_threshold(curve: Mapping[float, float], metric: Metric) -> tuple[float, float] | None:
    """The best threshold and its score; among equals, the nearest to the default."""
    thresholds, values = np.array(list(curve.items())).T
    badness = metric.to_badness(values)
    if np.isnan(badness).all():
        return None
    tied = np.flatnonzero(badness == np.nanmin(badness))
    best = min(tied, key=lambda index: abs(thresholds[index] - 0.5))
    return float(thresholds[best]), float(values[best])


def summarise_map(pair: RegionPair) -> dict[str, Any] | None:
    """What a run keeps of a map: its counts at every stop, its peak and its soft scores."""
    if pair.map is None or not pair.has_threshold:
        return None
    counts, peak = pair.count_above(THRESHOLDS), np.array(pair.ranked_scores.peak)
    is_relative = pair.map.scale is Scale.ATTENTION
    return {
        "tp": [each.tp for each in counts],
        "fp": [each.fp for each in counts],
        "outside": len(pair.ranked_scores.absent),
        "peak": float(peak if is_relative else pair.map.probabilities(peak)),
        "is_relative": is_relative,
        "scores": {spec: parse_metric(spec)(pair).value for spec in MAP_SPECS},
    }
