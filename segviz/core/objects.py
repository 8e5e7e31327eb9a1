"""Connected components and Betti numbers. Voxels that share a corner are connected."""

from dataclasses import dataclass

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Points
from segviz.core.boxes import Box
from segviz.core.region import Region


@dataclass(frozen=True, eq=False)
class Components:
    """A region's components, numbered from 1 over ``box``."""

    box: Box
    numbers: Array
    count: int

    @classmethod
    def of(cls, region: Region) -> "Components":
        from scipy import ndimage

        box = boxes.grow(region.box, 1)
        numbers, count = ndimage.label(region.mask(box), np.ones((3,) * len(box)))
        return cls(box, numbers, int(count))

    def at(self, points: Points) -> Array:
        """The component at each point, or 0."""
        # The margin is empty, so clipping to it is right for every point outside.
        local = tuple((points - boxes.origin(self.box)).T)
        return np.asarray(
            self.numbers.ravel()[np.ravel_multi_index(local, self.numbers.shape, "clip")]
        )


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
        sizes = (
            np.bincount(each.numbers[each.numbers > 0], minlength=1) for each in (first, second)
        )
        return cls(next(sizes), next(sizes), np.stack(np.divmod(keys, second.count + 1), 1), shared)

    def count_matches(self, least_iou: float) -> int:
        """The most couples that can be chosen one to one among those with an IoU above this."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import maximum_bipartite_matching

        ours, theirs = self.couples.T
        unions = self.reference_sizes[ours] + self.prediction_sizes[theirs] - self.shared
        ours, theirs = self.couples[self.shared > least_iou * unions].T.astype(np.int32)
        shape = len(self.reference_sizes), len(self.prediction_sizes)
        graph = csr_array((np.ones(len(ours)), (ours, theirs)), shape=shape)
        return int((maximum_bipartite_matching(graph) >= 0).sum())


def count_betti_numbers(region: Region) -> tuple[int, ...]:
    """Components and holes in 2D; components, loops and cavities in 3D."""
    from scipy import ndimage
    from skimage.measure import euler_number

    components = Components.of(region)
    mask = components.numbers > 0
    enclosed = int(ndimage.label(~mask)[1]) - 1
    if mask.ndim == 2:
        return components.count, enclosed
    return components.count, components.count + enclosed - int(euler_number(mask, 3)), enclosed
