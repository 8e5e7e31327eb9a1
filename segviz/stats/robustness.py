"""One comparison, repeated under the choices on which papers differ."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.case import Case
from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.probability import THRESHOLDS
from segviz.formatting.numbers import format_count
from segviz.io.datasets.inputs import CaseKey
from segviz.metrics.base import Metric
from segviz.metrics.boundary import CONVENTIONS, HD95, SurfaceDice
from segviz.metrics.overlap import Dice
from segviz.metrics.tolerance import Tolerances
from segviz.runs.records import CaseResult
from segviz.scoring.settings import ScoreSettings
from segviz.stats.bootstrap import Estimate, compute_interval, draw_resamples
from segviz.stats.comparison import Comparison
from segviz.stats.paired import PairedTest, compare_pairs, pair_scores
from segviz.stats.summary import select_foreground

NEITHER = "neither"
Variant = tuple[Metric, str]
"""A metric in its usual form, and the choice under which it was taken."""
Measured = dict[int, dict[Variant, float]]
_TAU_FACTORS = (1, 0.5, 2, 4)
_THRESHOLDS = (0.25, 0.5, 0.75, 0.9)


def choose_tolerances(settings: ScoreSettings, results: Sequence[CaseResult]) -> Tolerances:
    """Take the tolerances that the run used, or else two steps of its finest grid."""
    own = [metric.tau for metric in settings.metrics.values() if metric.uses_tau]
    if own and None not in own:
        return Tolerances.of(own[0])
    step = min((min(result.spacing) for result in results if not result.error), default=1)
    return settings.tolerances or Tolerances(2 * step)


def measure_boundary_variants(tolerances: Tolerances, case: Case) -> Measured:
    pairs = map(case.pair, case.classes)
    return {pair.label: dict(_measure_variants(pair, tolerances)) for pair in pairs}


def _measure_variants(pair: RegionPair, tolerances: Tolerances) -> Iterator[tuple[Variant, float]]:
    def name_tau(tau: float, factor: float) -> str:
        if tolerances.is_shared:
            return f"tau {tau * factor:.3g} {pair.grid.unit}"
        return f"{factor:g} × each label's tau"

    if (tau := tolerances.find_tau(pair)) is not None:
        for factor in _TAU_FACTORS:
            yield (SurfaceDice(), name_tau(tau, factor)), SurfaceDice(tau * factor)(pair).value
        as_in_monai = SurfaceDice(tau, convention="monai")(pair).value
        yield (SurfaceDice(), f"{name_tau(tau, 1)}, monai"), as_in_monai
    for name in CONVENTIONS:
        yield (HD95(), name), HD95(convention=name)(pair).value


def tabulate_robustness(
    comparison: Comparison,
    counts: pd.DataFrame,
    results: Sequence[CaseResult],
    measured: Mapping[CaseKey, Measured],
) -> pd.DataFrame:
    """Each metric's first row is its usual form."""
    groups = comparison.rows[["model", "case", "group"]].drop_duplicates()
    rows = groups.merge(counts, on=["model", "case"])
    foreground = select_foreground(rows, comparison.rows)
    plain = _score_dice(foreground)
    tested = [
        _test(comparison, (Dice(), "per case"), plain),
        _test_pooled(comparison, foreground),
        _test(comparison, (Dice(), "background included"), _score_dice(rows)),
        _test(
            comparison,
            (Dice(), "smooth 1"),
            _score_dice(foreground, 1).assign(status=str(Status.OK)),
        ),
    ]
    maps = {
        (*result.key, each.label): each.count_at_thresholds()
        for result in results
        for each in result.labels
        if each.map
    }
    places = list(zip(foreground["model"], foreground["case"], foreground["label"], strict=True))
    for threshold in _THRESHOLDS if maps else ():
        stop = THRESHOLDS.tolist().index(threshold)
        recounted = [
            maps[place][stop] if place in maps else own
            for place, own in zip(places, _list_counts(foreground), strict=True)
        ]
        scored = _score_dice(foreground, counts=recounted)
        tested.append(_test(comparison, (Dice(), f"threshold {threshold:g}"), scored))
    cells = [measured.get((model, case), {}).get(label, {}) for model, case, label in places]
    variants = dict.fromkeys(variant for cell in cells for variant in cell)
    for variant in sorted(variants, key=lambda variant: variant[0].is_length):
        scored = plain.assign(score=[cell.get(variant, np.nan) for cell in cells])
        tested.append(_test(comparison, variant, scored))
    return pd.DataFrame([_doubt_gaps(comparison, row) for row in tested])


