"""What every page shares, and which page is shown."""

from pathlib import Path

import streamlit as st

from segviz.ui.state import access, navigation

_HERE = Path(__file__).parent
_FOCUS_SCRIPT = '<script type="module" src="segviz/viewer/focus.js"></script>'


def show() -> None:
    st.set_page_config("segviz", str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "logo.svg"), size="large")
    st.html(_HERE / "app.css")
    with st.container(key="scripts"):
        st.html(_FOCUS_SCRIPT, unsafe_allow_javascript=True)
    if access.brought_wrong_key():
        st.warning(
            "This link's key is not the server's, so its files stay closed. "
            "Open the link that `segviz view` printed last."
        )
    page = st.navigation(list(map(navigation.page, navigation.PAGES)), position="top")
    access.place_key(is_shared=page.url_path == "learn")
    page.run()
