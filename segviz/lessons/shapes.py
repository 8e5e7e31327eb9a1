"""The shapes that scenes are drawn with. Places are (row, column)."""

import numpy as np

from segviz.core.arrays import Floats, Mask

Shape = tuple[int, int]
Place = tuple[float, float]


def measure_distance(shape: Shape, centre: Place) -> Floats:
    rows, columns = np.indices(shape)
    return np.asarray(np.hypot(rows - centre[0], columns - centre[1]))


def draw_disc(shape: Shape, centre: Place, radius: float) -> Mask:
    return measure_distance(shape, centre) <= radius


def draw_box(shape: Shape, top: int, left: int, height: int, width: int) -> Mask:
    mask = np.zeros(shape, bool)
    mask[max(top, 0) : top + height, max(left, 0) : left + width] = True
    return mask


def draw_stroke(shape: Shape, points: list[Place], radius: float) -> Mask:
    """The pixels whose centres lie within ``radius`` of a line through the points."""
    rows, columns = np.indices(shape)
    mask = np.zeros(shape, bool)
    for (y0, x0), (y1, x1) in zip(points, points[1:] or points, strict=False):
        down, across = y1 - y0, x1 - x0
        along = ((rows - y0) * down + (columns - x0) * across) / (down**2 + across**2 or 1)
        along = np.clip(along, 0, 1)
        mask |= np.hypot(rows - y0 - along * down, columns - x0 - along * across) <= radius
    return mask


def select_nearest(candidates: Mask, order: Floats, count: int) -> Mask:
    """Exactly ``count`` of the candidates: those that come first in ``order``."""
    mask = np.zeros(candidates.shape, bool)
    mask.flat[np.argsort(np.where(candidates, order, np.inf), None, "stable")[:count]] = True
    return mask


def draw_tree(thickening: float = 0, *, has_twig: bool = True) -> Mask:
    """A forked vessel in a picture of 128×128."""
    shape = (128, 128)
    mask = draw_stroke(shape, [(70, 10), (64, 36), (62, 56)], 6 + thickening)
    mask |= draw_stroke(shape, [(62, 56), (44, 80), (36, 116)], 4 + thickening)
    mask |= draw_stroke(shape, [(62, 56), (84, 78), (94, 116)], 4 + thickening)
    if has_twig:
        mask |= draw_stroke(shape, [(64, 34), (34, 38), (12, 58)], 1.5)
    return mask
