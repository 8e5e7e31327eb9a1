"""One comparison, repeated under the choices on which papers differ."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from segviz.core.case import Case
from segviz.core.pair import Counts, Status
from segviz.core.probability import THRESHOLDS
from segviz.core.segmentation import BACKGROUND
from segviz.metrics.base import Metric
from segviz.metrics.boundary import CONVENTIONS, HD95, SurfaceDice
from segviz.metrics.overlap import Dice
from segviz.runs.records import CaseResult
from segviz.scoring.settings import ScoreSettings
from segviz.stats.bootstrap import compute_interval, draw_resamples
from segviz.stats.comparison import Comparison, is_clear
from segviz.stats.paired import compare_pairs, pair_scores
from segviz.stats.sweeps import counts_of

if TYPE_CHECKING:
    import pandas as pd

Variant = tuple[str, str]  # the metric's title, and the choice
Measured = dict[int, dict[Variant, float]]
_FACTORS = (1, 0.5, 2, 4)
_THRESHOLDS = (0.25, 0.5, 0.75, 0.9)


def measure_boundary_variants(settings: ScoreSettings, step: float, case: Case) -> Measured:
    """Without a tau of their own, labels take multiples of ``step``."""
    found: Measured = {}
    for pair in map(case.pair, filter(None, case.labels)):
        metrics: dict[Variant, Metric] = {}
        own = settings.tau(pair) if settings.tolerances else 2 * step
        if own is not None:
            for factor in _FACTORS:
                is_one_number = not settings.tolerances or settings.tolerances.is_shared
                name = (
                    f"tau {own * factor:.3g} {pair.grid.unit}"
                    if is_one_number
                    else f"{factor:g} × each label's tau"
                )
                metrics[SurfaceDice.title, name] = SurfaceDice(own * factor)
            first = next(iter(metrics))[1]
            metrics[SurfaceDice.title, f"{first}, monai"] = SurfaceDice(own, convention="monai")
        metrics |= {(HD95.title, name): HD95(convention=name) for name in CONVENTIONS}
        found[pair.label] = {variant: metric(pair).value for variant, metric in metrics.items()}
    return found


def count_threshold_variants(
    records: Sequence[CaseResult],
) -> dict[float, dict[tuple[str, str, int], Counts]]:
    """The counts of every map at a few other thresholds."""
    mapped = {
        (*record.key, row["label"]): counts_of(row)
        for record in records
        for row in record.rows
        if "map" in row
    }
    stops = {each: THRESHOLDS.tolist().index(each) for each in _THRESHOLDS if mapped}
    return {
        each: {key: counts[stop] for key, counts in mapped.items()} for each, stop in stops.items()
    }


def tabulate_robustness(
    comparison: Comparison,
    counts: "pd.DataFrame",
    measured: Mapping[tuple[str, str], Measured],
    at_thresholds: Mapping[float, Mapping[tuple[str, str, int], Counts]],
) -> "pd.DataFrame":
    """Each metric's first row is its usual form."""
    import pandas as pd

    models = comparison.models[0], comparison.models[1]
    units = comparison.rows[["model", "case", "unit"]].drop_duplicates()
    rows = units.merge(counts, on=["model", "case"])
    counted = [Counts(tp, fp, fn, 0) for tp, fp, fn in rows[["tp", "fp", "fn"]].to_numpy().tolist()]
    rows["status"] = [str(each.status) for each in counted]
    is_foreground = rows["label"] != BACKGROUND

    def row(variant: Variant, metric: Metric, scored: "pd.DataFrame") -> dict[str, Any]:
        found = compare_pairs(pair_scores(scored, models, "score", metric), metric, comparison.seed)
        leader = comparison.leader(found, metric)
        shown = {name: found[name] for name in ("difference", "low", "high", "p", "statistic")}
        return {
            "metric": variant[0],
            "choice": variant[1],
            "ahead": leader,
            "clear": is_clear(found, metric),
            **shown,
            "note": "Infinite scores: {} {}, {} {}".format(
                *chain(*zip(models, found["misses"], strict=True))
            )
            * any(found["misses"]),
        }

    def variants() -> Iterator[dict[str, Any]]:
        plain, smoothed = (
            rows.assign(score=list(map(Dice(smooth=smooth).score_counts, counted)))
            for smooth in (0, 1)
        )
        yield row((Dice.title, "per case"), Dice(), plain[is_foreground])
        yield _pooled(comparison, rows[is_foreground])
        yield row((Dice.title, "background included"), Dice(), plain)
        yield row(
            (Dice.title, "smooth 1"), Dice(), smoothed[is_foreground].assign(status=str(Status.OK))
        )
        for threshold, cut in at_thresholds.items():
            keys = zip(rows["model"], rows["case"], rows["label"], counted, strict=True)
            recounted = [cut.get((model, case, label), own) for model, case, label, own in keys]
            again = rows.assign(
                score=list(map(Dice().score_counts, recounted)),
                status=[str(each.status) for each in recounted],
            )
            yield row((Dice.title, f"threshold {threshold:g}"), Dice(), again[is_foreground])
        own = rows[is_foreground]
        cells = [
            measured.get((model, case), {}).get(label, {})
            for model, case, label in zip(own["model"], own["case"], own["label"], strict=True)
        ]
        for variant in sorted(
            dict.fromkeys(each for cell in cells for each in cell),
            key=lambda each: each[0] == HD95.title,
        ):
            metric = HD95() if variant[0] == HD95.title else SurfaceDice()
            yield row(
                variant, metric, own.assign(score=[cell.get(variant, np.nan) for cell in cells])
            )

    return pd.DataFrame(variants())


