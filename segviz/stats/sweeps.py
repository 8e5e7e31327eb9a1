"""A cohort's mean scores against the threshold of its maps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.case import Case
from segviz.core.grid import Grid
from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.probability import THRESHOLDS, format_threshold
from segviz.core.region import Region
from segviz.metrics.base import Metric
from segviz.metrics.overlap import Dice
from segviz.metrics.registry import MAP_SPECS, parse_metric
from segviz.runs.records import CaseResult, LabelResult
from segviz.scoring.settings import ScoreSettings
from segviz.scoring.thresholds import (
    Curves,
    find_best_threshold,
    score_counts,
    sweep_pair,
)
from segviz.stats.coverage import select_shared

TUNING_CAVEAT = (
    "A threshold tuned on these cases flatters them. Choose it on validation cases, "
    "and report it on others."
)


def select_map_rows(
    results: Sequence[CaseResult], labels: Sequence[int] | None = None
) -> dict[str, list[LabelResult]]:
    """Select the rows of each model that gave maps. By default, those of the foreground.

    As in the summary, only the cases that all models share are taken.
    """
    rows: dict[str, list[LabelResult]] = defaultdict(list)
    for result in select_shared(results):
        for row in result.labels:
            if row.label in labels if labels else not row.is_background:
                rows[result.model].append(row)
    return {model: own for model, own in rows.items() if any(row.map for row in own)}


def sweep_counts(row: LabelResult, metrics: Mapping[str, Metric]) -> Curves:
    stops = list(zip(THRESHOLDS.tolist(), row.count_at_thresholds(), strict=True))
    return {
        column: {stop: score_counts(metric, counts) for stop, counts in stops}
        for column, metric in metrics.items()
    }


def sweep_case(settings: ScoreSettings, labels: Sequence[int] | None, case: Case) -> list[Curves]:
    wanted = [label for label in case.labels if not labels or label in labels]
    return [sweep_pair(case.pair(label), settings) for label in wanted]


def average_curves(by_model: Iterable[tuple[str, Curves]]) -> pd.DataFrame:
    tables = [tabulate_curves(each).assign(model=model) for model, each in by_model]
    means = pd.concat(tables).groupby(["model", "threshold"], sort=False).mean()
    return means.reset_index()


def tabulate_best_thresholds(sweep: pd.DataFrame, settings: ScoreSettings) -> pd.DataFrame:
    def list_rows() -> Iterator[dict[str, Any]]:
        for model, own in sweep.groupby("model", sort=False):
            for column, metric in settings.metrics.items():
                curve = dict(zip(own["threshold"], own[column], strict=True))
                if best := find_best_threshold(curve, metric):
                    yield {
                        "model": model,
                        "metric": column,
                        "at 0.5": curve[0.5],
                        "best": best[1],
                        "threshold": best[0],
                        "as typed": format_threshold(best[0]),
                    }

    return pd.DataFrame(list_rows())


def tabulate_soft_scores(rows: Mapping[str, list[LabelResult]]) -> pd.DataFrame:
    """Set hard Dice beside the means of the soft scores and the hit rates.

    ``n`` counts the rows. A score that is undefined in some of them has its own ``n`` beside it.
    """
    table = pd.DataFrame(
        [
            {"model": model, "dice": Dice().score_counts(row.counts)}
            | dict(row.map.scores if row.map else _score_mask_softly(row.counts))
            for model, own in rows.items()
            for row in own
            if row.status is not Status.ABSENT
        ],
        columns=["model", "dice", *MAP_SPECS],
    )
    by_model = table.groupby("model", sort=False)
    columns = {"n": by_model.size()}
    for name in ("dice", *MAP_SPECS):
        columns[name] = by_model[name].mean()
        if table[name].isna().any():
            columns[f"{name} n"] = by_model[name].count()
    return pd.DataFrame(columns).reset_index()


def _score_mask_softly(counts: Counts) -> dict[str, float]:
    """A blank or missing map must not drop out of a mean. Any mask with its counts will do."""
    sizes = [counts.tp, counts.fp, counts.fn, counts.tn]
    reference = Region.of_mask(np.repeat([True, False, True, False], sizes)[None])
    prediction = Region.of_mask(np.repeat([True, True, False, False], sizes)[None])
    pair = RegionPair(reference, prediction, Grid.of_pixels((1, sum(sizes))))
    return {spec: parse_metric(spec)(pair).value for spec in MAP_SPECS}


def tabulate_curves(found: Curves) -> pd.DataFrame:
    return pd.DataFrame(found).sort_index().rename_axis("threshold").reset_index()
