"""What every page shares, and which page is shown."""

from importlib import resources

import streamlit as st

from segviz.ui.state import access, navigation

_FOCUS_SCRIPT = '<script type="module" src="segviz/viewer/focus.js"></script>'


def show() -> None:
    st.set_page_config("segviz", _read_file("icon.svg"), layout="wide")
    st.logo(_read_file("logo.svg"), size="large")
    st.html(f"<style>{_read_file('app.css')}</style>")
    with st.container(key="scripts"):
        st.html(_FOCUS_SCRIPT, unsafe_allow_javascript=True)
    if access.brought_wrong_key():
        st.warning(
            "This link's key is not the server's, so its files stay closed. "
            "Open the link that `segviz view` printed last."
        )
    page = st.navigation(list(map(navigation.make_page, navigation.PAGES)), position="top")
    access.place_key(is_shared=page.url_path == "learn")
    page.run()


def _read_file(name: str) -> str:
    return (resources.files("segviz.ui") / name).read_text("utf-8")
