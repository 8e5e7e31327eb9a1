"""Bounds that a model's means must keep, for use in its own CI."""

import math
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.pair import Status
from segviz.formatting.numbers import format_count
from segviz.metrics.registry import parse_metric
from segviz.stats.averaging import Averager
from segviz.stats.summary import select_foreground

_RELATIONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Requirement:
    spec: str
    relation: str
    bound: float

    @classmethod
    def of(cls, text: str) -> "Requirement":
        parts = re.fullmatch(
            r"\s*([^<>]+?)\s*([<>]=?)\s*(-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*", text
        )
        if parts is None:
            raise InputError(
                f'A requirement is a metric and a bound, in quotes: "dice>=0.85"; not {text!r}.'
            )
        parse_metric(parts[1])
        return cls(parts[1], parts[2], float(parts[3]))


def find_shortfalls(
    table: pd.DataFrame,
    averager: Averager,
    models: Sequence[str],
    unpaired: int,
    gaps: str,
    requirements: Sequence[Requirement],
) -> Iterator[str]:
    """A case that was not scored is a shortfall too, or losing a file would pass."""
    failed = int((table["status"] == Status.FAILED).sum())
    for kind, count in {"failed": failed, "unpaired": unpaired}.items():
        if count:
            yield f"{format_count(count, 'case')} {kind}"
    if gaps:  # as when a manifest has no row for one of the models
        yield gaps.removesuffix(".")
    rows = averager.coverage.select(select_foreground(table, table))
    for each in requirements:
        metric, scores = averager.metrics[each.spec], rows[each.spec]
        if unscored := int(scores[rows["status"] == Status.OK].isna().sum()):
            yield f"{each.spec} is undefined in {format_count(unscored, 'row')}"
        judged = rows
        if metric.is_signed:  # or misses would cancel what is too large
            judged = rows.assign(**{each.spec: metric.to_badness(scores.to_numpy())})
        for model in models:
            mean = averager.compute(judged[judged["model"] == model], each.spec)
            if math.isnan(mean):
                yield f"{model} has no mean {each.spec}"
            elif not _RELATIONS[each.relation](mean, each.bound):
                wanted = (
                    f"{each.relation} {each.bound:g} (average: {averager.average.adapt_to(metric)})"
                )
                yield f"{model}: mean {each.spec} is {mean:.6g}, not {wanted}"
