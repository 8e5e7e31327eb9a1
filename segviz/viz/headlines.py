"""The text above each picture: a score, and its fraction with the real counts."""

import math
from dataclasses import dataclass, replace

from segviz.core.errors import RefusalError
from segviz.core.grid import Grid
from segviz.core.pair import Counts, RegionPair, Status
from segviz.formatting.numbers import format_amount, format_percent
from segviz.metrics.base import EMPTY_REASONS, Evidence, Metric
from segviz.metrics.localisation import PeakHit
from segviz.metrics.overlap import Tversky
from segviz.metrics.tolerance import note_coarseness

UNDEFINED = "–"


@dataclass(frozen=True)
class Headline:
    title: str
    value: str
    fraction: str
    detail: str = ""
    warning: str = ""


def describe_metric(pair: RegionPair, metric: Metric) -> Headline:
    """A metric that still lacks its tau asks for one, unless no tau would give it a score."""
    lacks_tau = metric.uses_tau and metric.tau is None
    scored = metric.with_tau(0) if lacks_tau else metric
    score = scored(pair)
    value = f"{_format_value(score.value, metric)} {score.unit}".rstrip()
    if math.isnan(score.value):
        return Headline(metric.title, UNDEFINED, _make_sentence(score.reason))
    if pair.status is Status.ABSENT:
        return _describe_absent(metric, score.value)
    if math.isinf(score.value):
        return Headline(metric.title, value, _make_sentence(score.reason))
    try:
        fraction, detail = scored.describe_score(pair)
    except RefusalError:  # a miss has a score even where its evidence cannot be measured
        return Headline(metric.title, value, "One mask is empty.")
    if lacks_tau:
        return Headline(
            metric.title,
            UNDEFINED,
            "How far off may a boundary be and still count?",
            f"Type a tau in {pair.grid.unit}, or pick one on the curve.",
        )
    grid = metric.select_tau_grid(pair.grid) if metric.uses_tau else None
    note = note_coarseness(metric.require_tau(), grid) if grid else None
    return Headline(metric.title, value, fraction, detail, note.word() if note else "")


def describe_counts(counts: Counts, grid: Grid, metric: Metric) -> Headline:
    """For a metric that needs only the counts, which may be those at another threshold."""
    value = metric.score_counts(counts)
    if counts.status is Status.ABSENT:
        return _describe_absent(metric, value)
    return Headline(metric.title, f"{value:.3f}", *metric.describe_counts(counts, grid))


def add_tversky(headline: Headline, counts: Counts, tversky: Tversky) -> Headline:
    """At its default alpha the Tversky index is Dice, and is left out."""
    if tversky.alpha == Tversky().alpha or counts.status is Status.ABSENT:
        return headline
    aside = f"Tversky {tversky.score_counts(counts):.3f} at alpha {tversky.alpha:g}"
    return replace(headline, detail=f"{headline.detail} · {aside}" if headline.detail else aside)


def describe_hit(pair: RegionPair, counts: Counts) -> Headline:
    """``counts`` are those at some threshold, on which the peak does not depend."""
    area = (counts.tp + counts.fp) / (pair.grid.size - pair.ignored.size)
    marked = f"Predicted area {format_percent(area)} of the picture"
    if not pair.reference.size:
        return Headline("Hit", UNDEFINED, "The reference is empty: nothing to hit.", marked)
    share = PeakHit()(pair).value
    if share == 0:
        peak = "The peak lies outside the reference"
    elif share == 1:
        peak = "The peak lies inside the reference"
    else:
        peak = f"{format_percent(share)} of the tied peaks lie inside the reference"
    return Headline("Hit", "yes" if counts.tp else "no", peak, marked)


def describe_waiting(metric: Metric) -> Headline:
    return Headline(metric.title, "…", "Measuring")


def _format_value(value: float, metric: Metric) -> str:
    if metric.is_whole:
        return f"{value:,.0f}"
    is_amount = metric.is_size or metric.evidence == Evidence.PATHS
    return format_amount(value) if is_amount and math.isfinite(value) else f"{value:.3f}"


def _describe_absent(metric: Metric, value: float) -> Headline:
    title = metric.title
    if metric.absent is not None:
        return Headline(title, f"{value:.3f}", "In neither mask, which counts as this score.")
    if math.isnan(value):
        return Headline(title, UNDEFINED, _make_sentence(EMPTY_REASONS[Status.ABSENT]))
    return Headline(title, f"{value:.3f}", "In neither mask: this is smooth / smooth.")


def _make_sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."
