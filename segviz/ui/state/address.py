"""Views as the query of an address, and back. A field that has its default is left out."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, get_origin, get_type_hints
from urllib.parse import parse_qs, urlencode

import msgspec

Query = dict[str, list[str]]


@dataclass(frozen=True)
class Address:
    """The browser's Back button stops wherever ``step`` changed."""

    query: Query
    step: str = ""

    def __str__(self) -> str:
        return urlencode(self.query, doseq=True)


def parse_query(text: str) -> Query:
    return parse_qs(text.removeprefix("?"), keep_blank_values=True)


def get_last(query: Query, name: str) -> str | None:
    return query[name][-1] if query.get(name) else None


def write_view(view: Any, default: Any = None) -> Query:
    """The names of a dict are the user's or a lesson's, so the page writes those itself."""
    default, query = default or type(view)(), {}
    for name in _list_types(view):
        if (value := getattr(view, name)) != getattr(default, name):
            entries = value if isinstance(value, list) else [value]
            query[name] = [_spell(entry) for entry in entries] or [""]
    return query


def read_view(query: Query, view: Any, default: Any = None) -> Iterator[str]:
    """Make the view what the query says. Yield a sentence for each value that it cannot take."""
    default = default or type(view)()
    for name, kind in _list_types(view).items():
        setattr(view, name, getattr(default, name))
        if texts := query.get(name):
            given = list(filter(None, texts)) if get_origin(kind) is list else texts[-1]
            try:
                setattr(view, name, given if kind == str | None else _convert(given, kind))
            except msgspec.ValidationError:
                yield f"The address gives {name} as {texts[-1]!r}, which it cannot be."


def _convert(given: object, kind: Any) -> object:
    return msgspec.convert(given, kind, strict=False)


def _list_types(view: Any) -> dict[str, Any]:
    types = get_type_hints(type(view), include_extras=True)
    return {x.name: types[x.name] for x in fields(view) if get_origin(types[x.name]) is not dict}


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
