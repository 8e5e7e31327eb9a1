"""The area of the surface element in each 2×2(×2) neighbourhood of a mask.

Bit ``i`` of a neighbourhood's code is its voxel ``i`` in C order.
"""

import math
from functools import cache, lru_cache

import numpy as np
import skimage

from segviz.core.arrays import Floats


@lru_cache(16)
def tabulate_areas(spacing: tuple[float, ...]) -> Floats:
    """Marching-cubes area (marching-squares length in 2D), indexed by code."""
    if len(spacing) == 2:
        return _tabulate_lengths(*spacing)
    stretch = math.prod(spacing) / np.array(spacing)
    return np.asarray(np.linalg.norm(_compute_triangle_normals() * stretch, axis=2).sum(axis=1))


def _tabulate_lengths(height: float, width: float) -> Floats:
    corner_cut = math.hypot(height, width) / 2
    table = np.array([corner_cut * (code.bit_count() % 2) for code in range(16)])
    table[[0b0011, 0b1100]] = width
    table[[0b0101, 0b1010]] = height
    table[[0b0110, 0b1001]] = 2 * corner_cut
    return table


@cache
def _compute_triangle_normals() -> Floats:
    """Per code, up to five normals, each as long as its triangle is large at unit spacing."""
    normals = np.zeros((256, 5, 3))
    for code in range(1, 255):
        # A mask and its complement must share one surface.
        sparse = code if code.bit_count() <= 4 else 255 - code
        cube = ((sparse >> np.arange(8)) & 1).reshape(2, 2, 2)
        vertices, faces, _, _ = skimage.measure.marching_cubes(cube, 0.5, method="lorensen")
        a, b, c = vertices[faces].transpose(1, 0, 2)
        normals[code, : len(faces)] = np.cross(b - a, c - a) / 2
    return normals
