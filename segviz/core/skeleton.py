"""The three skeletons that clDice can be taken on."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy
import skimage

from segviz.core import boxes, compiled
from segviz.core.arrays import Array, Floats, Mask, Points, find_sparse, protect, unravel_points
from segviz.core.grid import Grid, match_axes
from segviz.core.region import Region
from segviz.core.thinning_2d import thin_picture
from segviz.core.tree import Tree

Method = Literal["thinning", "skimage", "peeled"]
_IMPORTING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Skeleton voxels, and whether the other mask covers each.

    ``erosions`` is how many the peeled skeleton needs to reach the thickest structure's centre.
    A metric that does not count voxels gives each voxel's length in ``lengths``, or the number of
    its branch in ``branches``.
    """

    points: Points
    covered: Mask
    erosions: float = 0
    lengths: Floats | None = None
    branches: Array | None = None

    def __post_init__(self) -> None:
        protect(self.points, self.covered)

    @property
    def size(self) -> int:
        return len(self.points)

    @property
    def covered_size(self) -> int:
        return int(np.count_nonzero(self.covered))


def trace_skeleton(region: Region, other: Region, grid: Grid, method: Method) -> Skeleton:
    box, erosions = boxes.grow(region.box, 1), 0.0
    if not region.size:
        points = region.points()
    elif method == "peeled":
        # As in the clDice loss, nothing erodes from the edge of the picture.
        box = boxes.intersect(box, boxes.whole(grid.shape))
        ridge, erosions = _peel(region.mask(box))
        points = _list_points(ridge, box)
    elif method == "skimage" or grid.ndim == 2:
        points = _list_points(_skeletonize(region.mask(box)), box)
    else:
        points = _thin_anatomically(region, grid)
    return Skeleton(points, other.contains(points), erosions)


class SkeletonCache:
    """A reference's skeletons and trees by label, which every prediction of it can use."""

    def __init__(self) -> None:
        self._traced: dict[tuple[object, ...], tuple[Region, Skeleton]] = {}
        self._trees: dict[tuple[object, ...], Tree] = {}

    def trace(
        self, label: int, region: Region, other: Region, grid: Grid, method: Method
    ) -> Skeleton:
        key = label, method, grid.shape, grid.orientation
        traced_region, skeleton = self._traced.get(key, (None, None))
        # A prediction can change how the reference is numbered, or where it lies in its grid.
        if skeleton and traced_region and traced_region.equals(region):
            return replace(skeleton, covered=other.contains(skeleton.points))
        skeleton = trace_skeleton(region, other, grid, method)
        self._traced[key] = region, skeleton
        return skeleton

    def trace_tree(self, label: int, region: Region, grid: Grid, method: Method) -> Tree:
        points = self.trace(label, region, Region.empty(grid.ndim), grid, method).points
        key = label, method, grid.spacing  # a prediction can supply the spacing
        if key not in self._trees or self._trees[key].points is not points:
            self._trees[key] = Tree(region, points, grid)
        return self._trees[key]


def _skeletonize(mask: Mask) -> Mask:
    if mask.ndim == 2:
        return thin_picture(mask)
    # The module loads on first use, and a second thread could be handed it half loaded.
    with _IMPORTING:
        skeletonize: Callable[[Mask], Mask] = skimage.morphology.skeletonize
    return skeletonize(mask)


def _list_points(mask: Mask, box: boxes.Box) -> Points:
    return unravel_points(find_sparse(mask), mask.shape, boxes.origin(box))


def _thin_anatomically(region: Region, grid: Grid) -> Points:
    """Thin along anatomical axes, so that the score does not depend on how a file stores them."""
    order, is_flipped = np.arange(3), np.zeros(3, bool)
    if (directions := grid.directions) is not None:
        order = np.argsort(match_axes(directions))[::-1]
        is_flipped = directions[[2, 1, 0], order] < 0
    shape = np.take(grid.shape, order)
    turned = region.reorient(tuple(order), tuple(np.flatnonzero(is_flipped)), tuple(shape.tolist()))
    box = boxes.grow(turned.box, 1)
    found = _list_points(compiled.thin(turned.mask(box)), box)
    points = np.empty_like(found)
    points[:, order] = np.where(is_flipped, shape - 1 - found, found)
    return points[np.lexsort(points.T[::-1])]


def _peel(mask: Mask) -> tuple[Mask, float]:
    """What an opening removes from the mask and from each of its erosions, and their number.

    The k-th erosion by a cross is where the city-block depth exceeds k, so these voxels are the
    ones with no deeper voxel in the box around them.
    """
    if mask.all():
        return np.zeros_like(mask), np.inf
    depth: Array = scipy.ndimage.distance_transform_cdt(mask, metric="taxicab")
    ridge = mask & (depth == scipy.ndimage.maximum_filter(depth, size=3, mode="nearest"))
    return ridge, int(depth.max()) - 1
