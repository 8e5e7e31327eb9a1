"""The Streamlit app. It loads on first use, so that the other commands need no Streamlit."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
