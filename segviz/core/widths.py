"""How wide a tube is at each voxel of its skeleton."""

import itertools

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, Points
from segviz.core.grid import Grid
from segviz.core.region import Region
from segviz.core.skeleton_graph import find_step_vectors, list_neighbour_steps

# As many directions as lie across a tube that runs along an axis.
_CHORDS_ACROSS = {2: 1, 3: 4}


def measure_widths(region: Region, points: Points, grid: Grid) -> Floats:
    """The mean of the region's shortest chords through each point, along axes and diagonals.

    Twice the distance to the wall could not tell a tube one voxel wide from one of two voxels.
    """
    box = boxes.grow(region.box, 1)
    mask = region.mask(box)
    inside, keys = mask.ravel(), (points - boxes.origin(box)) @ mask.strides
    steps = list_neighbour_steps(grid.ndim)
    steps = steps[len(steps) // 2 :]
    strides = np.linalg.norm(steps @ find_step_vectors(grid), axis=1)
    shortest = np.full((_CHORDS_ACROSS[grid.ndim], len(points)), np.inf)
    for jump, stride in zip(steps @ mask.strides, strides, strict=True):
        limits = shortest[-1] / stride - 1  # a longer chord would not be among the shortest
        ahead = _count_steps(inside, keys, jump, limits)
        chords = (ahead + 1 + _count_steps(inside, keys, -jump, limits - ahead)) * stride
        for rank in shortest:  # an insertion sort
            rank[:], chords = np.minimum(rank, chords), np.maximum(rank, chords)
    return np.asarray(shortest.mean(axis=0))


def _count_steps(inside: Mask, starts: Array, jump: int, limits: Floats) -> Array:
    """How many jumps from each start stay inside. Counting ends at each start's limit."""
    counts, walking = np.zeros(len(starts), int), np.flatnonzero(limits > 0)
    for count in itertools.count(1):
        walking = walking.compress(inside.take(starts.take(walking) + count * jump))
        if not len(walking):
            break
        counts[walking] = count
        walking = walking.compress(limits.take(walking) > count)
    return counts
