"""A network's probability map for the fundus photograph of `vessels`."""

from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.special import expit

from .files import write_picture
from .shapes import glow, tube
from .vessels import CUTS, TWIGS, field_of_view, retina


def write(root: Path) -> None:
    grid, trees, faintness = retina()
    probability = 0.4 * expit(-1.6 * (tube(grid, *TWIGS) - 0.5))
    for tree, radii in trees:
        distance = tree.draw(grid, radii) + 0.15 * grid.noise(9)
        calibre = ndimage.gaussian_filter(ndimage.maximum_filter(-distance, 7), 2)
        sureness = expit(5 * (calibre - 1.15 - 0.25 * faintness))
        peak = sureness + (1 - sureness) * (0.35 + 0.06 * grid.noise(24))
        # A halo around every vessel makes a low threshold cost overlap.
        probability = np.maximum(probability, peak * expit(1.25 * (1.15 - distance)))
    probability *= 1 - 0.68 * sum(glow(grid, cut, 9) for cut in CUTS)
    streaks = np.exp(-60 * grid.noise(30) ** 2) * expit(4 * (grid.noise(36) - 1.1))
    probability = np.maximum(probability, 0.27 * ndimage.gaussian_filter(streaks, 1))
    probability = ndimage.gaussian_filter(probability, 0.5) * (field_of_view(grid) < 0)
    write_picture(root / "vessels" / "probability.png", np.round(255 * probability))
