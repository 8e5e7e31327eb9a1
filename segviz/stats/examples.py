"""Which cases a figure shows. The rule treats all models alike, and includes the worst."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segviz.core.pair import Status
from segviz.metrics.base import Metric
from segviz.stats.paired import pivot_models
from segviz.stats.summary import IN_ONE_MASK, select_foreground

_RANKS = "best", "upper quartile", "median", "lower quartile", "worst"


@dataclass(frozen=True)
class Example:
    """One label of one case, with the name of its ``rank`` among a ``total`` of such."""

    case: str
    label: int
    rank: str
    total: int


def choose_examples(rows: pd.DataFrame, column: str, metric: Metric) -> list[Example]:
    """Rank by the number of models that fail outright, and then by the mean of the others.

    A quartile that falls between two ranks takes the worse one.
    """
    rows = select_foreground(rows, rows)
    # A label in no mask may have a score, but it has no picture.
    is_present = rows["status"].isin([Status.OK, *IN_ONE_MASK])
    rows = rows[is_present.groupby([rows["case"], rows["label"]]).transform("any").astype(bool)]
    if rows.empty:
        return []
    scores = pivot_models(rows, column, metric).droplevel("group")
    badness = -scores if metric.is_higher_better else scores
    is_infinite = metric.to_badness(rows[column].to_numpy()) == np.inf
    has_failed = rows["status"].isin(IN_ONE_MASK) | is_infinite
    failures = has_failed.groupby([rows["case"], rows["label"]]).sum().reindex(scores.index)
    means = badness.mask(np.isinf(badness)).mean(axis=1).round(10)
    keys = pd.DataFrame({"failures": failures, "mean": means})[means.notna() | (failures > 0)]
    ranked = keys.sort_values(["failures", "mean", "case", "label"]).index.tolist()
    total = len(ranked)
    if total >= len(_RANKS):
        places = np.ceil(np.linspace(0, total - 1, len(_RANKS))).astype(int).tolist()
        names = dict(zip(places, _RANKS, strict=True))
    else:
        names = {place: f"rank {place + 1}" if total > 1 else "" for place in range(total)}
    return [Example(ranked[i][0], int(ranked[i][1]), name, total) for i, name in names.items()]
