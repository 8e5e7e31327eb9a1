"""The pages, and going from one to another."""

from functools import partial
from importlib import import_module
from typing import Any

import streamlit as st

from segviz.ui import access

PAGES = ("inspect", "review", "compare", "learn")


def page(name: str) -> Any:
    launch = access.owners_launch()
    first = "review" if launch and launch.opens_on_review else "inspect"
    return st.Page(
        partial(_run, name), title=name.capitalize(), url_path=name, default=name == first
    )


def switch_to(name: str, **query: str) -> None:
    st.switch_page(page(name), query_params=query)


def _run(name: str) -> None:
    """A page's code is imported when it is first visited."""
    import_module(f"segviz.ui.{name}.page").show()
