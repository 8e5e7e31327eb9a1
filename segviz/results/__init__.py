"""The results of a run, and its records as tables. They load on first use, as they need pandas."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
