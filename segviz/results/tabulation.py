"""Records as tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from segviz.core.grid import Grid
from segviz.core.messages import FrontEnd, Option, word_message
from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.text import list_first
from segviz.results.run_notes import drop_refuted_hints
from segviz.runs.case_scoring import score_label
from segviz.runs.plan import RunPlan
from segviz.runs.records import NO_COUNTS, CaseResult, LabelResult
from segviz.scoring.settings import ScoreSettings
from segviz.stats.absent_rows import select_listed
from segviz.stats.paired import name_clashing_column

Row = dict[str, Any]
_PLACE = {"model": "str", "case": "str", "label": "Int64"}
_LEADING = _PLACE | {"name": "str", "status": "str", "unit": "str", "tau": "float64"}
_ADDED_LATER = ("verdict", "verdict note", "verdict outdated", "size", "findings")
# Parsing the name of a type takes longer than filling a short column.
_parse_type: Callable[[str], Any] = cache(pd.api.types.pandas_dtype)


def complete_results(results: Sequence[CaseResult], settings: ScoreSettings) -> list[CaseResult]:
    """Give every case a row for each label of the cohort. One not in its model's unit fails."""
    units: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        if not result.error:
            units[result.model][result.unit] += 1
    names: dict[int, str] = {}
    for result in results:
        for row in result.labels:
            if row.status is not Status.ABSENT:
                names[row.label] = row.name or names.get(row.label, "")

    @cache
    def score_absent(label: int, unit: str, *, is_left_out: bool) -> LabelResult:
        nothing, grid = Region.empty(2), Grid((1, 1), (1.0, 1.0), unit)
        pair = RegionPair(nothing, nothing, grid, label=label, name=names[label])
        row = replace(score_label(pair, settings), counts=NO_COUNTS, notes=())
        if not is_left_out:
            return row
        # The credit for two empty masks is not due where the masks were never compared.
        return replace(row, counts=Counts(0, 0, 0, 0), scores=dict.fromkeys(row.scores, math.nan))

    def complete(result: CaseResult) -> CaseResult:
        if result.error:
            return result
        unit = units[result.model].most_common(1)[0][0]
        if result.unit != unit:
            problem = f"Its unit is {result.unit}, but most cases are in {unit}. Give "
            return replace(result, labels=(), error=(problem, Option("spacing"), "."))
        rows = list(result.labels)
        summaries = result.interpretation.summaries
        if names and summaries and not any(summary.values for summary in summaries):
            # Two empty masks are called label 1 only for want of any other.
            rows = [row for row in rows if row.label in names]
        if lacking := names.keys() - {row.label for row in rows}:
            rows += [score_absent(x, unit, is_left_out=result.leaves_out(x)) for x in lacking]
            rows.sort(key=lambda row: row.label)
        return replace(result, labels=tuple(rows))

    return list(map(complete, drop_refuted_hints(results)))


def name_manifest_columns(plan: RunPlan) -> dict[str, str]:
    """For each column of the manifest, give its name in the table."""
    taken = {*_LEADING, *plan.score_settings.metrics, "notes", *_ADDED_LATER}
    names = dict.fromkeys(name for each in plan.inputs for name in each.columns)
    return {name: name_clashing_column(name) if name in taken else name for name in names}


def tabulate_scores(
    results: Sequence[CaseResult], plan: RunPlan, front_end: FrontEnd, *, is_sparse: bool
) -> pd.DataFrame:
    extras = name_manifest_columns(plan)
    counts_absent = any(x.absent is not None for x in plan.score_settings.metrics.values())

    def list_rows(result: CaseResult) -> Iterator[Row]:
        cells = plan.due[result.key].columns
        shared = {"model": result.model, "case": result.case}
        shared |= {title: cells.get(name, "") for name, title in extras.items()}
        if result.error:
            error = word_message(result.error, front_end)
            yield shared | {"name": "", "status": str(Status.FAILED), "unit": "", "notes": error}
        for row in select_listed(result) if is_sparse else result.labels:
            is_empty = row.status is Status.ABSENT and not result.leaves_out(row.label)
            of_case = [note for note in result.notes if not note.labels or row.label in note.labels]
            yield {
                **shared,
                "label": row.label,
                "name": row.name,
                "status": str(Status.BOTH_EMPTY if counts_absent and is_empty else row.status),
                "unit": result.unit,
                "tau": row.tau,
                **row.scores,
                "notes": " ".join(note.word(front_end) for note in (*row.notes, *of_case)),
            }

    scores = dict.fromkeys(plan.score_settings.metrics, "float64")
    types = _LEADING | scores | dict.fromkeys(["notes", *extras.values()], "str")
    return make_table((row for result in results for row in list_rows(result)), types)


