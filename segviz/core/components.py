"""Connected components and Betti numbers."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy
import skimage

from segviz.core import boxes
from segviz.core.arrays import Array, Mask, Points
from segviz.core.boxes import Box
from segviz.core.connectivity import Connectivity
from segviz.core.line_runs import LineRuns
from segviz.core.region import Region


@dataclass(frozen=True, eq=False)
class Components:
    """A region's components, numbered from 1 over ``box``, which has an empty margin.

    ``sizes`` holds the voxels of each component, by its number. Its first entry is 0.
    """

    box: Box
    numbers: Array
    sizes: Array

    @classmethod
    def of(cls, region: Region, connectivity: Connectivity = Connectivity.CORNERS) -> "Components":
        box = boxes.grow(region.box, 1)
        if not region.size:
            return cls(box, np.zeros(boxes.shape(box), np.uint8), np.zeros(1, int))
        runs = LineRuns.of(region)
        numbers = runs.number_components(connectivity) + 1
        # Most masks need one byte for a voxel's number, where SciPy's labelling takes four.
        values = np.zeros(2 * len(numbers) + 1, np.min_scalar_type(numbers.max()))
        values[1::2] = numbers
        shape = np.take(boxes.shape(box), runs.order)
        edges = np.r_[0, np.c_[runs.starts, runs.ends].ravel(), shape.prod()]
        filled = values.repeat(np.diff(edges)).reshape(shape).transpose(np.argsort(runs.order))
        return cls(box, filled, np.bincount(numbers, runs.lengths).astype(int))

    @property
    def count(self) -> int:
        return len(self.sizes) - 1

    def at(self, points: Points) -> Array:
        """The component at each point, or 0."""
        # The margin is empty, so clipping to it is right for every point outside.
        local = (
            along.clip(side.start, side.stop - 1) - side.start
            for along, side in zip(points.T, self.box, strict=True)
        )
        return np.asarray(self.numbers[*local])

    def crop(self, box: Box) -> Array:
        """The numbers over another box, as a new C-ordered array."""
        numbers, shared = (
            np.zeros(boxes.shape(box), self.numbers.dtype),
            boxes.intersect(box, self.box),
        )
        if not boxes.is_empty(shared):
            numbers[boxes.relative_to(shared, box)] = self.numbers[
                boxes.relative_to(shared, self.box)
            ]
        return numbers


def count_betti_numbers(
    region: Region, connectivity: Connectivity = Connectivity.CORNERS
) -> tuple[int, ...]:
    """Components and holes in 2D; components, loops and cavities in 3D."""
    mask = region.mask(boxes.grow(region.box, 1))
    count = int(scipy.ndimage.label(mask, connectivity.make_footprint(mask.ndim))[1])
    enclosed = int(scipy.ndimage.label(~mask, connectivity.dual.make_footprint(mask.ndim))[1]) - 1
    if mask.ndim == 2:
        return count, enclosed
    loops = count + enclosed - _compute_euler_number(mask, connectivity)
    return count, loops, enclosed


def _compute_euler_number(mask: Mask, connectivity: Connectivity) -> int:
    if connectivity is Connectivity.FACES:
        return int(skimage.measure.euler_number(mask, 1))
    by_corners = int(skimage.measure.euler_number(mask, 3))
    if connectivity is Connectivity.CORNERS:
        return by_corners
    # scikit-image lacks this case. Parting two voxels at a bare corner adds one to the number.
    return by_corners + _count_corner_contacts(mask)


def _count_corner_contacts(mask: Mask) -> int:
    """Count the blocks of 2×2×2 that hold two opposite voxels and no other."""
    places = [mask[shift] for shift in product((slice(None, -1), slice(1, None)), repeat=3)]
    has_two = sum(place.view(np.uint8) for place in places) == 2
    return sum(int(np.count_nonzero(has_two & places[k] & places[7 - k])) for k in range(4))
