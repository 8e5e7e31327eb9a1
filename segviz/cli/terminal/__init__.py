"""Writing to the terminal. Names from files are never taken as markup or control codes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
