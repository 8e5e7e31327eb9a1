"""Records as tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from segviz.core.grid import Grid
from segviz.core.pair import RegionPair, Status
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.text import list_first
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult
from segviz.scoring.settings import Row, ScoreSettings

if TYPE_CHECKING:
    import pandas as pd

_ROW = {"model": "str", "case": "str", "label": "Int64"}
_LEADING = _ROW | {"name": "str", "status": "str", "unit": "str", "tau": "float64"}
_MOST_CLASSES = 150  # past this the labels are instances, which no other case is expected to have


def completed(records: Sequence[CaseResult], settings: ScoreSettings) -> list[CaseResult]:
    """Every case with a row for each label of the cohort, and in one unit or else failed."""
    units = Counter(record.unit for record in records if not record.error)
    unit = max(units, key=units.__getitem__, default="")
    present = [row for record in records for row in record.rows if row["status"] != Status.ABSENT]
    names = {
        row["label"]: row["name"] for row in sorted(present, key=lambda row: bool(row["name"]))
    }
    absent: dict[int, Row] = {}

    def complete(record: CaseResult) -> CaseResult:
        if not record.error and record.unit != unit:
            problem = f"Its unit is {record.unit}, but most cases are in {unit}. Give --spacing."
            return replace(record, rows=(), error=problem)
        if record.error or len(names) > _MOST_CLASSES:
            return record
        # Two empty masks are called label 1 only for want of any other.
        is_blank = (
            names and not any(survey["values"] for survey in record.surveys) and record.surveys
        )
        own = {row["label"]: row for row in record.rows if not is_blank or row["label"] in names}
        for label in names.keys() - own.keys() - absent.keys():
            nothing, grid = Region.empty(2), Grid((1, 1), (1e-9, 1e-9), unit)
            absent[label] = settings.row(
                RegionPair(nothing, nothing, grid, label=label, name=names[label])
            )
            absent[label] |= {"counts": [0, 0, 0], "tn": 0, "notes": []}
        rows = [
            own.get(label) or absent[label] for label in [*own, *sorted(names.keys() - own.keys())]
        ]
        return replace(
            record,
            rows=rows if len(rows) == len(own) else sorted(rows, key=lambda row: row["label"]),
        )

    return [complete(record) for record in records]


def table_of(records: Sequence[CaseResult], job: RunPlan) -> "pd.DataFrame":
    types = _LEADING | dict.fromkeys(job.score_settings.metrics, "float64") | {"notes": "str"}
    columns = {entry.key: entry.columns for entry in job.entries}
    taken = {*types, "verdict", "verdict note", "size", "findings"}
    extras = {
        name: f"manifest {name}" if name in taken else name
        for each in columns.values()
        for name in each
    }

    def cells(record: CaseResult) -> Iterator[Row]:
        if record.error:
            yield {"name": "", "status": str(Status.FAILED), "unit": "", "notes": record.error}
        for row in record.rows:
            shared = [
                note.word()
                for note in record.notes
                if not note.labels or row["label"] in note.labels
            ]
            yield row | {"notes": " ".join([*row["notes"], *shared])}

    rows = [
        {"model": record.model, "case": record.case, **row}
        | {title: columns.get(record.key, {}).get(name, "") for name, title in extras.items()}
        for record in records
        for row in cells(record)
    ]
    return _frame(rows, types | dict.fromkeys(extras.values(), "str"))


def counts_of(records: Sequence[CaseResult]) -> "pd.DataFrame":
    """TP, FP and FN of every row and of each case's background, and the reference's size."""
    rows = []
    for record in records:
        counts = {BACKGROUND: record.background} if record.background and not record.error else {}
        for label, (tp, fp, fn) in (
            counts | {row["label"]: row["counts"] for row in record.rows}
        ).items():
            size = (tp + fn) * math.prod(record.spacing)
            rows.append(
                {
                    "model": record.model,
                    "case": record.case,
                    "label": label,
                    "tp": tp,
                    "fp": fp,
                    "fn": fn,
                    "size": size,
                }
            )
    return _frame(rows, _ROW | dict.fromkeys(["tp", "fp", "fn"], "int64") | {"size": "float64"})


def findings_of(records: Sequence[CaseResult], metrics: Sequence[str]) -> "pd.DataFrame":
    rows = [
        {"model": record.model, "case": record.case, **row, **finding, **finding["effect"]}
        for record in records
        for row in record.rows
        for finding in row.get("findings", ())
    ]
    return _frame(
        rows,
        _ROW
        | dict.fromkeys(["name", "finding", "text"], "str")
        | dict.fromkeys(metrics, "float64"),
    )


def notes_of(records: Sequence[CaseResult]) -> tuple[str, ...]:
    """Each note once, after the cases and labels that it concerns unless that is all of them."""
    places: dict[str, list[str]] = defaultdict(list)
    has_models = len({record.model for record in records}) > 1
    for record in records:
        labels = defaultdict(list)
        scored = [row for row in record.rows if row["status"] != Status.ABSENT or row["notes"]]
        for row in scored:
            for note in row["notes"]:
                labels[note].append(str(row["label"]))
        texts = [
            note if len(where) == len(scored) else f"Label {list_first(where)}: {note}"
            for note, where in labels.items()
        ]
        for text in dict.fromkeys([*(note.word() for note in record.notes), *texts]):
            places[text].append(f"{record.model}/{record.case}" if has_models else record.case)
    return tuple(
        str(text) if len(where) == len(records) else f"{list_first(where)}: {text}"
        for text, where in places.items()
    )


def _frame(rows: list[Row], types: dict[str, Any]) -> "pd.DataFrame":
    import pandas as pd

    columns = {
        name: pd.array([row.get(name) for row in rows], kind) for name, kind in types.items()
    }
    return pd.DataFrame(columns, copy=False)
