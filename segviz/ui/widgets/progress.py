"""A progress bar that appears only when the work is slow."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from segviz.core.progress import Progress

_PATIENCE = 0.25  # seconds between updates, and before the first


@contextmanager
def show_progress(*, at_once: bool = False) -> Iterator[Progress]:
    """With ``at_once`` every step is shown, for work whose single steps are long."""
    slot, shown_at = st.empty(), time.monotonic()

    def report(share: float, text: str) -> None:
        nonlocal shown_at
        if at_once or time.monotonic() - shown_at > _PATIENCE:
            slot.progress(share, text)
            shown_at = time.monotonic()

    yield report
    slot.empty()
