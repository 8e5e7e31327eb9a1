"""What every page shares, and which page is shown."""

from pathlib import Path

import streamlit as st

from segviz.ui import access
from segviz.ui.inspect import page as inspect_page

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
    pages = [st.Page(inspect_page.show, title="Inspect", url_path="inspect", default=True)]
    st.navigation(pages, position="top").run()
