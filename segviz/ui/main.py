"""What every page shares, and which page is shown."""

from importlib import resources

import streamlit as st

from segviz.ui.widgets import navigation

_SCRIPTS = "".join(
    f'<script type="module" src="segviz/viewer/{name}.js"></script>'
    for name in ("focus", "patience", "typeahead")
)


def show() -> None:
    st.set_page_config("segviz", _read_file("icon.svg"), layout="wide")
    st.logo(_read_file("logo.svg"), size="large")
    st.html(f"<style>{_read_file('app.css')}</style>")
    with st.container(key="modules"):
        st.html(_SCRIPTS, unsafe_allow_javascript=True)
    st.navigation(list(map(navigation.make_page, navigation.PAGES)), position="top").run()


def _read_file(name: str) -> str:
    return (resources.files("segviz.ui") / name).read_text("utf-8")
