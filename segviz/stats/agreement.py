"""How well observers agree, and where the models stand among them."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from segviz.formatting.numbers import format_score
from segviz.formatting.text import join_with_and
from segviz.metrics.base import Metric
from segviz.stats.coverage import Coverage

WITHIN, UNKNOWN = "within", "unknown"
_RANGE = ["model", "label", "name", "n", "mean", "low", "high", "standing"]
_VERBS = {
    WITHIN: "lies within the observers' range",
    "worse": "has a worse mean than the observers",
    "better": "has a better mean than the observers",
    "below": "lies below the observers' range",
    "above": "lies above the observers' range",
    UNKNOWN: "shares no score with all the observers",
}


def name_pairs(agreement: pd.DataFrame) -> pd.DataFrame:
    """Give each pair of observers a name, in the place of a model's."""
    return agreement.assign(model=agreement["first"] + " and " + agreement["second"])


def summarise_pairs(agreement: pd.DataFrame, column: str) -> pd.DataFrame:
    """Give each pair's mean per label, over the cases that both have."""
    groups = agreement.groupby(["label", "first", "second"], sort=False)
    means = groups.agg(name=("name", "max"), n=(column, "count"), mean=(column, "mean"))
    ordered = means.reset_index().sort_values("label", kind="stable", ignore_index=True)
    return ordered[["label", "name", "first", "second", "n", "mean"]]


def tabulate_range(
    models: pd.DataFrame, observers: pd.DataFrame, column: str, metric: Metric
) -> pd.DataFrame:
    """Set each model's mean beside the lowest and the highest mean of the observers.

    Both tables have a ``model`` column, and only scored cases. A model and the observers are
    averaged over the cases that they all have, whatever the other models lack.
    """
    if metric.is_signed:  # or errors would cancel, and the order within a pair would matter
        models, observers = (x.assign(**{column: x[column].abs()}) for x in (models, observers))
    return pd.DataFrame(_list_ranges(models, observers, column, metric), columns=_RANGE)


def _list_ranges(
    models: pd.DataFrame, observers: pd.DataFrame, column: str, metric: Metric
) -> Iterator[dict[str, Any]]:
    shared = Coverage.of_rows(observers).shared
    for (model, label), rows in models.groupby(["model", "label"], sort=False):
        own = rows[rows["case"].isin(shared)]
        theirs = observers[(observers["label"] == label) & observers["case"].isin(own["case"])]
        means = theirs.groupby("model")[column].mean()
        mean, low, high = own[column].mean(), means.min(), means.max()
        yield {"model": model, "label": label, "name": rows["name"].max()} | {
            "n": own[column].count(),
            "mean": mean,
            "low": low,
            "high": high,
            "standing": _judge(mean, low, high, metric),
        }


def _judge(mean: float, low: float, high: float, metric: Metric) -> str:
    if math.isnan(mean) or math.isnan(low):
        return UNKNOWN
    if low <= mean <= high or np.isclose(mean, [low, high], rtol=1e-12, atol=0).any():
        return WITHIN
    if not metric.has_direction:
        return "above" if mean > high else "below"
    return "better" if (mean > high) == metric.is_higher_better else "worse"


def conclude_range(table: pd.DataFrame, title: str) -> list[str]:
    """Say where each model of :func:`tabulate_range` stands."""
    return [
        f"By {title}, {model} {join_with_and(_describe_standings(rows))}."
        for model, rows in table.groupby("model", sort=False)
    ]


def _describe_standings(rows: pd.DataFrame) -> Sequence[str]:
    if len(rows) == 1 and (row := rows.iloc[0])["standing"] != UNKNOWN:
        mean, low, high = (format_score(row[name]) for name in ("mean", "low", "high"))
        span = low if low == high else f"{low} to {high}"
        return [f"{_VERBS[row['standing']]} ({mean} against {span})"]
    counts = rows["standing"].value_counts()
    if len(rows) == 1:
        return [_VERBS[UNKNOWN]]
    return [f"{_VERBS[x]} on {counts[x]} of {len(rows)} labels" for x in _VERBS if x in counts]


def describe_range(*, has_consensus: bool) -> str:
    whose = "of any two observers against each other, the reference being one"
    if has_consensus:
        whose = "of an observer against the consensus of the others"
    return (
        f"The range runs from the lowest to the highest mean {whose}. All means cover the cases "
        "that the model and every observer have. This compares means, and is no test."
    )
