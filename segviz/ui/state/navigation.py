"""The pages, and going from one to another."""

from functools import partial
from importlib import import_module
from typing import Any

import streamlit as st

from segviz.ui.state import access

PAGES = ("inspect", "review", "compare", "learn")
_RESUMED = ("compare", "learn")
_FLEETING = (access.KEY_PARAMETER, "cohort", "model", "case", "label")


def make_page(name: str) -> Any:
    launch = access.get_owners_launch()
    first = "review" if launch and launch.opens_on_review else "inspect"
    return st.Page(
        partial(_run, name), title=name.capitalize(), url_path=name, default=name == first
    )


def switch_to(name: str, **query: str) -> None:
    st.switch_page(make_page(name), query_params=query)


def _resume(name: str) -> None:
    """Changing the page clears the address, so a page's choices are put back on return."""
    state, key = st.session_state, f"address-{name}"
    if state.get("last_page") != name and not set(st.query_params) - {access.KEY_PARAMETER}:
        st.query_params.update(state.get(key, {}))
    state[key] = {each: value for each, value in st.query_params.items() if each not in _FLEETING}


def _run(name: str) -> None:
    """A page's code is imported when it is first visited."""
    if name in _RESUMED:
        _resume(name)
    st.session_state["last_page"] = name
    import_module(f"segviz.ui.pages.{name}.page").show()
