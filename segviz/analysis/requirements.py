"""Bounds that a model's means must keep, for use in its own CI."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from segviz.analysis.results import Results
from segviz.analysis.summary import FOREGROUND
from segviz.analysis.words import counted
from segviz.core.errors import InputError
from segviz.core.pair import Status
from segviz.metrics.catalogue import parse_metric

_RELATIONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Requirement:
    spec: str
    relation: str
    bound: float

    @classmethod
    def of(cls, text: str) -> "Requirement":
        parts = re.fullmatch(r"\s*([^<>]+?)\s*([<>]=?)\s*(-?(?:\d+\.?\d*|\.\d+))\s*", text)
        if parts is None:
            raise InputError(
                f'A requirement is a metric and a bound, in quotes: "dice>=0.85"; not {text!r}.'
            )
        parse_metric(parts[1])
        return cls(parts[1], parts[2], float(parts[3]))


def shortfalls(results: Results, requirements: Sequence[Requirement]) -> Iterator[str]:
    """A case that was not scored is one too, or losing a file would pass."""
    table = results.table
    for kind, count in (
        ("failed", (table["status"] == Status.FAILED).sum()),
        ("unpaired", len(results.unpaired)),
    ):
        if count:
            yield f"{counted(int(count), 'case')} {kind}"
    means = [row for row in results.summary().to_dict("records") if row["labels"] == FOREGROUND]
    for each in requirements:
        if unscored := int(table.loc[table["status"] == Status.OK, each.spec].isna().sum()):
            yield f"{each.spec} is undefined in {counted(unscored, 'row')}"
        for row in means:
            if not _RELATIONS[each.relation](row[each.spec], each.bound):
                yield (
                    f"{row['model']}: mean {each.spec} is {row[each.spec]:.6g}, not "
                    f"{each.relation} {each.bound:g}"
                )
