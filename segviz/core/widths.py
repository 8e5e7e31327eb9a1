"""How wide a tube is at each voxel of its skeleton."""

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Floats, Points
from segviz.core.grid import Grid
from segviz.core.region import Region
from segviz.core.skeleton_graph import find_step_vectors, list_neighbour_steps


def measure_widths(region: Region, points: Points, grid: Grid) -> Floats:
    """The shortest chord of the region through each of its points, along axes and diagonals.

    Twice the distance to the wall could not tell a tube one voxel wide from one of two voxels.
    """
    box = boxes.grow(region.box, 1)
    mask = region.mask(box)
    inside, keys = mask.ravel(), (points - boxes.origin(box)) @ mask.strides
    steps = list_neighbour_steps(grid.ndim)
    steps = steps[len(steps) // 2 :]
    strides = np.linalg.norm(steps @ find_step_vectors(grid), axis=1)
    widths = np.full(len(points), np.inf)
    for jump, stride in zip(steps @ mask.strides, strides, strict=True):
        chords = np.full(len(points), stride)
        for signed_jump in (jump, -jump):
            walking, places = np.arange(len(points)), keys
            while len(walking):
                places = places + signed_jump
                goes_on = inside[places] & (chords[walking] < widths[walking])
                walking, places = walking[goes_on], places[goes_on]
                chords[walking] += stride
        np.minimum(widths, chords, out=widths)
    return widths
