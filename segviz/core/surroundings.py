"""The voxels within some distance of a region."""

import math
from itertools import product

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Mask
from segviz.core.boxes import Box
from segviz.core.grid import Grid
from segviz.core.region import Region
from segviz.core.surface import TAU_SLACK

_RUNS_PER_VOXEL = 10  # with more to paint than this, a distance transform is quicker


def find_surroundings(region: Region, grid: Grid, distance: float) -> tuple[Box, Mask]:
    """Mark the voxels whose centre is at most ``distance`` from a centre of the region's own.

    Each run of the region is painted once per row that it reaches, so the cost follows the
    surface. A distance transform of a whole CT would take gigabytes.
    """
    limit, shape = distance * TAU_SLACK, np.array(grid.shape)
    reach = np.minimum(limit / np.array(grid.spacing), shape - 1).astype(int)
    low, high = boxes.origin(region.box) - reach, boxes.end(region.box) + reach
    box = boxes.between(np.maximum(low, 0).tolist(), np.minimum(high, shape).tolist())
    mask = region.mask(box)
    *others, ends = np.nonzero(np.diff(mask, prepend=False, append=False))
    rows, starts, stops = np.array(others)[:, ::2], ends[::2], ends[1::2]
    offsets = [range(-each, each + 1) for each in reach[:-1]]
    if math.prod(map(len, offsets)) * (len(starts) + 100) > _RUNS_PER_VOXEL * mask.size:
        from scipy.ndimage import distance_transform_edt

        return box, distance_transform_edt(~mask, grid.spacing) <= limit
    *across, width = mask.shape
    steps = np.zeros(math.prod(across) * (width + 1), np.int32)
    for offset in product(*offsets):
        left = limit**2 - np.square(np.multiply(offset, grid.spacing[:-1])).sum()
        if left >= 0:
            moved = rows + np.array(offset)[:, None]
            kept = ((moved >= 0) & (moved < np.array(across)[:, None])).all(axis=0)
            line = np.ravel_multi_index(tuple(moved[:, kept]), across) * (width + 1)
            margin = int(min(math.sqrt(left) / grid.spacing[-1], width))
            np.add.at(steps, line + np.maximum(starts[kept] - margin, 0), np.int32(1))
            np.add.at(steps, line + np.minimum(stops[kept] + margin, width), np.int32(-1))
    return box, np.cumsum(steps, out=steps).reshape(*across, width + 1)[..., :-1] > 0
