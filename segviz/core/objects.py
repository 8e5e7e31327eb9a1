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


@dataclass(frozen=True, eq=False)
class Matching:
    """Component numbers. Each row of ``found`` holds a reference's and its predicted partner."""

    found: Array
    missed: Array
    spurious: Array


@dataclass(frozen=True, eq=False)
class Objects:
    """The sizes of both masks' components, by number, and the ``shared`` voxels of each couple."""

    reference_sizes: Array
    prediction_sizes: Array
    couples: Array
    shared: Array

    @classmethod
    def of(cls, first: Components, second: Components) -> "Objects":
        box = boxes.intersect(first.box, second.box)
        ours, theirs = (
            each.numbers[boxes.relative_to(box, each.box)].ravel()
            if not boxes.is_empty(box)
            else np.zeros(0, int)
            for each in (first, second)
        )
        both = (ours > 0) & (theirs > 0)
        keys = ours[both].astype(np.int64) * (second.count + 1) + theirs[both]
        keys, shared = np.unique(keys, return_counts=True)
        couples = np.stack(np.divmod(keys, second.count + 1), 1)
        return cls(first.sizes, second.sizes, couples, shared)

    def count_matches(self, least_iou: float) -> int:
        """The most couples that can be chosen one to one among those with an IoU above this."""
        graph = self._link_couples(least_iou)
        return int((scipy.sparse.csgraph.maximum_bipartite_matching(graph) >= 0).sum())

    def match(self, least_iou: float) -> Matching:
        """Choose as many couples as :meth:`count_matches` finds, with the highest total IoU.

        Any other choice has the same score, but might show a speck as an organ's partner.
        """
        links = self._link_couples(least_iou).tocoo()
        couples = np.stack(links.coords, 1)
        rivals = np.bincount(links.row)[links.row] + np.bincount(links.col)[links.col] - 2
        # The assignment takes quadratic time, so it gets only the couples that compete.
        chosen = _assign(couples[rivals > 0], links.data[rivals > 0])
        found = np.concatenate([couples[rivals == 0], chosen])
        return Matching(
            found,
            missed=np.setdiff1d(np.arange(1, len(self.reference_sizes)), found[:, 0]),
            spurious=np.setdiff1d(np.arange(1, len(self.prediction_sizes)), found[:, 1]),
        )

    def _link_couples(self, least_iou: float) -> "scipy.sparse.csr_array[np.float64]":
        """The IoU of each couple that may be matched, by the numbers of its two components."""
        ours, theirs = self.couples.T.astype(np.int32)
        unions = self.reference_sizes[ours] + self.prediction_sizes[theirs] - self.shared
        kept = self.shared > least_iou * unions
        return scipy.sparse.csr_array(
            (self.shared[kept] / unions[kept], (ours[kept], theirs[kept])),
            shape=(len(self.reference_sizes), len(self.prediction_sizes)),
        )


def _assign(couples: Array, ious: Array) -> Array:
    """Choose the most couples that share no component, and of such choices the best by IoU."""
    if not len(couples):
        return couples
    ours, rows = np.unique(couples[:, 0], return_inverse=True)
    theirs, columns = np.unique(couples[:, 1], return_inverse=True)
    # A cost of 0 would mean that there is no link.
    costs = scipy.sparse.csr_array((2 - ious, (rows.astype(np.int32), columns.astype(np.int32))))
    # Each row also gets a column of its own, which costs more than any IoU can make up for.
    staying_alone = scipy.sparse.eye_array(len(ours)) * (len(ours) + 2)
    chosen, partners = scipy.sparse.csgraph.min_weight_full_bipartite_matching(
        scipy.sparse.hstack([costs, staying_alone], format="csr")
    )
    is_matched = partners < len(theirs)
    return np.stack([ours[chosen[is_matched]], theirs[partners[is_matched]]], 1)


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
