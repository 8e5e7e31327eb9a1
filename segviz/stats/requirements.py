"""Limits that a model's means must keep, for use in its own CI."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from segviz.core.pair import Status
from segviz.formatting.numbers import format_count
from segviz.scoring.limits import Limit, format_beside, format_bound, is_within
from segviz.stats.averaging import Averager
from segviz.stats.organ_limits import Outcome
from segviz.stats.summary import select_foreground


def judge_means(
    table: pd.DataFrame,
    averager: Averager,
    model: str,
    units: tuple[str, str],
    limits: Sequence[Limit],
) -> Iterator[dict[str, Any]]:
    """Each limit's spec must be a column of the table. ``units`` are of length and of size."""
    rows = averager.coverage.select(select_foreground(table, table))
    rows = averager.absent_rows.restore(rows[rows["model"] == model])
    for limit in limits:
        metric, scores = averager.metrics[limit.spec], rows[limit.spec]
        judged, unit = rows, metric.choose_unit(*units)
        if metric.is_signed:  # or misses would cancel what is too large
            judged = rows.assign(**{limit.spec: metric.to_badness(scores.to_numpy())})
        mean, bound = averager.compute(judged, limit.spec), limit.convert_bound(unit)
        average, reason = averager.average.adapt_to(metric), ""
        if unscored := int(scores[rows["status"] == Status.OK].isna().sum()):
            reason = f"{limit.spec} is undefined in {format_count(unscored, 'row')}"
        elif math.isnan(mean):
            reason = f"there is no mean {limit.spec}"
        elif not is_within(mean, limit.relation, bound):
            wanted = f"{limit.relation} {format_bound(bound)} (average: {average})"
            reason = f"mean {limit.spec} is {format_beside(mean, bound, 6)}, not {wanted}"
        yield {
            "model": model,
            "metric": limit.spec,
            "average": str(average),
            "relation": limit.relation,
            "limit": bound,
            "value": mean,
            "unit": unit,
            "outcome": Outcome.FAIL if reason else Outcome.PASS,
            "reason": reason,
        }
