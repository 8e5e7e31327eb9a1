"""Scores of one pair against the threshold of its map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.probability import THRESHOLDS, Scale, format_threshold
from segviz.core.progress import Progress, ignore_progress
from segviz.metrics.base import Metric
from segviz.metrics.registry import MAP_SPECS, drop_tau_specs, parse_metric
from segviz.scoring.settings import ScoreSettings

COARSE = np.arange(5, 100, 5) / 100
"""The stops for metrics that need the mask itself at each."""

Curves = dict[str, dict[float, float]]


@dataclass(frozen=True)
class MapSummary:
    """What a run keeps of a map: its counts at every stop, its peak and its soft scores.

    ``outside`` counts the voxels outside the reference. The peak of a map that ``is_relative``, as
    attention is, is given as it was stored.
    """

    tp: tuple[int, ...]
    fp: tuple[int, ...]
    outside: int
    peak: float
    is_relative: bool
    scores: Mapping[str, float]


def list_sweep_specs(has_tau: bool) -> list[str]:
    return drop_tau_specs(["dice", "cldice", "surface_dice"], has_tau)


def sweep_pair(
    pair: RegionPair,
    settings: ScoreSettings,
    thresholds: Sequence[float] | None = None,
    progress: Progress = ignore_progress,
) -> Curves:
    fine, coarse = THRESHOLDS, COARSE
    if thresholds is not None:
        fine = coarse = np.array(thresholds, float)
    counts = dict(zip(fine.tolist(), pair.count_above(fine), strict=True))
    found: Curves = {column: {} for column in settings.metrics}
    slow = {}
    for column, metric in settings.metrics.items():
        if metric.needs_only_counts:
            found[column] = {stop: score_counts(metric, each) for stop, each in counts.items()}
        else:
            slow[column] = metric
    for done, stop in enumerate(coarse.tolist() if slow else ()):
        progress(done / len(coarse), f"Scoring the mask above {format_threshold(stop)}")
        cut = pair.cut(stop)
        for column, metric in slow.items():
            is_left_out = cut.status is Status.ABSENT and metric.absent is None
            found[column][stop] = np.nan if is_left_out else settings.score(metric, cut).value
    return found


def score_counts(metric: Metric, counts: Counts) -> float:
    """As in a summary, an absent label stays out even when smoothed, unless it has a score."""
    if counts.status is Status.ABSENT:
        return np.nan if metric.absent is None else metric.absent
    return metric.score_counts(counts)


def find_best_threshold(curve: Mapping[float, float], metric: Metric) -> tuple[float, float] | None:
    """Find the best threshold and its score; among equals, the nearest to the default."""
    thresholds, values = np.array(list(curve.items())).T
    badness = metric.to_badness(values)
    if np.isnan(badness).all():
        return None
    tied = np.flatnonzero(badness == np.nanmin(badness))
    best = min(tied, key=lambda index: abs(thresholds[index] - 0.5))
    return float(thresholds[best]), float(values[best])


def summarise_map(pair: RegionPair) -> MapSummary | None:
    if pair.map is None or not pair.has_threshold:
        return None
    counts, peak = pair.count_above(THRESHOLDS), np.array(pair.ranked_scores.peak)
    is_relative = pair.map.scale is Scale.ATTENTION
    return MapSummary(
        tuple(each.tp for each in counts),
        tuple(each.fp for each in counts),
        len(pair.ranked_scores.absent),
        float(peak if is_relative else pair.map.to_probabilities(peak)),
        is_relative,
        {spec: parse_metric(spec)(pair).value for spec in MAP_SPECS},
    )
