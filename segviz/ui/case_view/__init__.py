"""The open case, which Inspect, Review and Compare share."""

import lazy_loader

# The details need pandas and Plotly, for which the first picture must not wait.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["details"])
