"""Widgets that show a piece of the state and change it. They hold nothing themselves."""

from collections.abc import Callable, Iterable, MutableMapping
from functools import partial
from typing import Any

import streamlit as st

from segviz.core.errors import InputError
from segviz.ui.state.screen import Field, get_screen


def link(
    name: str,
    value: object,
    take: Callable[[Any], None],
    *,
    among: Iterable[object] | None = None,
    keyword: str = "value",
) -> dict[str, Any]:
    """Give the arguments of a widget that shows ``value``.

    A select box or radio has its options ``among``. Other widgets take the value as ``keyword``.
    If ``take`` refuses a new value, its error stands in the screen's ``problems`` under the name.
    """
    fields, options = get_screen().fields, None if among is None else list(among)
    field = fields.setdefault(key := make_key(name), Field(value, value))
    if _take_edit(name, key, field, take):
        st.rerun()  # the run that should have taken it was stopped by the next event
    if field.shown != value or (options is not None and field.start not in (None, *options)):
        # Setting the old widget would not do. One in a closed popover never hears of it, and the
        # browser goes on sending its old value, which would pass for an edit.
        del fields[key]
        renew(name)
        field = fields[key := make_key(name)] = Field(value, value)
    if key not in st.session_state:  # it is new, or Streamlit has forgotten it
        field.start = value
    shown = {keyword: field.start}
    if options is not None:
        index = None if field.start is None else options.index(field.start)
        shown = {"options": options, "index": index}
    return shown | {"key": key, "on_change": partial(_take_edit, name, key, field, take)}


def _take_edit(name: str, key: str, field: Field, take: Callable[[Any], None]) -> bool:
    # A widget that Streamlit has forgotten seems changed while the browser still shows it.
    if (edited := st.session_state.get(key, field.shown)) == field.shown:
        return False
    attempt(name, take, edited)
    field.shown = edited
    return True


def bind(view: object, field: str, **how: Any) -> dict[str, Any]:
    name = f"{type(view).__name__}-{field}"
    return link(name, getattr(view, field), partial(setattr, view, field), **how)


def bind_entry(
    name: str, entries: MutableMapping[str, Any], entry: str, default: object = "", **how: Any
) -> dict[str, Any]:
    take = partial(entries.__setitem__, entry)
    return link(f"{name}-{entry}", entries.get(entry, default), take, **how)


def attempt(name: str, change: Callable[..., None], *arguments: object) -> None:
    problems = get_screen().problems
    problems.pop(name, None)
    try:
        change(*arguments)
    except InputError as error:
        problems[name] = error.with_traceback(None)  # whose frames may hold a whole case


def make_key(name: str) -> str:
    screen = get_screen()
    return f"{name}-{screen.page}-{screen.generations[name]}"


def renew(name: str) -> None:
    """Replace the widgets of this name, and so clear what the browser remembers of them."""
    get_screen().generations[name] += 1
