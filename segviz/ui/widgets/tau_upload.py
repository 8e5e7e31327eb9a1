"""A table of tolerances, whose content goes into the field of tau beside it."""

from collections.abc import Callable

import streamlit as st

from segviz.scoring.tau_file import TABLE_SUFFIXES, read_tau_file
from segviz.ui.state.binding import attempt, make_key, renew
from segviz.ui.widgets import text
from segviz.ui.widgets.uploads import as_file


def offer_tau_upload(name: str, take: Callable[[str], None]) -> None:
    """The uploader is emptied at once, so that it never names a file whose values were edited."""
    key = make_key(name)

    def read() -> None:
        if upload := st.session_state.get(key):
            attempt(name, lambda: take(str(read_tau_file(as_file(upload)))))
            renew(name)

    st.file_uploader(
        "A table of tolerances",
        list(TABLE_SUFFIXES),
        key=key,
        on_change=read,
        help="Give one row per organ, with its name and its tau. A row called default applies to "
        "all other organs.",
    )
    text.show_refusal(name)
