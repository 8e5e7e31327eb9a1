"""Scoring a long organ only on the slices that its reference spans, as FLARE22 does."""

import math

import numpy as np

from segviz.core import boxes
from segviz.core.axial import find_axial_axis
from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.core.messages import Option
from segviz.core.region import Region


def find_unscored_slices(reference: Region, grid: Grid) -> Region:
    """Find the axial slices before the reference's first one, and from its last one on.

    The challenge's script drops that last slice too, and its numbers depend on it. A reference of
    a single slice keeps it, since nothing would be left to score.
    """
    if grid.ndim != 3 or not reference.size:
        return Region.empty(grid.ndim)
    axis = find_axial_axis(grid, by_spacing=False)
    if axis is None:
        raise InputError(
            "Some organs are scored only on the axial slices of their reference, but these arrays "
            "do not show which axis runs through the slices. Name the axes with ",
            Option("axes", "xyz"), " or ", Option("axes", "zyx"), ".",
        )  # fmt: skip
    first, last = reference.box[axis].start, reference.box[axis].stop - 1
    is_unscored = np.ones(grid.shape[axis], np.uint8)
    is_unscored[first : max(last, first + 1)] = 0
    along_axis = is_unscored.reshape([-1 if each == axis else 1 for each in range(3)])
    size = int(is_unscored.sum()) * math.prod(grid.shape) // grid.shape[axis]
    return Region(boxes.whole(grid.shape), np.broadcast_to(along_axis, grid.shape), 1, size)