def _pooled(comparison: Comparison, rows: "pd.DataFrame") -> dict[str, Any]:
    """All voxels of the shared cases in one Dice. It has an interval, but no paired test."""

    shared = rows[rows.groupby("case")["model"].transform("nunique") == 2]
    count = shared["unit"].nunique()
    weights = (
        np.vstack([np.ones(count), *[draw_resamples(count, comparison.seed)] * (count > 1)])
        if count
        else np.ones((1, 0))
    )
    scores = []
    for model in comparison.models[:2]:
        tp, fp, fn = (
            weights
            @ shared[shared["model"] == model]
            .groupby("unit")[["tp", "fp", "fn"]]
            .sum()
            .to_numpy(float)
        ).T
        scores.append(np.where(tp + fp + fn, 2 * tp / np.maximum(2 * tp + fp + fn, 1), 1))
    differences = scores[1] - scores[0]
    low, high = compute_interval(differences[1:], count)
    found = {"difference": float(differences[0]), "low": low, "high": high}
    ahead = comparison.leader(found, Dice())
    return {
        "metric": Dice.title,
        "choice": "all voxels pooled",
        "ahead": ahead,
        "clear": low > 0 or high < 0,
        **found,
        "p": np.nan,
        "statistic": "pooled",
        "note": "",
    }


def conclude(table: "pd.DataFrame") -> str:
    """Where the model that is ahead changes, in a sentence."""
    usual, clear = table["ahead"].iloc[0], int(table["clear"].sum())
    evidence = f"The difference is clear under {clear} of the {len(table)}."
    if (table["ahead"] == usual).all():
        subject = "Neither model" if usual == "neither" else usual
        return f"{subject} is ahead under all of these choices. {evidence}"
    changes = [
        f"{'they are level' if ahead == 'neither' else f'{ahead} is ahead'} by "
        + " and ".join(
            f"{metric} ({'; '.join(own['choice'])})"
            for metric, own in rows.groupby("metric", sort=False)
        )
        for ahead, rows in table[table["ahead"] != usual].groupby("ahead", sort=False)
    ]
    start = "They are level" if usual == "neither" else f"{usual} is ahead"
    return f"{start} by Dice per case, but {', and '.join(changes)}. {evidence}"
