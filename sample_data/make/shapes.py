"""Shapes as approximate signed distances: negative inside, positive outside."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy import ndimage
from scipy.interpolate import CubicSpline, PchipInterpolator
from skimage.draw import polygon2mask

from .grid import Array, Grid

Points = Sequence[Sequence[float]]
# Tubes are only computed this far from their surface.
REACH = 12.0


def spline(points: Points | Array, step: float, closed: bool = False) -> Array:
    """Return a smooth curve through the points, sampled about every `step`."""
    knots = np.array([*points, points[0]] if closed else points, dtype=float)
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(knots, axis=0), axis=1)))
    curve = CubicSpline(along, knots, bc_type="periodic" if closed else "natural")
    return np.asarray(curve(np.linspace(0, along[-1], max(2, int(along[-1] / step)))))


def ellipsoid(grid: Grid, centre: Sequence[float], radii: Sequence[float]) -> Array:
    squares = sum(((x - c) / r) ** 2 for x, c, r in zip(grid.coords, centre, radii, strict=True))
    return np.asarray((np.sqrt(squares) - 1) * min(radii))


def glow(grid: Grid, centre: tuple[float, float], radius: float) -> Array:
    return np.asarray(np.exp(-((ellipsoid(grid, centre, (radius, radius)) / radius + 1) ** 2)))


def capsules(grid: Grid, segments: Iterable[tuple[Array, Array]]) -> Array:
    """Return the union of tapering segments, each end given as (*position, radius)."""
    distance = np.full(grid.shape, REACH, np.float32)
    for start, end in segments:
        ends = np.array([start[:-1], end[:-1]])
        margin = max(start[-1], end[-1]) + REACH
        window = grid.window(ends.min(axis=0) - margin, ends.max(axis=0) + margin)
        offset = np.moveaxis(grid.coords[:, *window], 0, -1) - ends[0]
        axis = ends[1] - ends[0]
        along = np.clip(offset @ axis / (axis @ axis + 1e-9), 0, 1)
        radius = start[-1] + along * (end[-1] - start[-1])
        local = np.linalg.norm(offset - along[..., None] * axis, axis=-1) - radius
        distance[window] = np.minimum(distance[window], local)
    return distance


def tube(grid: Grid, *paths: Points) -> Array:
    """Return smooth tubes, each through a list of (*position, radius) knots."""
    return capsules(grid, (pair for path in paths for pair in pairwise(spline(path, 4))))


def signed_distance(mask: Array, spacing: Array) -> Array:
    outside = ndimage.distance_transform_edt(~mask, spacing.tolist())
    inside = ndimage.distance_transform_edt(mask, spacing.tolist())
    return ndimage.gaussian_filter(np.subtract(outside, inside), 1)


def loft(grid: Grid, outlines: Mapping[float, Points], caps: tuple[float, float]) -> Array:
    """Blend axial outlines, keyed by rising height, and round off the lower and upper ends."""
    heights = list(outlines)
    planes = []
    for outline in outlines.values():
        corners = (spline(outline, 3, closed=True) - grid.origin[:2]) / grid.spacing[:2]
        planes.append(signed_distance(polygon2mask(grid.shape[:2], corners), grid.spacing[:2]))
    z = grid.axes[2]
    blend = PchipInterpolator(heights, np.stack(planes, axis=-1), axis=2)
    distance = blend(np.clip(z, heights[0], heights[-1])).astype(np.float32)
    into_cap = np.maximum((heights[0] - z) / caps[0], (z - heights[-1]) / caps[1]).clip(0)
    shrink = 1 - np.sqrt((1 - into_cap**2).clip(0)) + (into_cap - 1).clip(0)
    return np.asarray(distance - distance.min(axis=(0, 1)) * shrink, np.float32)


def union(first: Array, second: Array, fillet: float = 4) -> Array:
    """Join two shapes with a rounded seam."""
    overlap = (1 - np.abs(first - second) / fillet).clip(0)
    return np.asarray(np.minimum(first, second) - overlap**2 * fillet / 4)


def carve(shape: Array, *others: Array, fillet: float = 6) -> Array:
    """Remove the other shapes from one, leaving rounded edges."""
    for other in others:
        shape = -union(-shape, other, fillet)
    return shape


def coverage(shape: Array) -> Array:
    """Return the share of each voxel that lies inside: the partial volume effect."""
    change_per_voxel = np.sqrt(sum(slope**2 for slope in np.gradient(shape)))
    return np.asarray((0.5 - shape / (change_per_voxel + 1e-3)).clip(0, 1))


def paint(image: Array, shape: Array, value: Array | float) -> None:
    image += coverage(shape) * (value - image)


def label_map(shapes: Sequence[Array]) -> Array:
    """Number the shapes from 1; later ones cover earlier ones."""
    labels = np.zeros(shapes[0].shape, np.uint8)
    for label, shape in enumerate(shapes, start=1):
        labels[shape < 0] = label
    return labels