def tabulate_counts(results: Sequence[CaseResult]) -> pd.DataFrame:
    def list_rows(result: CaseResult) -> Iterator[Row]:
        by_label = {BACKGROUND: result.background} if result.background and not result.error else {}
        for label, counts in (by_label | {row.label: row.counts for row in result.labels}).items():
            size = (counts.tp + counts.fn) * math.prod(result.spacing)
            place = {"model": result.model, "case": result.case, "label": label}
            yield {**place, **vars(counts), "size": size}

    types = _PLACE | dict.fromkeys(["tp", "fp", "fn"], "int64") | {"size": "float64"}
    return make_table((row for result in results for row in list_rows(result)), types)


def tabulate_pooled_counts(results: Sequence[CaseResult]) -> pd.DataFrame:
    """Give what pooling adds up. A row that was filled in as absent does not know its voxels."""

    def list_rows(result: CaseResult) -> Iterator[Row]:
        known = filter(None, [result.background, *(row.counts for row in result.labels)])
        voxels = max((sum(vars(counts).values()) for counts in known), default=0)
        for row in result.labels:
            place = {"model": result.model, "case": result.case, "label": row.label}
            yield {**place, **vars(row.counts), "voxels": voxels, "fractions": row.fractions}

    types = _PLACE | dict.fromkeys(["tp", "fp", "fn", "voxels"], "int64") | {"fractions": "object"}
    return make_table((row for result in results for row in list_rows(result)), types)


def tabulate_findings(results: Sequence[CaseResult], metrics: Iterable[str]) -> pd.DataFrame:
    rows = (
        {"model": result.model, "case": result.case, "label": row.label, "name": row.name}
        | {"finding": str(finding.kind), "text": finding.text, **finding.effect}
        for result in results
        for row in result.labels
        for finding in row.findings
    )
    texts = dict.fromkeys(["name", "finding", "text"], "str")
    return make_table(rows, _PLACE | texts | dict.fromkeys(metrics, "float64"))


def tabulate_unpaired(plan: RunPlan) -> pd.DataFrame:
    lacking = [
        (each.model, each.case, "prediction" if each.reference else "reference")
        for each in plan.inputs
        if not (each.reference and each.prediction)
    ]
    return pd.DataFrame(lacking, columns=["model", "case", "lacks"])


def word_notes(results: Sequence[CaseResult], front_end: FrontEnd) -> tuple[str, ...]:
    """Give each note once, after the cases and labels that it concerns, if not all."""
    scored = [result for result in results if not result.error]
    has_models = len({result.model for result in scored}) > 1
    places: dict[str, list[str]] = defaultdict(list)
    for result in scored:
        texts = [note.word(front_end) for note in result.notes]
        for text in dict.fromkeys([*texts, *_word_label_notes(result, front_end)]):
            places[text].append(f"{result.model}/{result.case}" if has_models else result.case)
    return tuple(
        text if len(where) == len(scored) else f"{list_first(where)}: {text}"
        for text, where in places.items()
    )


def _word_label_notes(result: CaseResult, front_end: FrontEnd) -> Iterator[str]:
    own = (row for row in result.labels if not row.is_filler)
    rows = [row for row in own if row.status is not Status.ABSENT or row.notes]
    concerned = defaultdict(list)
    for row in rows:
        for note in row.notes:
            concerned[note.word(front_end)].append(row)
    for text, where in concerned.items():
        names = list_first([row.name or str(row.label) for row in where])
        start = names if where[0].name else f"Label {names}"
        yield text if len(where) == len(rows) else f"{start}: {text}"


def make_table(rows: Iterable[Row], types: Mapping[str, Any]) -> pd.DataFrame:
    listed = list(rows)
    columns = {
        name: pd.array([row.get(name) for row in listed], _parse_type(kind))
        for name, kind in types.items()
    }
    return pd.DataFrame(columns, copy=False)
