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
from segviz.core.region import Region


@dataclass(frozen=True, eq=False)
class Components:
    """A region's components, numbered from 1 over ``box``."""

    box: Box
    numbers: Array
    count: int

    @classmethod
    def of(cls, region: Region, connectivity: Connectivity = Connectivity.CORNERS) -> "Components":
        box = boxes.grow(region.box, 1)
        numbers, count = scipy.ndimage.label(
            region.mask(box), connectivity.make_footprint(len(box))
        )
        return cls(box, numbers, int(count))

    @property
    def sizes(self) -> Array:
        """The voxels of each component, by its number. The first entry is 0."""
        return np.bincount(self.numbers[self.numbers > 0], minlength=1)

    def at(self, points: Points) -> Array:
        """The component at each point, or 0."""
        # The margin is empty, so clipping to it is right for every point outside.
        local = tuple((points - boxes.origin(self.box)).T)
        return np.asarray(
            self.numbers.ravel()[np.ravel_multi_index(local, self.numbers.shape, "clip")]
        )


def count_betti_numbers(
    region: Region, connectivity: Connectivity = Connectivity.CORNERS
) -> tuple[int, ...]:
    """Components and holes in 2D; components, loops and cavities in 3D."""
    components = Components.of(region, connectivity)
    mask = components.numbers > 0
    enclosed = int(scipy.ndimage.label(~mask, connectivity.dual.make_footprint(mask.ndim))[1]) - 1
    if mask.ndim == 2:
        return components.count, enclosed
    loops = components.count + enclosed - _compute_euler_number(mask, connectivity)
    return components.count, loops, enclosed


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
