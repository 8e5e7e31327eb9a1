"""The text above each picture: a score, and its fraction with the real counts."""

import math
from dataclasses import dataclass, replace

from segviz.analysis.words import amount
from segviz.core.pair import RegionPair, Status
from segviz.metrics.base import Agreement, Score
from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.overlap import Dice, IoU, Tversky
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


def overlap_headline(pair: RegionPair, metric: Dice, tversky: Tversky) -> Headline:
    if plain := _without_fraction(metric, metric(pair), pair):
        return plain
    counts, sizes = pair.counts, f"{pair.reference.size:,} + {pair.prediction.size:,}"
    dice = _fraction(f"2 × {counts.tp:,}", sizes, metric.smooth)
    iou = _fraction(f"{counts.tp:,}", f"{counts.tp + counts.fp + counts.fn:,}", metric.smooth)
    detail = f"IoU {IoU(smooth=metric.smooth)(pair).value:.3f} = {iou}"
    if tversky.alpha != Tversky().alpha:
        detail += f" · Tversky {tversky(pair).value:.3f} at alpha {tversky.alpha:g}"
    return Headline(
        metric.title, f"{metric(pair).value:.3f}", f"{dice} {pair.grid.element}s", detail
    )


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
        return Headline(
            metric.title, f"{score.value:.3f}", "In neither mask: this is smooth / smooth."
        )
    if pair.status is not Status.OK and isinstance(metric, SurfaceDice) and pair.grid.is_sheared:
        return Headline(metric.title, f"{score.value:.3f}", "One mask is empty.")
    return None


def _fraction(numerator: str, denominator: str, smooth: float) -> str:
    parts = (f"{part} + {smooth:g}" if smooth else part for part in (numerator, denominator))
    return " / ".join(f"({part})" if "+" in part else part for part in parts)


def _sentence(text: str) -> str:
    return text if text.startswith(("iterations", "scikit")) else text[0].upper() + text[1:]
