"""The objects of a run as tables."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.arrays import Array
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
    """It is filled by column, as a cohort may have a million objects."""
    masks = [
        (place | {"role": role}, voxel_size, own)
        for place, voxel_size, summary in _list_summaries(results)
        for role, own in summary.sides._asdict().items()
    ]

    def join(lists: Iterable[list[Any]], kind: type = np.int64) -> Array:
        return np.fromiter(chain.from_iterable(lists), kind)

    sides = [own for _, _, own in masks]
    owners = np.arange(len(sides)).repeat([len(own.numbers) for own in sides])
    table = make_table((place for place, _, _ in masks), _PLACE | {"role": "str"}).iloc[owners]
    numbers, partners = join(x.numbers for x in sides), join(x.partners for x in sides)
    voxels = join(x.voxels for x in sides)
    is_linked = join((np.isin(x.numbers, x.linked).tolist() for x in sides), bool)
    words = pd.array([outcome.word for outcome in Outcome], "str")
    table = table.reset_index(drop=True)
    table = table.assign(
        object=numbers,
        outcome=words[join(x.outcomes for x in sides)],
        partner=pd.arrays.IntegerArray(partners, partners == 0),
        iou=join((x.ious for x in sides), float),
        split=is_linked & (table["role"] == "reference"),
        merged=is_linked & (table["role"] == "prediction"),
        voxels=voxels,
        size=voxels * np.array([voxel_size for _, voxel_size, _ in masks], float)[owners],
        position=pd.Series([tuple(each) for x in sides for each in x.positions], dtype=object),
    )
    return table.take(np.lexsort((numbers, owners))).reset_index(drop=True)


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
