"""A cohort's mean scores against the threshold of its maps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from segviz.core.case import Case
from segviz.core.grid import Grid
from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.probability import THRESHOLDS, format_threshold
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND
from segviz.metrics.overlap import Overlap
from segviz.metrics.registry import MAP_SPECS, parse_metric
from segviz.runs.records import CaseResult
from segviz.scoring.settings import Row, ScoreSettings
from segviz.scoring.thresholds import (
    Curves,
    find_best_threshold,
    score_counts,
    sweep_pair,
    tabulate_curves,
)

if TYPE_CHECKING:
    import pandas as pd

TUNING_CAVEAT = (
    "A threshold tuned on these cases flatters them. Choose it on validation cases, "
    "and report it on others."
)


def select_map_rows(
    records: Sequence[CaseResult], labels: Sequence[int] | None = None
) -> dict[str, list[Row]]:
    """The foreground rows of each model that gave maps."""
    rows: dict[str, list[Row]] = defaultdict(list)
    for record in records:
        rows[record.model] += [
            row
            for row in record.rows
            if (row["label"] in labels if labels else row["label"] != BACKGROUND)
        ]
    return {model: own for model, own in rows.items() if any("map" in row for row in own)}


def counts_of(row: Row) -> list[Counts]:
    """At every stop. Among maps, a blank or missing one is the same at all."""
    tp, fp, fn = row["counts"]
    if (kept := row.get("map")) is None:
        return [Counts(tp, fp, fn, row["tn"])] * len(THRESHOLDS)
    return [
        Counts(found, false, tp + fn - found, kept["outside"] - false)
        for found, false in zip(kept["tp"], kept["fp"], strict=True)
    ]


def counted_curves(row: Row, metrics: dict[str, Overlap]) -> Curves:
    counts = counts_of(row)
    return {
        column: dict(
            zip(THRESHOLDS.tolist(), (score_counts(metric, each) for each in counts), strict=True)
        )
        for column, metric in metrics.items()
    }


def sweep_case(settings: ScoreSettings, labels: Sequence[int] | None, case: Case) -> list[Curves]:
    wanted = [label for label in case.labels if not labels or label in labels]
    return [sweep_pair(case.pair(label), settings) for label in wanted]


def average_curves(by_model: Iterable[tuple[str, Curves]]) -> "pd.DataFrame":
    import pandas as pd

    tables = [tabulate_curves(each).assign(model=model) for model, each in by_model]
    means = pd.concat(tables).groupby(["model", "threshold"], sort=False).mean()
    return means.reset_index()


def tabulate_best_thresholds(sweep: "pd.DataFrame", settings: ScoreSettings) -> "pd.DataFrame":
    import pandas as pd

    def rows() -> Iterator[dict[str, Any]]:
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

    return pd.DataFrame(rows())


def tabulate_soft_scores(rows: dict[str, list[Row]]) -> "pd.DataFrame":
    """Hard Dice beside the means of the soft scores and the hit rates."""
    import pandas as pd

    def scores(row: Row) -> dict[str, float]:
        tp, fp, fn = row["counts"]
        soft = row["map"]["scores"] if "map" in row else _soft_scores(Counts(tp, fp, fn, row["tn"]))
        return {"dice": 2 * tp / (2 * tp + fp + fn), **soft}

    table = pd.DataFrame(
        [
            {"model": model, **scores(row)}
            for model, own in rows.items()
            for row in own
            if row["status"] != Status.ABSENT
        ],
        columns=["model", "dice", *MAP_SPECS],
    )
    return table.groupby("model", sort=False).mean().reset_index()


def _soft_scores(counts: Counts) -> dict[str, float]:
    """Of a blank or missing map, which must not drop out of a mean. Only its counts matter."""
    sizes = [counts.tp, counts.fp, counts.fn, counts.tn]
    masks = (np.repeat(np.array(side, bool), sizes)[None] for side in ([1, 0, 1, 0], [1, 1, 0, 0]))
    pair = RegionPair(
        Region.of_mask(next(masks)), Region.of_mask(next(masks)), Grid.of_pixels((1, sum(sizes)))
    )
    return {spec: parse_metric(spec)(pair).value for spec in MAP_SPECS}
