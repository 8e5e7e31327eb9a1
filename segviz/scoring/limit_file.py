"""Limits as they are given: typed, or in a file of typed lines or with a table."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from segviz.core.errors import InputError
from segviz.io import tables
from segviz.io.file import File
from segviz.io.read_errors import report_unreadable
from segviz.metrics.registry import METRICS
from segviz.scoring.limits import RELATION, Limit, OwnMetrics, find_spec
from segviz.scoring.organ_table import (
    NUMBERING_WORDS,
    TAU_WORDS,
    Amount,
    OrganTable,
    Row,
    is_blank,
    list_words,
    name_line,
    read_organ,
    split_unit,
)
from segviz.scoring.tau_file import names_file

NO_LIMITS = "none"
_DIRECTIONS = {
    "min": ">=",
    "minimum": ">=",
    "lower": ">=",
    "max": "<=",
    "maximum": "<=",
    "upper": "<=",
}
_LIMIT_WORDS = frozenset({"limit", "limits", "bound", "threshold", "value", "goal", *_DIRECTIONS})
_LIMIT_WORD = re.compile(rf"(?i)(?<![^\W_])({'|'.join(sorted(_LIMIT_WORDS))})(?![^\W_]|=)\.?")
_RELATION_WORDS = frozenset({"relation", "operator", "op", "comparison", "direction", "sign"})

_Source = str | os.PathLike[str] | File
LimitsLike = _Source | Iterable[_Source]


def read_limits(require: LimitsLike, own: OwnMetrics) -> list[Limit]:
    """A text that is a limit is never taken for the name of a file."""
    sources = [require] if isinstance(require, str | os.PathLike | File) else list(require)
    if sources == [NO_LIMITS]:
        return []
    return list(dict.fromkeys(limit for each in sources for limit in _read_source(each, own)))


def _read_source(source: _Source, own: OwnMetrics) -> list[Limit]:
    if isinstance(source, str):
        try:
            return [Limit.of(source, own)]
        except InputError:
            if not names_file(source):
                raise
    file = source if isinstance(source, File) else File.at(source)
    with report_unreadable(file.name, "a file of limits"):
        limits = _read_typed_lines(file, own) or list(_read_table(tables.read_rows(file), own))
        if not limits:
            raise InputError("gives no limit.")
        return limits


def _read_typed_lines(file: File, own: OwnMetrics) -> list[Limit]:
    lines = _list_lines(file)
    if not any(_is_typed(text, own) for text in lines.values()):
        return []
    limits: list[Limit] = []
    for line, text in lines.items():
        is_title = not limits and not re.search(r"[<>=≤≥]|:\S*[^\W\d]\S*\s+[\d.,]+$", text)
        if not is_title:
            with name_line(line):
                limits.append(Limit.of(text, own))
    return limits


def _list_lines(file: File) -> dict[int, str]:
    """Names and specs hold commas, so a line is not cut into cells. A spreadsheet may quote it."""
    if file.suffix == ".xlsx":
        lines = {x: ",".join(row) for x, row in tables.read_rows(file).items()}
    else:
        lines = dict(enumerate(tables.read_text(file).splitlines(), 1))
    bare = {
        x: re.sub(r"(^\s*#|\s#\s).*", "", y).strip().strip(",;\t\"' ") for x, y in lines.items()
    }
    return {line: text for line, text in bare.items() if text and not text.startswith("sep=")}


def _is_typed(text: str, own: OwnMetrics) -> bool:
    start = re.split(rf"({RELATION})[^<>≤≥]*$", text)
    if len(start) == 1 or re.search(r"[,;\t|]\W*$", start[0]):  # the sign is in a cell of its own
        return False
    with suppress(InputError):
        return bool(Limit.of(text, own))
    return bool(re.fullmatch(r"[^,;\t|]+:[^,;\t|]+", start[0]))  # a mistyped one


@dataclass(frozen=True)
class _Title:
    """What the title of a column of bounds says, such as ``max HD95 (mm)``."""

    metric: str
    relation: str

    @classmethod
    def of(cls, text: str) -> "_Title":
        signs = re.findall(RELATION, text)
        directions = [_DIRECTIONS[x] for x in list_words(text) if x in _DIRECTIONS]
        rest = split_unit(_LIMIT_WORD.sub("", re.sub(RELATION, "", text)))[0]
        return cls(rest.strip(" _-/,()[]"), next(iter([*signs, *directions]), ""))


@dataclass(frozen=True)
class _Layout:
    """What each column holds. ``metric`` is ``None`` where each metric has a column of its own."""

    organ: int
    metric: int | None
    relations: list[int]
    bounds: list[int]


def _read_table(rows: tables.Rows, own: OwnMetrics) -> Iterator[Limit]:
    table = OrganTable.of(rows, lambda x: _names_metric(x, own) or x.lower() in _LIMIT_WORDS)
    layout = _find_layout(table, own)
    for line, row in table.rows.items():
        with name_line(line):
            filled = [x for x in layout.bounds if not is_blank(row[x])]
            if not filled and (layout.metric is not None or sum(map(bool, row)) == 1):
                raise InputError("there is no limit. Add one, or delete the line.")
            for column in filled:
                yield _read_cell(table, layout, row, column, own)


def _names_metric(cell: str, own: OwnMetrics) -> bool:
    return cell in own or find_spec(_Title.of(cell).metric, own) is not None


def _find_layout(table: OrganTable, own: OwnMetrics) -> _Layout:
    """Any other column of numbers holds bounds, so that a mistyped title is refused, not lost."""
    organ = table.find_organ_column()
    metrics, relations, bounds = [], [], []
    for column in table.columns:
        title = table.get_title(column)
        words = set(list_words(split_unit(title)[0]))
        cells = [row[column] for row in table.rows.values() if row[column]]
        if column == organ or not cells:
            continue
        if words & {"metric", "measure"} or all(_names_metric(x, own) for x in cells):
            metrics.append(column)
        elif words & _RELATION_WORDS or all(re.fullmatch(RELATION, x) for x in cells):
            relations.append(column)
        elif _names_metric(title, own):
            bounds.append(column)
        elif table.has_numbers(column):
            is_index = column < organ and not words
            if not (is_index or (words and words <= NUMBERING_WORDS | TAU_WORDS | {"label"})):
                bounds.append(column)
    if not metrics:
        if not all(map(table.get_title, bounds)):
            raise InputError(
                "does not say which metric each number is for. Give it a heading such as "
                "organ,dice,hd95 or organ,metric,limit."
            )
        return _Layout(organ, None, relations, bounds)
    bounds = [x for x in table.find_columns(_LIMIT_WORDS) if x in bounds] or bounds
    if len(bounds) > len({_Title.of(table.get_title(x)).relation for x in bounds}):
        raise InputError(
            "has several columns that may hold the limit. Give it the heading "
            "organ,metric,limit, and write decimals with a point."
        )
    return _Layout(organ, metrics[0], relations, bounds)


def _read_cell(table: OrganTable, layout: _Layout, row: Row, column: int, own: OwnMetrics) -> Limit:
    """What stands nearest to the number wins: its cell, then its row, then its column's title."""
    title = table.get_title(column)
    metric = title if layout.metric is None else row[layout.metric]
    number = row[column].lstrip("<>=≤≥")
    stated = [
        row[column].removesuffix(number),
        *(_Title.of(row[x]).relation or row[x] for x in layout.relations),
        *(_Title.of(text).relation for text in (metric, title)),
    ]
    relation = next(filter(None, stated), "")
    if relation and not re.fullmatch(RELATION, relation):
        raise InputError(f"{relation!r} is none of >=, <=, > and <.")
    if (spec := find_spec(metric if metric in own else _Title.of(metric).metric, own)) is None:
        raise InputError(f"{metric!r} is no metric. Choose from {', '.join([*own, *METRICS])}.")
    amount = Amount.of(number, split_unit(metric)[1] or table.find_unit(column, row))
    return Limit.make(read_organ(row[layout.organ]), spec, relation, amount, own)
