"""Imperfect outlines of a heart, and the failures that can be planted in them."""

import numpy as np
from scipy import ndimage
from skimage.morphology import remove_small_objects

from .grid import Array
from .heart import Heart
from .shapes import carve, ellipsoid, label_map, tube, union

NAMES = ("right ventricle", "myocardium", "left ventricle")
# The labels that each fault is planted in. Their neighbours may suffer too.
FAULTS = {
    "missed": (1,),
    "island": (1,),
    "severed": (2,),
    "hole": (3,),
    "too thick": (2,),
    "too thin": (2,),
    "shifted": (1, 2, 3),
    "confused": (1,),
    "swapped": (1, 3),
    "mirrored": (1, 2, 3),
    "leak": (1,),
}


def outline(heart: Heart, wobble: float = 0, fault: str | None = None) -> Array:
    """Return a label map whose boundaries stray by about `wobble` mm, with at most one fault."""
    grid, radius = heart.grid, heart.radius
    right, outer, left = (
        shape + wobble * (grid.noise(26) + 0.3 * grid.noise(9)).clip(-1.8, 1.8)
        for shape in (heart.right, heart.outer, heart.left)
    )
    # The right ventricle always meets the septum, and the ring stays closed.
    septum = (heart.outer < 3) & (heart.right < (-heart.outer).clip(0))
    right = np.where(septum, -1, right)
    outer = np.minimum(outer, left - 4)
    match fault:
        case "missed":
            right = np.ones(grid.shape)
        case "island":  # Bright fluid in the stomach looks like blood.
            island = ellipsoid(grid, (radius + 58, 32), (7, 8.5)) + 0.8 * grid.noise(9)
            right = np.minimum(right, island)
        case "severed":
            gap = tube(grid, [(0, 0, 3), (-10, radius + 20, 6)])
            outer = carve(outer, gap, fillet=4)
        case "too thick":
            outer, left = outer - 3.2, left + 1.8
        case "too thin":
            outer, left = np.minimum(outer + 2.4, left - 4.8), left - 1.8
        case "leak":  # Through the thin free wall and into the liver.
            row, column = max(grid.coords[:, heart.right < 0].T, key=lambda at: at[0] - at[1] / 2)
            spill = tube(
                grid, [(row - 4, column, 5), (row + 7, column - 2, 5), (row + 20, column, 12)]
            )
            right = union(right, spill + 0.9 * grid.noise(11))
    labels = label_map([right, outer, left])
    # Wobble can pinch a few pixels off the horns of the right ventricle.
    labels[(labels == 1) & ~remove_small_objects(labels == 1, max_size=20)] = 0
    match fault:
        case "shifted":
            labels = ndimage.shift(labels, (3, -3), order=0)
        case "hole":
            hole = ellipsoid(grid, (0.1 * radius, 0.2 * radius), (7, 8.5)) + 0.7 * grid.noise(9)
            labels[hole < 0] = 0
        case "confused":
            labels[(labels == 1) & (grid.coords[0] + 2 * grid.noise(20) < -6)] = 3
        case "swapped":
            labels = np.array([0, 3, 2, 1], np.uint8)[labels]
        case "mirrored":
            labels = np.fliplr(labels)
    return labels
