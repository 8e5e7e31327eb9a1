"""`streamlit run app.py` serves the samples and each visitor's own uploads, and no other file."""

import streamlit as st
from starlette.middleware import Middleware

from segviz.ui.main import show
from segviz.ui.routes import ROUTES
from segviz.ui.serving.proxies import BasePath

app = st.App(show, routes=ROUTES, middleware=[Middleware(BasePath)])
