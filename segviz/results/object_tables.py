"""The objects of a run as tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from segviz.core.case import Case
from segviz.core.matching import Outcome, Tally
from segviz.metrics.base import Metric
from segviz.metrics.objects import (
    PQ,
    SQ,
    ObjectF1,
    ObjectJaccard,
    ObjectPrecision,
    ObjectRecall,
)
from segviz.results.tabulation import Row, make_table
from segviz.runs.records import CaseResult
from segviz.scoring.object_summary import CURVE_IOUS, ObjectSummary, summarise_objects

_PLACE = {"model": "str", "case": "str", "label": "Int64", "name": "str"}
_OBJECT_COLUMNS = _PLACE | {
    "role": "str", "object": "int64", "outcome": "str", "partner": "Int64", "iou": "float64",
    "split": "bool", "merged": "bool", "voxels": "int64", "size": "float64", "position": "object",
}  # fmt: skip
_CURVE_METRICS = ObjectF1(), ObjectPrecision(), ObjectRecall(), ObjectJaccard(), PQ(), SQ()


def summarise_case(metric: Metric, case: Case) -> dict[int, ObjectSummary]:
    return {label: summarise_objects(case.pair(label), metric) for label in case.classes}


def add_summaries(result: CaseResult, summaries: Mapping[int, ObjectSummary]) -> CaseResult:
    rows = (replace(row, objects=summaries.get(row.label)) for row in result.labels)
    return replace(result, labels=tuple(rows))


def _list_summaries(results: Sequence[CaseResult]) -> Iterator[tuple[Row, float, ObjectSummary]]:
    for result in results:
        for row in result.labels:
            if row.objects:
                place = {"model": result.model, "case": result.case}
                place |= {"label": row.label, "name": row.name}  # type: ignore[dict-item]
                yield place, math.prod(result.spacing), row.objects


def tabulate_objects(results: Sequence[CaseResult]) -> pd.DataFrame:
    def list_rows() -> Iterator[Row]:
        words = [outcome.word for outcome in Outcome]
        for place, voxel_size, summary in _list_summaries(results):
            for role, own in summary.sides._asdict().items():
                linked = set(own.linked)
                for index in sorted(range(len(own.numbers)), key=own.numbers.__getitem__):
                    number = own.numbers[index]
                    yield place | {
                        "role": role,
                        "object": number,
                        "outcome": words[own.outcomes[index]],
                        "partner": own.partners[index] or None,
                        "iou": own.ious[index],
                        "split": role == "reference" and number in linked,
                        "merged": role == "prediction" and number in linked,
                        "voxels": own.voxels[index],
                        "size": own.voxels[index] * voxel_size,
                        "position": tuple(own.positions[index]),
                    }

    rows = list(list_rows())
    table = make_table(rows, {x: kind for x, kind in _OBJECT_COLUMNS.items() if x != "position"})
    return table.assign(position=pd.Series([row["position"] for row in rows], dtype=object))


def tabulate_tallies(results: Sequence[CaseResult]) -> pd.DataFrame:
    rows = (
        place | {"iou": iou, **tally._asdict()}
        for place, _, summary in _list_summaries(results)
        for iou, tally in zip(CURVE_IOUS, summary.curve, strict=True)
    )
    counts = dict.fromkeys(Tally._fields, "int64") | {"total_iou": "float64"}
    return make_table(rows, _PLACE | {"iou": "float64"} | counts)


def tabulate_curve(counts: pd.DataFrame, *, by_case: bool, by_label: bool) -> pd.DataFrame:
    """Add up the rows of :func:`tabulate_tallies`, and score the sums."""
    kept = {"model": True, "case": by_case, "label": by_label, "name": by_label, "iou": True}
    columns = [column for column, is_kept in kept.items() if is_kept]
    groups = counts.groupby([x for x in columns if x != "name"], sort=False, as_index=False)
    sums = dict.fromkeys(Tally._fields, "sum") | ({"name": "max"} if by_label else {})
    table = groups.agg(sums)[[*columns, *Tally._fields]]
    tallies = [Tally(*row) for row in table[list(Tally._fields)].itertuples(index=False)]
    scores = {
        metric.name: [
            metric.divide(*metric.divide_tally(each)) if any(each) else math.nan for each in tallies
        ]
        for metric in _CURVE_METRICS
    }
    return table.drop(columns="total_iou").assign(**scores)
