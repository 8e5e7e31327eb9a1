"""The text above each picture: a score, and its fraction with the real counts."""

import math
from dataclasses import dataclass, replace

from segviz.core.grid import Grid
from segviz.core.pair import Counts, RegionPair, Status
from segviz.formatting.numbers import amount, percent
from segviz.metrics.base import EMPTY_REASONS, Agreement, Score
from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.localisation import PeakHit
from segviz.metrics.overlap import Dice, IoU, Tversky
from segviz.metrics.soft import AUC, AveragePrecision, SoftDice, SoftIoU
from segviz.metrics.tolerance import coarseness_note
from segviz.metrics.topology import ClDice

UNDEFINED = "–"


@dataclass(frozen=True)
class Headline:
    title: str
    value: str
    fraction: str
    detail: str = ""
    warning: str = ""


def overlap_headline(counts: Counts, grid: Grid, metric: Dice, tversky: Tversky) -> Headline:
    value = metric.of_counts(counts)
    if counts.status is Status.ABSENT:
        return _of_absent(metric.title, value)
    sizes = f"{counts.tp + counts.fn:,} + {counts.tp + counts.fp:,}"
    dice = _fraction(f"2 × {counts.tp:,}", sizes, metric.smooth)
    iou = _fraction(f"{counts.tp:,}", f"{counts.tp + counts.fp + counts.fn:,}", metric.smooth)
    detail = f"IoU {IoU(smooth=metric.smooth).of_counts(counts):.3f} = {iou}"
    if tversky.alpha != Tversky().alpha:
        detail += f" · Tversky {tversky.of_counts(counts):.3f} at alpha {tversky.alpha:g}"
    return Headline(metric.title, f"{value:.3f}", f"{dice} {grid.element}s", detail)


def soft_headline(pair: RegionPair, smooth: float) -> Headline:
    metric = SoftDice(smooth=smooth)
    if plain := _without_fraction(metric, metric(pair), pair):
        return plain
    inside, outside = pair.soft_sums
    sizes = f"{pair.reference.size:,} + {amount(inside + outside)}"
    others = (
        (each, each(pair).value) for each in (SoftIoU(smooth=smooth), AUC(), AveragePrecision())
    )
    return Headline(
        metric.title,
        f"{metric(pair).value:.3f}",
        f"{_fraction(f'2 × {amount(inside)}', sizes, smooth)} summed probability",
        " · ".join(f"{each.title} {value:.3f}" for each, value in others if not math.isnan(value)),
    )


def hit_headline(pair: RegionPair, counts: Counts) -> Headline:
    """``counts`` are those at some threshold, on which the peak does not depend."""
    area = (counts.tp + counts.fp) / (pair.grid.size - pair.ignored.size)
    marked = f"Predicted area {percent(area)} of the picture"
    if not pair.reference.size:
        return Headline("Hit", UNDEFINED, "The reference is empty: nothing to hit.", marked)
    share = PeakHit()(pair).value
    peak = {0: "The peak lies outside", 1: "The peak lies inside"}.get(
        share,
        f"{percent(share)} of the tied peaks lie inside",  # type: ignore[call-overload]
    )
    return Headline("Hit", "yes" if counts.tp else "no", f"{peak} the reference", marked)


def waiting(metric: Agreement) -> Headline:
    return Headline(metric.title, "…", "Measuring")


def _of_absent(title: str, value: float) -> Headline:
    if math.isnan(value):
        return Headline(title, UNDEFINED, f"{_sentence(EMPTY_REASONS[Status.ABSENT])}.")
    return Headline(title, f"{value:.3f}", "In neither mask: this is smooth / smooth.")


def skeleton_headline(pair: RegionPair, metric: ClDice) -> Headline:
    if plain := _without_fraction(metric, metric(pair), pair):
        return plain
    lines = []
    sides = zip(
        ("Reference", "Predicted"), metric.skeletons(pair), metric.shares(pair), strict=True
    )
    for whose, skeleton, share in sides:
        covered = _fraction(f"{skeleton.covered_size:,}", f"{skeleton.size:,}", metric.smooth)
        counted = f" covered: {covered} = {share:.3f}" if skeleton.size else ": the mask is empty"
        lines.append(f"{whose} skeleton{counted}")
    return Headline(metric.title, f"{metric(pair).value:.3f}", *lines)


def surface_headline(pair: RegionPair, metric: SurfaceDice) -> Headline:
    score = replace(metric, tau=metric.tau or 0)(pair)
    if plain := _without_fraction(metric, score, pair):
        return plain
    if metric.tau is None:
        return Headline(
            metric.title,
            UNDEFINED,
            "How far off may a boundary be and still count?",
            f"Type a tau in {pair.grid.unit}, or pick one on the curve.",
        )
    tau, surfaces = metric.required_tau(), pair.surfaces
    within = " + ".join(amount(surface.area_within(tau)) for surface in surfaces)
    area = " + ".join(amount(surface.area) for surface in surfaces)
    recall, precision = (
        f"{each.area_within(tau) / each.area:.3f}" if each.area else UNDEFINED for each in surfaces
    )
    return Headline(
        metric.title,
        f"{metric(pair).value:.3f}",
        f"{_fraction(within, area, metric.smooth)} {pair.grid.surface_unit}",
        f"Boundary precision {precision}, recall {recall}",
        coarseness_note(tau, pair.grid),
    )


def _without_fraction(metric: Agreement, score: Score, pair: RegionPair) -> Headline | None:
    if math.isnan(score.value):
        return Headline(metric.title, UNDEFINED, f"{_sentence(score.reason)}.")
    if pair.status is Status.ABSENT:
        return _of_absent(metric.title, score.value)
    if pair.status is not Status.OK and isinstance(metric, SurfaceDice) and pair.grid.is_sheared:
        return Headline(metric.title, f"{score.value:.3f}", "One mask is empty.")
    return None


def _fraction(numerator: str, denominator: str, smooth: float) -> str:
    parts = (f"{part} + {smooth:g}" if smooth else part for part in (numerator, denominator))
    return " / ".join(f"({part})" if "+" in part else part for part in parts)


def _sentence(text: str) -> str:
    return text if text.startswith(("iterations", "scikit")) else text[0].upper() + text[1:]
