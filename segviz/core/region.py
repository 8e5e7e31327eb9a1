"""The voxels of one label, held as a crop so that cost follows the structure, not the scan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Mask, Points, points_at
from segviz.core.boxes import Box
from segviz.core.census import census


@dataclass(frozen=True, eq=False)
class Region:
    """The ``size`` voxels at which ``crop``, which covers ``box``, equals ``value``."""

    box: Box
    crop: Array
    value: int
    size: int

    @classmethod
    def empty(cls, ndim: int) -> "Region":
        return cls(boxes.whole((0,) * ndim), np.zeros((0,) * ndim, np.uint8), 1, 0)

    @classmethod
    def of_mask(cls, mask: Mask, origin: Sequence[int] | None = None) -> "Region":
        """The true voxels of a mask whose first voxel lies at ``origin``."""
        found = split(mask.view(np.uint8), origin)
        return found[1] if found else cls.empty(mask.ndim)

    @classmethod
    def of_points(cls, points: Points) -> "Region":
        """From at least one point, none of them twice."""
        box = boxes.between(points.min(axis=0), points.max(axis=0) + 1)
        crop = np.zeros(boxes.shape(box), np.uint8)
        crop[tuple((points - boxes.origin(box)).T)] = 1
        return cls(box, crop, 1, len(points))

    @classmethod
    def union(cls, regions: Sequence["Region"]) -> "Region":
        if len(regions) == 1:
            return regions[0]
        box = boxes.hull(*(region.box for region in regions))
        mask = np.zeros(boxes.shape(box), bool)
        for region in regions:
            if region.size:
                mask[boxes.within(region.box, box)] |= region.mask()
        return cls(box, mask.view(np.uint8), 1, int(np.count_nonzero(mask)))

    def mask(self, box: Box | None = None) -> Mask:
        """A new C-ordered mask over ``box``, which may reach outside the picture."""
        box = box or self.box
        mask = np.zeros(boxes.shape(box), bool)
        shared = boxes.intersection(box, self.box)
        if not boxes.is_empty(shared):
            crop = self.crop[boxes.within(shared, self.box)]
            mask[boxes.within(shared, box)] = crop == self.value
        return mask

    def points(self) -> Points:
        return points_at(np.flatnonzero(self.mask()), self.crop.shape, boxes.origin(self.box))

    def rind(self) -> Points:
        """The voxels that have a face outside the region, in C order."""
        box = boxes.grown(self.box, 1)
        mask = self.mask(box)
        core = mask.copy()
        for axis in range(mask.ndim):
            inner, whole = np.moveaxis(core, axis, 0), np.moveaxis(mask, axis, 0)
            inner[1:] &= whole[:-1]
            inner[:-1] &= whole[1:]
        return points_at(np.flatnonzero(mask ^ core), mask.shape, boxes.origin(box))

    def shifted(self, steps: Array, shape: tuple[int, ...]) -> "Region":
        """Moved by whole voxels. What leaves a picture of ``shape`` is lost."""
        moved = replace(
            self, box=boxes.between(boxes.origin(self.box) + steps, boxes.end(self.box) + steps)
        )
        kept = boxes.intersection(moved.box, boxes.whole(shape))
        return moved if kept == moved.box else Region.of_mask(moved.mask(kept), boxes.origin(kept))

    def compact(self) -> "Region":
        """The same region with a crop of its own, so that a large array can be freed."""
        return Region(self.box, self.mask().view(np.uint8), 1, self.size)

    def contains(self, points: Points) -> Mask:
        local = points - boxes.origin(self.box)
        inside = np.asarray(((local >= 0) & (local < self.crop.shape)).all(axis=1))
        inside[inside] = self.crop[tuple(local[inside].T)] == self.value
        return inside

    def overlap(self, other: "Region") -> int:
        shared = boxes.intersection(self.box, other.box)
        if boxes.is_empty(shared):
            return 0
        return int(np.count_nonzero(self.mask(shared) & other.mask(shared)))

    def without(self, other: "Region") -> "Region":
        if boxes.is_empty(boxes.intersection(self.box, other.box)):
            return self
        return Region.of_mask(self.mask() & ~other.mask(self.box), boxes.origin(self.box))

    def reoriented(
        self, order: tuple[int, ...], flipped: tuple[int, ...], shape: tuple[int, ...]
    ) -> "Region":
        """The region after a transpose and flips that give its picture ``shape``."""
        box = [self.box[axis] for axis in order]
        for axis in flipped:
            box[axis] = slice(shape[axis] - box[axis].stop, shape[axis] - box[axis].start)
        crop = np.flip(self.crop.transpose(order), flipped)
        return Region(tuple(box), crop, self.value, self.size)


def split(labels: Array, origin: Sequence[int] | None = None) -> dict[int, Region]:
    """One region per non-zero value of an integer array. They share the array's memory."""
    shift = np.zeros(labels.ndim, int) if origin is None else np.array(origin)
    return {
        value: Region(
            boxes.between(boxes.origin(box) + shift, boxes.end(box) + shift),
            labels[box],
            value,
            size,
        )
        for value, (box, size) in census(labels).items()
    }