def _doubt_gaps(comparison: Comparison, row: dict[str, Any]) -> dict[str, Any]:
    """A model may be ahead only because it left out the cases that it would have lost."""
    if row["ahead"] == NEITHER or not (count := comparison.count_lacking(row["ahead"])):
        return row
    gaps = f"{row['ahead']} lacks {format_count(count, 'case')}"
    return row | {"clear": False, "note": "; ".join(filter(None, [gaps, row["note"]]))}


def _list_counts(rows: pd.DataFrame) -> list[Counts]:
    return [Counts(tp, fp, fn, 0) for tp, fp, fn in rows[["tp", "fp", "fn"]].to_numpy().tolist()]


def _score_dice(
    rows: pd.DataFrame, smooth: float = 0, counts: list[Counts] | None = None
) -> pd.DataFrame:
    counts = counts or _list_counts(rows)
    scores = list(map(Dice(smooth=smooth).score_counts, counts))
    return rows.assign(score=scores, status=[str(each.status) for each in counts])


def _test(comparison: Comparison, variant: Variant, scored: pd.DataFrame) -> dict[str, Any]:
    (first, second, *_), metric = comparison.models, variant[0]
    # Where the run scores a label in neither mask, the usual form must equal the run's own test.
    own = next((x for x in comparison.metrics.values() if x.name == metric.name), metric)
    if own.absent is not None:
        scored = scored.copy()
        is_absent = scored["status"] == Status.ABSENT
        scored.loc[is_absent, ["score", "status"]] = own.absent, str(Status.OK)
    test = compare_pairs(
        pair_scores(scored, (first, second), "score", metric), metric, comparison.seed
    )
    note = f"Infinite scores: {first} {test.misses[0]}, {second} {test.misses[1]}"
    return _make_row(comparison, variant[1], test) | {"note": note if any(test.misses) else ""}


def _make_row(comparison: Comparison, choice: str, test: PairedTest) -> dict[str, Any]:
    return {
        "metric": test.metric.title,
        "choice": choice,
        "ahead": comparison.name_leader(test) or NEITHER,
        "clear": test.is_clear,
        "difference": test.difference.value,
        "low": test.difference.low,
        "high": test.difference.high,
        "p": test.p,
        "statistic": test.statistic,
        "note": "",
    }


def _test_pooled(comparison: Comparison, rows: pd.DataFrame) -> dict[str, Any]:
    """Take one Dice of all voxels of the shared cases. It has an interval, but no paired test."""
    shared = rows[rows.groupby("case")["model"].transform("nunique") == 2]
    count = shared["group"].nunique()
    weights = np.ones((1, count))  # the first row is the cohort as it is
    if count > 1:
        weights = np.vstack([weights, draw_resamples(count, comparison.seed)])
    scores = []
    for model in comparison.models[:2]:
        sums = shared[shared["model"] == model].groupby("group")[["tp", "fp", "fn"]].sum()
        tp, fp, fn = (weights @ sums.to_numpy(float)).T
        scores.append(np.where(tp + fp + fn, 2 * tp / np.maximum(2 * tp + fp + fn, 1), 1))
    differences = scores[1] - scores[0]
    low, high = compute_interval(differences[1:], count)
    test = PairedTest(Dice(), count, Estimate(float(differences[0]), low, high), np.nan)
    row = _make_row(comparison, "all voxels pooled", test)
    return row | {"clear": low > 0 or high < 0, "statistic": "pooled"}


def _count_clear_leads(table: pd.DataFrame) -> str:
    counts = table.loc[table["clear"], "ahead"].value_counts()
    if counts.empty:
        return f"No lead is clear under any of the {len(table)} choices."
    (leader, count), *others = counts.items()
    reverse = "".join(f", and that of {model} under {count}" for model, count in others)
    return f"The lead of {leader} is clear under {count} of the {len(table)} choices{reverse}."


def conclude(table: pd.DataFrame) -> str:
    """Say in a sentence where the model that is ahead changes."""

    def describe_lead(ahead: object) -> str:
        return "they are level" if ahead == NEITHER else f"{ahead} is ahead"

    def list_choices(rows: pd.DataFrame) -> str:
        by_metric = rows.groupby("metric", sort=False)["choice"]
        return " and ".join(f"{metric} ({'; '.join(choices)})" for metric, choices in by_metric)

    usual, evidence = table["ahead"].iloc[0], _count_clear_leads(table)
    if (table["ahead"] == usual).all():
        subject = "Neither model" if usual == NEITHER else usual
        return f"{subject} is ahead under all of these choices. {evidence}"
    others = table[table["ahead"] != usual].groupby("ahead", sort=False)
    changes = [f"{describe_lead(ahead)} by {list_choices(rows)}" for ahead, rows in others]
    start = "They are level" if usual == NEITHER else describe_lead(usual)
    return f"{start} by Dice per case, but {', and '.join(changes)}. {evidence}"
