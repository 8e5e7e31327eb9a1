"""Rows of text from a table, as a spreadsheet or a person saves it."""

import csv
import io
import re
from collections import Counter

from segviz.core.errors import InputError
from segviz.io.file import File

MAX_TABLE_BYTES = 20_000_000
_DELIMITERS = ",;\t|"

Rows = dict[int, list[str]]
"""The rows that are not blank, by line number."""


def read_text(file: File) -> str:
    _check_size(file)
    if "\0" in (text := decode_text(file)):
        raise InputError("is not text. Save it as CSV in UTF-8.")
    return text


def decode_text(file: File) -> str:
    from ftfy import guess_bytes  # slow to load, and most runs have no text

    with file.open() as stream:
        text, _ = guess_bytes(stream.read())
    return text.removeprefix("\N{BYTE ORDER MARK}")


def _is_comment(row: list[str]) -> bool:
    """A ``#`` alone makes no comment, since ``#3`` and ``#N/A`` are ordinary cells."""
    return bool(re.match(r"#+(\s|$)", row[0])) and not any(row[1:])


def read_rows(file: File) -> Rows:
    if file.suffix == ".xlsx":
        return _read_sheet(file)
    text = read_text(file)
    return max((_split(text, delimiter) for delimiter in _DELIMITERS), key=_rate_regularity)


def _check_size(file: File) -> None:
    if file.size > MAX_TABLE_BYTES:
        raise InputError(f"is larger than {MAX_TABLE_BYTES // 10**6} MB, the limit for a table.")


def _split(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    numbered = [(reader.line_num, row) for row in reader]
    return _drop_blank_rows(dict(numbered))


def _read_sheet(file: File) -> Rows:
    from openpyxl import load_workbook  # slow to load, and few tables are workbooks

    _check_size(file)
    with file.open() as stream:
        sheet = load_workbook(stream, read_only=True, data_only=True).worksheets[0]
        rows = enumerate(sheet.iter_rows(values_only=True), 1)
        return _drop_blank_rows(
            {line: ["" if cell is None else str(cell) for cell in row] for line, row in rows}
        )


def _drop_blank_rows(rows: Rows) -> Rows:
    stripped = {line: [cell.strip() for cell in row] for line, row in rows.items()}
    return {
        line: row
        for line, row in stripped.items()
        if any(row) and not row[0].lower().startswith("sep=") and not _is_comment(row)
    }


def _rate_regularity(rows: Rows) -> tuple[int, int]:
    """How many rows share one number of columns, and that number."""
    widths = Counter(len(row) for row in rows.values() if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
