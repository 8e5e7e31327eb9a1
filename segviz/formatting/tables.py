"""Tables as text, for programs and for people."""

import io
import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from segviz.formatting.numbers import format_score
from segviz.formatting.text import escape_controls

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(table: pd.DataFrame) -> str:
    texts = {str(name): table[name].map(_defuse) for name in table.select_dtypes(exclude="number")}
    return table.assign(**texts).rename(columns=_defuse).to_csv(index=False, lineterminator="\n")


def join_csv(texts: Mapping[str, str], heading: str) -> str:
    """Make one table of several. A new first column, ``heading``, has the name of each."""
    tables = {
        _defuse(name): pd.read_csv(io.StringIO(text), dtype=str, na_filter=False)
        for name, text in texts.items()
    }
    joined: pd.DataFrame = pd.concat(tables, names=[heading])
    return joined.droplevel(1).to_csv(lineterminator="\n")


def _defuse(cell: Any) -> Any:
    """A spreadsheet would run such a cell; the apostrophe is its own sign for text."""
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def to_json(table: pd.DataFrame) -> str:
    def encode_cell(value: Any) -> Any:
        if isinstance(value, float) and not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        return value

    rows = [
        {key: encode_cell(value) for key, value in row.items()} for row in table.to_dict("records")
    ]
    return json.dumps(rows, indent=2, allow_nan=False)


def format_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Give cells as short text: three decimals, a dash where undefined, and no empty columns."""

    def format_cell(value: Any, column: str) -> str:
        if pd.isna(value):
            return "–"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            return f"{value:.4g}" if column == "tau" else format_score(value)
        return escape_controls(str(value))

    cells = {
        escape_controls(str(name)): [
            format_cell(value, str(name)) for value in column.astype(object)
        ]
        for name, column in table.items()
        if name not in ("name", "tau", "note") or column.replace("", None).notna().any()
    }
    return pd.DataFrame(cells)


def make_table(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """For modules that the first picture needs, and that therefore import no pandas."""
    return pd.DataFrame(rows)


def make_typed_table(rows: Iterable[tuple[Any, ...]], columns: dict[str, type]) -> pd.DataFrame:
    """A table that has its columns and their types even without a row."""
    return pd.DataFrame(list(rows), columns=list(columns)).astype(columns)
