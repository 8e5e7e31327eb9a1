"""The loops that 3D masks need compiled. They load on first use, so 2D never waits for Numba."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
