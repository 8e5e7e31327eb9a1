"""The pages, and going from one to another."""

from collections.abc import Iterable
from functools import partial
from importlib import import_module
from typing import Any, Protocol, cast

import streamlit as st

from segviz.ui.state import access, browser
from segviz.ui.state.address import Address, Query
from segviz.ui.state.screen import get_screen
from segviz.ui.widgets import text

PAGES = ("inspect", "review", "compare", "learn")


class Page(Protocol):
    """What the module of each page has."""

    def read_address(self, query: Query) -> Iterable[str]:
        """Take an address into the state, and yield a sentence for each part that is unusable."""

    def show(self) -> None: ...

    def write_address(self) -> Address: ...


def make_page(name: str) -> Any:
    is_first = name == access.get_first_page()
    return st.Page(partial(run, name), title=name.capitalize(), url_path=name, default=is_first)


def switch_to(name: str) -> None:
    st.switch_page(make_page(name))


def run(name: str) -> None:
    scripts, screen = st.container(key="scripts"), get_screen()
    with scripts:
        if not browser.connect(name):
            return
    # A page's code is imported when it is first visited.
    page = cast(Page, import_module(f"segviz.ui.pages.{name}.page"))
    with st.container():
        if screen.has_wrong_key and not access.get_owners_launch():
            st.warning(
                "This link's key is not the server's, so its files stay closed. "
                "Open the link that `segviz view` printed last."
            )
        if screen.query is not None:
            for problem in list(page.read_address(screen.query)):
                st.toast(text.escape_markdown(problem), duration="infinite")
            screen.query = None
    with scripts:  # before the page, which may take long
        browser.show_address(page.write_address(), "" if name == access.get_first_page() else name)
    page.show()
