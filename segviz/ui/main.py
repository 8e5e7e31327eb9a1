"""What every page shares, and which page is shown."""

from functools import partial
from importlib import import_module
from pathlib import Path

import streamlit as st

from segviz.ui import access

_PAGES = ("inspect", "review")
_HERE = Path(__file__).parent


def show() -> None:
    st.set_page_config("segviz", str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "logo.svg"), size="large")
    st.html(_HERE / "app.css")
    if access.brought_wrong_key():
        st.warning(
            "This link's key is not the server's, so its files stay closed. "
            "Open the link that `segviz view` printed last."
        )
    launch = access.owners_launch()
    first = "review" if launch and launch.cohorts and not launch.subjects else "inspect"
    pages = [
        st.Page(partial(_run, name), title=name.capitalize(), url_path=name, default=name == first)
        for name in _PAGES
    ]
    page = st.navigation(pages, position="top")
    access.keep_key_in_address()
    page.run()


def _run(name: str) -> None:
    """A page's code is imported when it is first visited."""
    import_module(f"segviz.ui.{name}.page").show()
