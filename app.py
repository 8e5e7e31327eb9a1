"""`streamlit run app.py` serves the samples and each visitor's own uploads, and no other file."""

import streamlit as st

from segviz.ui.main import show
from segviz.ui.routes import ROUTES

app = st.App(show, routes=ROUTES)
