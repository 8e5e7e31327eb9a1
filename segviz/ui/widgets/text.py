"""Showing words that came from users or their files. Streamlit's labels would render them."""

import re
from collections.abc import Callable, Iterable

import streamlit as st

from segviz.core.errors import InputError

Remedy = tuple[str, str]


def escape_markdown(text: str) -> str:
    """Text that Markdown leaves alone."""
    return re.sub(r"([^\w\s]|_)", r"\\\1", text)


def show_quiet(text: str, key: str) -> None:
    with st.container(key=f"quiet-{key}"):
        st.text(text, width="stretch")


def show_note(
    text: str, remedies: Iterable[Remedy], key: str, apply: Callable[[Remedy], None] | None
) -> None:
    """A remark, with a button for each option that would overrule it."""
    with st.container(key=f"note-{key}", horizontal=True, vertical_alignment="center"):
        st.text(text, width="stretch")
        _offer_remedies(remedies, key, apply)


def show_problem(
    error: InputError, key: str, apply: Callable[[Remedy], None] | None = None
) -> None:
    with st.container(key=f"problem-{key}"):
        st.text(str(error), width="stretch")
        if apply and error.remedies:
            with st.container(horizontal=True):
                _offer_remedies(error.remedies, key, apply)


def _offer_remedies(
    remedies: Iterable[Remedy], key: str, apply: Callable[[Remedy], None] | None
) -> None:
    for index, (option, value) in enumerate(remedies if apply else ()):
        label = option.capitalize() if value == "true" else f"Use {option} {value}"
        st.button(
            escape_markdown(label),
            key=f"remedy-{key}-{index}",
            on_click=apply,
            args=[(option, value)],
        )
