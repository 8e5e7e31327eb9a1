"""What every server would load for itself. The process that they are forked from imports this."""

import gc
from importlib import import_module
from pkgutil import walk_packages

import numpy as np

import segviz as sv
from segviz import lessons, ui

LIBRARIES = ["nibabel", "pydicom", "pyarrow", "scipy.stats", "uvicorn", "plotly.graph_objects"]

for name in ["tests.browser.servers", "segviz.cli", *LIBRARIES]:
    import_module(name)
for package in (lessons, ui):
    for module in walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)

# Numba loads each compiled function when it is first called.
for shape in ((8, 8), (8, 8, 8)):
    mask = np.pad(np.ones(shape, np.uint8), 2)
    sv.score(mask, np.roll(mask, 1, 0), tau=1)

gc.freeze()  # or each fork's collector would walk through, and so copy, all of it
