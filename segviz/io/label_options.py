"""The text of the options ``map`` and ``labels``."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, make_spelling_key, parse_label, refuse_repeated_keys
from segviz.core.messages import Option
from segviz.io.file import File

SHARED, ALL = "shared", "all"
"""The words that ``labels`` takes in place of a list."""
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")

Selection = list[tuple[str, tuple[LabelKey, ...]]]
"""The labels to score: for each, the name given to it and its members."""


def split_map(given: Any) -> tuple[Any, File | None]:
    """Part the pairs that ``map`` was given from its table of aliases."""
    if isinstance(given, File):
        return None, given
    if isinstance(given, os.PathLike):
        return None, File.at(given)
    if not (isinstance(given, str) and names_table(given)):
        return given, None
    if os.path.isfile(given):  # noqa: PTH113, since Path raises at a text that is too long
        return None, File.at(given)
    entries = given.split(",")
    first, *others = filter(names_table, entries)
    if others:
        raise InputError(Option("map"), " takes one table of aliases. Join the tables.")
    entries.remove(first)
    return ",".join(entries) or None, File.at(first.strip())


def names_table(text: str) -> bool:
    return any(entry.strip().lower().endswith(_TABLE_SUFFIXES) for entry in text.split(","))


def parse_map(given: Mapping[Any, Any] | str | None) -> dict[LabelKey, LabelKey]:
    if not isinstance(given, str):
        return {parse_label(old): parse_label(new) for old, new in (given or {}).items()}
    pairs = [re.split(r"[=:]", entry) for entry in given.split(",")]
    if any(len(pair) != 2 or not all(map(str.strip, pair)) for pair in pairs):
        raise InputError(
            "map takes predicted=reference pairs, such as 60=61,61=60, or a table of aliases in "
            f"a CSV or xlsx file; not {given!r}."
        )
    moves = [(parse_label(old), parse_label(new)) for old, new in pairs]
    refuse_repeated_keys("map", moves, make_spelling_key)
    return dict(moves)


def parse_scope(labels: object) -> str:
    """Give ``shared`` or ``all`` if that word is the whole option."""
    word = labels.strip().lower() if isinstance(labels, str) else ""
    return word if word in (SHARED, ALL) else ""


def parse_selection(labels: Any) -> Iterator[tuple[str, tuple[LabelKey, ...]]]:
    entries: list[tuple[Any, Any]]
    if isinstance(labels, Mapping):
        entries = list(labels.items())
    else:
        is_several = isinstance(labels, Iterable) and not isinstance(labels, str)
        text = ",".join(map(str, labels)) if is_several else str(labels)
        entries = [entry.rpartition("=")[::2] for entry in text.split(",")]
    for name, members in entries:
        is_listed = isinstance(members, Iterable) and not isinstance(members, str)
        keys = tuple(map(parse_label, members if is_listed else str(members).split("+")))
        if not keys or "" in keys or any(isinstance(key, int) and key < 0 for key in keys):
            raise InputError(
                "labels takes numbers, names and unions, such as 1,liver,tumour=2+3, or the word "
                f"shared or all; not {labels!r}."
            )
        yield str(name).strip(), keys


def join_members(members: Iterable[LabelKey]) -> str:
    """What looks like a union may be one name, such as ``CTV+5mm``."""
    return "+".join(map(str, members))


def list_chosen_names(selection: Selection | None) -> list[str]:
    """List every name that the selection may refer to."""
    entries = [members for _, members in selection or ()]
    names = [key for members in entries for key in members if isinstance(key, str)]
    return names + [join_members(x) for x in entries if len(x) > 1 and isinstance(x[0], str)]


def quote_name(name: str) -> str:
    """Spell a name without the signs that would part an option's text. It still matches."""
    quoted = re.sub(r"\s*[,=:]\s*", " ", name).strip()
    if quoted.startswith("+") or quoted.endswith("+") or "++" in quoted:
        quoted = " ".join(quoted.replace("+", " plus ").split())
    is_misread = isinstance(parse_label(quoted), int) or parse_scope(quoted) or names_table(quoted)
    return f"{quoted}_" if is_misread else quoted


def format_names(names: Iterable[str]) -> str:
    return ",".join(map(quote_name, names))
