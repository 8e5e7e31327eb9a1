"""Showing words that came from users or their files. Streamlit's labels would render them."""

import re
from collections.abc import Callable, Iterable

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, Option, word_message
from segviz.ui.state.screen import get_screen


def escape_markdown(text: str) -> str:
    """Make text that Markdown leaves alone."""
    return re.sub(r"([^\w\s]|_)", r"\\\1", text)


def show_quiet(text: str, key: str) -> None:
    with st.container(key=f"quiet-{key}"):
        st.text(text, width="stretch")


def show_note(
    text: str, remedies: Iterable[Option], key: str, apply: Callable[[Option], None] | None
) -> None:
    """Show a remark, with a button for each option that would overrule it."""
    with st.container(key=f"note-{key}", horizontal=True, vertical_alignment="center"):
        st.text(text, width="stretch")
        offer_remedies(remedies, key, apply)


def show_problem(
    error: InputError, key: str, apply: Callable[[Option], None] | None = None
) -> None:
    with st.container(key=f"problem-{key}"):
        st.text(word_message(error.message, FrontEnd.APP), width="stretch")
        if apply and error.remedies:
            with st.container(horizontal=True):
                offer_remedies(error.remedies, key, apply)


def show_refusal(name: str, apply: Callable[[Option], None] | None = None) -> None:
    """Show why the last value given to a field or a form was not taken."""
    if error := get_screen().problems.get(name):
        show_problem(error, name, apply)


def show_gone(noun: str, picker: str) -> None:
    """A sample must never stand in for the visitor's own data."""
    error = InputError(
        f"The {noun} of this address is not open here. Uploads last as long as their tab, and "
        "files on the server need the link that segviz printed when it opened them. "
        f"Open your files again, or choose something else under “{picker}”."
    )
    show_problem(error, "gone")


def show_toast(error: InputError, start: str = "") -> None:
    """Show an error that has no place on the page. It stays until it is dismissed."""
    st.toast(
        escape_markdown(start + word_message(error.message, FrontEnd.APP)), duration="infinite"
    )


def offer_remedies(
    remedies: Iterable[Option], key: str, apply: Callable[[Option], None] | None
) -> None:
    for index, option in enumerate(remedies if apply else ()):
        label = f"Use {option.name} {option.value}"
        if option.value is True:
            label = option.name.capitalize()
        st.button(
            escape_markdown(label),
            key=f"remedy-{key}-{index}",
            on_click=apply,
            args=[option],
        )
