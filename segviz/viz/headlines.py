"""The text above each picture: a score, and its fraction with the real counts."""

import math
from dataclasses import dataclass, replace

from segviz.core.grid import Grid
from segviz.core.pair import Counts, RegionPair, Status
from segviz.formatting.numbers import format_amount, format_percent
from segviz.metrics.base import EMPTY_REASONS, Agreement, Score
from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.localisation import PeakHit
from segviz.metrics.overlap import Dice, IoU, Tversky
from segviz.metrics.soft import AUC, AveragePrecision, SoftDice, SoftIoU
from segviz.metrics.tolerance import note_coarseness
from segviz.metrics.topology import ClDice

UNDEFINED = "–"


@dataclass(frozen=True)
class Headline:
    title: str
    value: str
    fraction: str
    detail: str = ""
    warning: str = ""


def describe_overlap(counts: Counts, grid: Grid, metric: Dice, tversky: Tversky) -> Headline:
    value = metric.score_counts(counts)
    if counts.status is Status.ABSENT:
        return _describe_absent(metric.title, value)
    sizes = f"{counts.tp + counts.fn:,} + {counts.tp + counts.fp:,}"
    dice = _format_fraction(f"2 × {counts.tp:,}", sizes, metric.smooth)
    iou = _format_fraction(
        f"{counts.tp:,}", f"{counts.tp + counts.fp + counts.fn:,}", metric.smooth
    )
    detail = f"IoU {IoU(smooth=metric.smooth).score_counts(counts):.3f} = {iou}"
    if tversky.alpha != Tversky().alpha:
        detail += f" · Tversky {tversky.score_counts(counts):.3f} at alpha {tversky.alpha:g}"
    return Headline(metric.title, f"{value:.3f}", f"{dice} {grid.element}s", detail)


def describe_soft_scores(pair: RegionPair, smooth: float) -> Headline:
    metric = SoftDice(smooth=smooth)
    if plain := _describe_without_fraction(metric, metric(pair), pair):
        return plain
    inside, outside = pair.soft_sums
    sizes = f"{pair.reference.size:,} + {format_amount(inside + outside)}"
    others = (
        (each, each(pair).value) for each in (SoftIoU(smooth=smooth), AUC(), AveragePrecision())
    )
    return Headline(
        metric.title,
        f"{metric(pair).value:.3f}",
        f"{_format_fraction(f'2 × {format_amount(inside)}', sizes, smooth)} summed probability",
        " · ".join(f"{each.title} {value:.3f}" for each, value in others if not math.isnan(value)),
    )


def describe_hit(pair: RegionPair, counts: Counts) -> Headline:
    """``counts`` are those at some threshold, on which the peak does not depend."""
    area = (counts.tp + counts.fp) / (pair.grid.size - pair.ignored.size)
    marked = f"Predicted area {format_percent(area)} of the picture"
    if not pair.reference.size:
        return Headline("Hit", UNDEFINED, "The reference is empty: nothing to hit.", marked)
    share = PeakHit()(pair).value
    peak = {0: "The peak lies outside", 1: "The peak lies inside"}.get(
        share,
        f"{format_percent(share)} of the tied peaks lie inside",  # type: ignore[call-overload]
    )
    return Headline("Hit", "yes" if counts.tp else "no", f"{peak} the reference", marked)


def describe_waiting(metric: Agreement) -> Headline:
    return Headline(metric.title, "…", "Measuring")


def _describe_absent(title: str, value: float) -> Headline:
    if math.isnan(value):
        return Headline(title, UNDEFINED, f"{_capitalise(EMPTY_REASONS[Status.ABSENT])}.")
    return Headline(title, f"{value:.3f}", "In neither mask: this is smooth / smooth.")


def describe_skeletons(pair: RegionPair, metric: ClDice) -> Headline:
    if plain := _describe_without_fraction(metric, metric(pair), pair):
        return plain
    lines = []
    sides = zip(
        ("Reference", "Predicted"),
        metric.select_skeletons(pair),
        metric.measure_shares(pair),
        strict=True,
    )
    for whose, skeleton, share in sides:
        covered = _format_fraction(
            f"{skeleton.covered_size:,}", f"{skeleton.size:,}", metric.smooth
        )
        counted = f" covered: {covered} = {share:.3f}" if skeleton.size else ": the mask is empty"
        lines.append(f"{whose} skeleton{counted}")
    return Headline(metric.title, f"{metric(pair).value:.3f}", *lines)


def describe_surfaces(pair: RegionPair, metric: SurfaceDice) -> Headline:
    score = replace(metric, tau=metric.tau or 0)(pair)
    if plain := _describe_without_fraction(metric, score, pair):
        return plain
    if metric.tau is None:
        return Headline(
            metric.title,
            UNDEFINED,
            "How far off may a boundary be and still count?",
            f"Type a tau in {pair.grid.unit}, or pick one on the curve.",
        )
    tau, surfaces = metric.require_tau(), pair.surfaces
    within = " + ".join(format_amount(surface.area_within(tau)) for surface in surfaces)
    area = " + ".join(format_amount(surface.area) for surface in surfaces)
    recall, precision = (
        f"{each.area_within(tau) / each.area:.3f}" if each.area else UNDEFINED for each in surfaces
    )
    return Headline(
        metric.title,
        f"{metric(pair).value:.3f}",
        f"{_format_fraction(within, area, metric.smooth)} {pair.grid.surface_unit}",
        f"Boundary precision {precision}, recall {recall}",
        note.word() if (note := note_coarseness(tau, pair.grid)) else "",
    )


def _describe_without_fraction(
    metric: Agreement, score: Score, pair: RegionPair
) -> Headline | None:
    if math.isnan(score.value):
        return Headline(metric.title, UNDEFINED, f"{_capitalise(score.reason)}.")
    if pair.status is Status.ABSENT:
        return _describe_absent(metric.title, score.value)
    if pair.status is not Status.OK and isinstance(metric, SurfaceDice) and pair.grid.is_sheared:
        return Headline(metric.title, f"{score.value:.3f}", "One mask is empty.")
    return None


def _format_fraction(numerator: str, denominator: str, smooth: float) -> str:
    parts = (f"{part} + {smooth:g}" if smooth else part for part in (numerator, denominator))
    return " / ".join(f"({part})" if "+" in part else part for part in parts)


def _capitalise(text: str) -> str:
    return text[0].upper() + text[1:]
