"""A run: its plan, the one pipeline that scores it, and where it is saved."""

import lazy_loader

# joblib takes longer to load than most runs of one case take.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
