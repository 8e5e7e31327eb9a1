"""Tolerances from a table. Only this reads a file for tau, so no address of the app can."""

import os
from decimal import Decimal

from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, make_structure_key, parse_label
from segviz.io import tables
from segviz.io.file import File
from segviz.io.read_errors import report_unreadable
from segviz.metrics.registry import METRICS
from segviz.metrics.tolerance import UNITS, TauLike, Tolerances
from segviz.scoring.organ_table import (
    ANY_ORGAN,
    NUMBERING_WORDS,
    TAU_WORDS,
    Amount,
    OrganTable,
    is_blank,
    list_words,
    name_line,
    read_organ,
)

TauOrFile = TauLike | os.PathLike[str]
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def read_tau(tau: TauOrFile) -> Tolerances | None:
    """A text that is a tau is never taken for the name of a file."""
    if isinstance(tau, os.PathLike):
        return read_tau_file(File.at(tau))
    try:
        return None if tau is None else Tolerances.of(tau)
    except InputError:
        if not (isinstance(tau, str) and names_file(tau)):
            raise
    return read_tau_file(File.at(tau))


def names_file(text: str) -> bool:
    return text.lower().endswith(TABLE_SUFFIXES) or os.path.exists(text)  # noqa: PTH110


def read_tau_file(file: File) -> Tolerances:
    with report_unreadable(file.name, "a table of tolerances"):
        rows = {line: _split_typed(row) for line, row in tables.read_rows(file).items()}
        table = OrganTable.of(rows, lambda title: bool(TAU_WORDS.intersection(list_words(title))))
        amounts = _read_amounts(table)
        units = {each.unit for each in amounts.values()} - {""}
        if not amounts:
            raise InputError("gives no tolerance.")
        if len(units) > 1:
            raise InputError(f"mixes {' and '.join(sorted(units))}. Use one unit.")
        taus = {organ: float(each.number) for organ, each in amounts.items()}
        return Tolerances(taus.pop(ANY_ORGAN, None), taus, unit=next(iter(units), ""))


def _split_typed(row: list[str]) -> list[str]:
    """Take a line such as ``liver=5`` as a row."""
    return row if any(row[1:]) else [cell.strip() for cell in row[0].rsplit("=", 1)]


def _read_amounts(table: OrganTable) -> dict[LabelKey, Amount]:
    organs = table.find_organ_column()
    column = _find_tau_column(table, organs)
    # In a table that also holds limits, not every organ needs a tolerance.
    has_more = any(table.has_numbers(x) for x in table.columns if x > organs and x != column)
    amounts: dict[LabelKey, Amount] = {}
    seen: dict[LabelKey, tuple[int, Amount]] = {}
    has_unit: dict[bool, int] = {}
    in_centimetres = False
    for line, row in table.rows.items():
        with name_line(line):
            if is_blank(row[column]):
                if has_more:
                    continue
                raise InputError(f"{row[organs]!r} has no tolerance. Add one, or delete the line.")
            organ = parse_label(read_organ(row[organs]))
            stated = Amount.of(row[column], table.find_unit(column, row))
            amount = _check_amount(stated)
            key = organ if isinstance(organ, int) else make_structure_key(organ)
            first_line, first = seen.setdefault(key, (line, amount))
            if first.number != amount.number:
                raise InputError(f"{organ} has another tolerance than in line {first_line}.")
            if first_line == line:
                amounts[organ] = amount
            has_unit.setdefault(bool(stated.unit), line)
            in_centimetres |= stated.unit == "cm"
    if in_centimetres and False in has_unit:
        with name_line(has_unit[False]):
            raise InputError("the tolerance has no unit, while others are in cm. Add its unit.")
    return amounts


def _check_amount(amount: Amount) -> Amount:
    """Planning systems give lengths in cm, and their masks in mm."""
    if amount.unit and amount.unit not in UNITS:
        raise InputError(f"{amount.unit!r} is no unit of length. Choose from {', '.join(UNITS)}.")
    if not 0 <= amount.number < Decimal("1e300"):
        raise InputError(f"a tolerance must be a finite number from 0 up, not {amount.number}.")
    return Amount(amount.number * 10, "mm") if amount.unit == "cm" else amount


def _find_tau_column(table: OrganTable, organs: int) -> int:
    others = [x for x in table.columns if x != organs and table.has_numbers(x)]
    titled = [x for x in table.find_columns(TAU_WORDS) if x in others]
    numberings = table.find_columns(NUMBERING_WORDS | {"label"})
    found = titled or [x for x in others if x > organs and x not in numberings]
    if len(found) != 1:
        raise InputError(
            f"has {len(found) or 'no'} columns that may hold the tolerance. Give it the heading "
            "organ,tau, and write decimals with a point."
        )
    if not titled and any(word in METRICS for word in list_words(table.get_title(found[0]))):
        raise InputError(
            f"has the column {table.get_title(found[0])!r}, which may hold limits. "
            "Call the column of tolerances tau."
        )
    return found[0]
