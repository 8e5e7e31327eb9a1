"""A table of other names for structures, which the ``map`` option takes as a file."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from segviz.core.errors import InputError
from segviz.core.label_names import LIKENESSES, make_spelling_key, make_structure_key
from segviz.io import tables
from segviz.io.file import File
from segviz.io.read_errors import report_unreadable

_SIDES = {"": "", "both": "", "reference": "reference", "prediction": "prediction"}
_HEADINGS = {
    "alias": ("alias", "aliases", "synonym", "synonyms", "from", "old", "oldname"),
    "name": ("name", "structure", "organ", "to", "new", "newname", "standardname", "tg263"),
    "side": ("side",),
    "reference": ("reference", "clinic", "clinical"),
    "prediction": ("prediction", "predicted", "model"),
}
_FORMULA_STARTS = ("=", "+", "-", "@")


class Alias(NamedTuple):
    """A structure that a file calls ``alias`` is scored as ``name``. No ``side`` means both."""

    alias: str
    name: str
    side: str = ""


Aliases = tuple[Alias, ...]


def apply_aliases(names: Mapping[int, str], aliases: Sequence[Alias], role: str) -> dict[int, str]:
    """Rename the labels of one file. Each alias goes to the names that are most like it."""
    renamed: dict[int, str] = {}
    # An alias for this side overrules one for both.
    unused = {x.alias: x.name for side in ("", role) for x in aliases if x.side == side}
    for make_key in LIKENESSES if unused else ():
        titles: dict[str, dict[str, str]] = {}
        for alias, title in unused.items():
            titles.setdefault(make_key(alias), {})[alias] = title
        for label, name in names.items():
            fitting = {} if label in renamed else titles.get(make_key(name), {})
            if len(set(map(make_structure_key, fitting.values()))) == 1:
                renamed[label] = min(fitting.values())
                for alias in fitting:
                    unused.pop(alias, None)
    return {**names, **renamed}


def read_alias_table(file: File) -> Aliases:
    """The order of the rows means nothing, so the aliases are sorted."""
    with report_unreadable(file.name, "a table of aliases"):
        rows = {line: list(map(_arm, row)) for line, row in tables.read_rows(file).items()}
        top = next((line for line, row in rows.items() if _find_columns(row)), 0)
        aliases = list(_parse_rows(rows, top))
        if not (aliases or top):
            raise InputError("holds no alias. Each row needs two names: an alias, then its name.")
        if aliases and all(x.alias.isdecimal() and x.name.isdecimal() for _, x in aliases):
            raise InputError("holds numbers, but aliases are names. Type numbers as 60=61,61=60.")
        _refuse_conflicts(aliases)
    return tuple(sorted({alias for _, alias in aliases}))


def format_alias_table(aliases: Sequence[Alias]) -> str:
    text = io.StringIO()
    rows = ([_defuse(x.alias), _defuse(x.name), x.side or "both"] for x in aliases)
    csv.writer(text, lineterminator="\n").writerows([Alias._fields, *rows])
    return text.getvalue()


def _defuse(cell: str) -> str:
    """A spreadsheet would run such a name; the apostrophe is its own sign for text."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def _arm(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _find_columns(row: Sequence[str]) -> dict[str, list[int]]:
    """If this row is a heading, say which columns have each meaning."""
    words = [make_spelling_key(cell).rstrip("0123456789") for cell in row]
    columns = {
        meaning: [
            at for at, cell in enumerate(row) if {words[at], make_spelling_key(cell)} & {*known}
        ]
        for meaning, known in _HEADINGS.items()
    }
    if columns["reference"] and columns["prediction"]:
        return {meaning: columns[meaning] for meaning in ("reference", "prediction")}
    if columns["alias"] and columns["name"]:
        return {meaning: columns[meaning] for meaning in ("alias", "name", "side")}
    return {}


def _parse_rows(rows: tables.Rows, top: int) -> Iterator[tuple[int, Alias]]:
    columns = _find_columns(rows[top]) if top else {}
    partners: dict[str, str] = {}
    for line, row in rows.items():
        if line <= top or row == rows.get(top):
            continue
        cells = {
            meaning: [row[at] for at in places if at < len(row) and row[at]]
            for meaning, places in columns.items()
        }
        if not top:
            yield from _parse_plain_row(line, list(filter(None, row)))
        elif "alias" in cells:
            side = _parse_side(line, cells["side"])
            for name in cells["name"][:1]:
                yield from ((line, Alias(alias, name, side)) for alias in cells["alias"])
        elif cells["reference"] and cells["prediction"]:
            # Reference names that have one partner are names of one structure.
            known = (partners[x] for x in cells["prediction"] if x in partners)
            name = next(known, cells["reference"][0])
            partners |= dict.fromkeys(cells["prediction"], name)
            yield from ((line, Alias(x, name, "prediction")) for x in cells["prediction"])
            yield from (
                (line, Alias(x, name, "reference")) for x in cells["reference"] if x != name
            )


def _parse_plain_row(line: int, cells: Sequence[str]) -> Iterator[tuple[int, Alias]]:
    """A lone cell is a title, or a name that has no partner yet."""
    if len(cells) > 2:
        raise InputError(
            f"line {line} has {len(cells)} cells, and no heading says which is which. "
            "Head two columns alias and name, or reference and prediction."
        )
    if len(cells) == 2:
        yield line, Alias(*cells)


def _parse_side(line: int, cells: Sequence[str]) -> str:
    word = cells[0] if cells else ""
    if word.lower() not in _SIDES:
        raise InputError(f"line {line} has the side {word!r}. Write reference, prediction or both.")
    return _SIDES[word.lower()]


def _refuse_conflicts(aliases: Sequence[tuple[int, Alias]]) -> None:
    names: dict[tuple[str, str], str] = {}
    for line, (alias, name, side) in aliases:
        if make_structure_key(first := names.setdefault((alias, side), name)) != (
            make_structure_key(name)
        ):
            raise InputError(
                f"line {line} calls {alias!r} {name!r}, but it is already {first!r}. Each alias "
                "has one name. If the names come first, head the columns name and alias."
            )
    for line, (alias, name, side) in aliases:
        final = names.get((name, ""), name)
        if not side and make_structure_key(final) != make_structure_key(name):
            raise InputError(
                f"line {line} calls {alias!r} {name!r}, which is itself an alias of {final!r}. "
                "Give both one name, or add a column side with reference or prediction."
            )
