"""One sentence on why Dice, clDice and surface Dice agree or disagree on a pair."""

import math
from dataclasses import dataclass

from segviz.core.pair import RegionPair, Status
from segviz.formatting.numbers import format_count, format_length, format_percent
from segviz.metrics.boundary import HD, SurfaceDice
from segviz.metrics.overlap import Dice
from segviz.metrics.topology import ClDice

AGREEMENT = 0.05
"""Scores that lie this close are said to agree."""

_POOR = 0.5


@dataclass(frozen=True)
class _Account:
    """A score, with the evidence as it reads when the score is low and when it is high.

    ``opening_title`` is the title as it is written at the start of a sentence.
    """

    title: str
    opening_title: str
    value: float
    lost: str
    kept: str

    def __str__(self) -> str:
        return f"{self.title} ({self.value:.3f})"


def explain_disagreement(
    pair: RegionPair, dice: Dice, cldice: ClDice, surface_dice: SurfaceDice | None
) -> str:
    if pair.status is not Status.OK:
        return _explain_empty(pair, dice.smooth > 0)
    if not pair.counts.fp and not pair.counts.fn:
        return "The two masks are identical, so no metric has anything to count against them."
    if not pair.counts.tp and (surface_dice is None or surface_dice(pair).value < AGREEMENT):
        return f"The masks share no {pair.grid.element}, so overlap and centrelines count nothing."
    accounts = [_account_for_overlap(pair, dice)]
    if not math.isnan(cldice(pair).value):
        accounts.append(_account_for_centreline(pair, cldice))
    if surface_dice and not math.isnan(surface_dice(pair).value):
        accounts.append(_account_for_boundary(pair, surface_dice))
    if len(accounts) == 1:
        return f"Only {accounts[0]} can be given: {accounts[0].lost}."
    low, *between, high = sorted(accounts, key=lambda account: account.value)
    if high.value - low.value <= AGREEMENT:
        subject = "All three" if between else f"{accounts[0].title} and {accounts[1].title}"
        *first, last = (account.lost for account in accounts)
        verb = "agree" if high.value >= _POOR else "are equally poor,"
        return f"{subject} {verb} to within {AGREEMENT}: {'; '.join(first)}; and {last}."
    middle = "".join(f"; for {account}, {account.lost}" for account in between)
    low_rank, high_rank = ("lowest", "highest") if between else ("lower", "higher")
    if any(round(account.value, 3) == round(high.value, 3) for account in between):
        high_rank = "as high"
    return (
        f"{low.opening_title} ({low.value:.3f}) is {low_rank} because {low.lost}{middle}; "
        f"{high} is {high_rank} because {high.kept}."
    )


def _explain_empty(pair: RegionPair, is_smoothed: bool) -> str:
    if pair.status is Status.ABSENT:
        ending = "only smoothing makes the scores 1" if is_smoothed else "there is nothing to score"
        return f"This label is in neither mask, so {ending}, and it stays out of every mean."
    ending = "only smoothing lifts the scores above 0" if is_smoothed else "all three are 0"
    size = format_count(pair.reference.size + pair.prediction.size, pair.grid.element)
    if pair.status is Status.MISSED:
        return f"The prediction has none of this label's {size}, so {ending}."
    return f"The prediction has {size} of a label that the reference lacks, so {ending}."


def _account_for_overlap(pair: RegionPair, metric: Dice) -> _Account:
    counts, size = pair.counts, "area" if pair.grid.ndim == 2 else "volume"
    if counts.fn >= counts.fp:
        lost = (
            f"{format_percent(counts.fn / pair.reference.size)} of the reference's {size} is missed"
        )
        kept = f"{format_percent(counts.tp / pair.reference.size)} of the reference is found"
    else:
        lost = (
            f"{format_percent(counts.fp / pair.prediction.size)} of the predicted {size} is "
            "spurious"
        )
        kept = f"{format_percent(counts.tp / pair.prediction.size)} of the prediction is right"
    kept = f"it counts only {size}, and {kept}"
    return _Account("Dice", "Dice", metric(pair).value, lost, kept)


def _account_for_centreline(pair: RegionPair, metric: ClDice) -> _Account:
    reference, prediction = metric.select_skeletons(pair)
    found, right = (each.covered_size / each.size for each in (reference, prediction))
    if found <= right:
        lost = f"{format_percent(1 - found)} of the reference's centreline is missed"
    else:
        lost = f"{format_percent(1 - right)} of the predicted centreline lies outside the reference"
    covered = (reference.covered_size + prediction.covered_size) / (
        reference.size + prediction.size
    )
    kept = f"it ignores width, and {format_percent(covered)} of both centrelines is covered"
    if not pair.is_elongated:
        caveat = " (a centreline says little about so compact a shape)"
        lost, kept = lost + caveat, kept + caveat
    return _Account("clDice", "clDice", metric(pair).value, lost, kept)


def _account_for_boundary(pair: RegionPair, metric: SurfaceDice) -> _Account:
    within, area = metric.measure_areas(pair)
    share = within / area
    tau = f"{metric.require_tau():.4g} {pair.grid.unit}"
    lost = f"no part of either boundary is more than {tau} off"
    if within < area:
        farthest = format_length(HD()(pair).value, pair.grid)
        lost = (
            f"{format_percent(1 - share)} of the boundary is more than {tau} off (up to {farthest})"
        )
    kept = (
        f"it forgives errors up to {tau}, and {format_percent(share)} of the boundary is that close"
    )
    return _Account("surface Dice", "Surface Dice", metric(pair).value, lost, kept)
