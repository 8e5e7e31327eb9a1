"""What the pages' views of objects share."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from segviz.formatting.numbers import format_amount
from segviz.formatting.tables import to_csv
from segviz.results import Results
from segviz.ui.state.screen import get_screen
from segviz.ui.state.views import RowView
from segviz.ui.widgets.progress import show_progress
from segviz.ui.widgets.tables import offer_table_download

OUTLINE_COLOURS = "Blue is found, orange missed, yellow spurious, green split and pink merged."


def load_objects(results: Results, view: RowView) -> bool:
    """Say whether the objects are at hand. A run that has not kept them waits to be asked."""
    if results.info.has_objects:
        return True
    if not view.finds_objects or get_screen().is_partial:
        st.info(
            "The objects of these masks are their connected components. To find them, segviz "
            "reads the masks again, once all cases are scored."
        )
        st.button(
            "Find the objects",
            type="primary",
            disabled=get_screen().is_partial,
            on_click=setattr,
            args=[view, "finds_objects", True],
        )
        return False
    with show_progress() as progress:
        results.find_objects(progress=progress)
    return True


def format_object_size(size: float, unit: str) -> str:
    return f"{format_amount(int(size) if size.is_integer() else size)} {unit}"


def offer_objects(tabulate: Callable[[], pd.DataFrame], name: str) -> None:
    offer_table_download(
        lambda: to_csv(tabulate()), f"{name} objects", label="Download the objects"
    )
