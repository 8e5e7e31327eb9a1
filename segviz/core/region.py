"""The voxels of one label, held as a crop so that cost follows the structure, not the scan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, Points, unravel_points
from segviz.core.boxes import Box
from segviz.core.run_lengths import RunLengths, encode_runs, find_storage_order

_FEW_VOXELS = 200_000
_FEW_REGIONS = 100  # past this, uniting them one by one costs more than sorting their runs


@dataclass(frozen=True, eq=False)
class Region:
    """The ``size`` voxels at which ``crop``, which covers ``box``, equals ``value``."""

    box: Box
    crop: Array
    value: int
    size: int
    run_lengths: RunLengths | None = None  # of the crop, if it has been encoded already

    @classmethod
    def empty(cls, ndim: int) -> "Region":
        return cls(boxes.whole((0,) * ndim), np.zeros((0,) * ndim, np.uint8), 1, 0)

    @classmethod
    def of_mask(cls, mask: Mask, origin: Sequence[int] | None = None) -> "Region":
        """The true voxels of a mask whose first voxel lies at ``origin``."""
        found = split_labels(mask.view(np.uint8), origin)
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
        box = boxes.enclose(*(region.box for region in regions))
        if len(regions) > _FEW_REGIONS and all(region.run_lengths for region in regions):
            return _unite_runs(regions, box)
        mask = np.zeros(boxes.shape(box), bool)
        for region in regions:
            if region.size:
                mask[boxes.relative_to(region.box, box)] |= region.crop == region.value
        return cls(box, mask.view(np.uint8), 1, int(np.count_nonzero(mask)))

    def mask(self, box: Box | None = None) -> Mask:
        """A new C-ordered mask over ``box``, which may reach outside the picture."""
        box = box or self.box
        mask = np.zeros(boxes.shape(box), bool)
        shared = boxes.intersect(box, self.box)
        if not boxes.is_empty(shared):
            crop = self.crop[boxes.relative_to(shared, self.box)]
            mask[boxes.relative_to(shared, box)] = crop == self.value
        return mask

    def points(self) -> Points:
        return unravel_points(np.flatnonzero(self.mask()), self.crop.shape, boxes.origin(self.box))

    def find_centre(self) -> Floats:
        """The mean index of the voxels on each axis. The region is not empty."""
        order = self.order
        runs = self.runs(order).astype(np.float64)
        middles = np.column_stack([runs[:, :-2], (runs[:, -2] + runs[:, -1] - 1) / 2])
        return np.asarray(((runs[:, -1] - runs[:, -2]) @ middles / self.size)[np.argsort(order)])

    def find_rind(self) -> Points:
        """The voxels that have a face outside the region, in C order."""
        box = boxes.grow(self.box, 1)
        mask = self.mask(box)
        core = mask.copy()
        for axis in range(mask.ndim):
            inner, whole = np.moveaxis(core, axis, 0), np.moveaxis(mask, axis, 0)
            inner[1:] &= whole[:-1]
            inner[:-1] &= whole[1:]
        return unravel_points(np.flatnonzero(mask ^ core), mask.shape, boxes.origin(box))

    def find_rim(self, width: int) -> "Region":
        """The voxels within ``width`` steps of the outside, where a step may be diagonal."""
        if 2 * width >= min(self.crop.shape):
            return self
        from scipy import ndimage  # which is slow to import

        mask = self.mask()
        core = ndimage.minimum_filter(mask, 2 * width + 1, mode="constant")
        return Region.of_mask(mask & ~core, boxes.origin(self.box))

    def shift(self, steps: Array, shape: tuple[int, ...]) -> "Region":
        """Moved by whole voxels. What leaves a picture of ``shape`` is lost."""
        moved = replace(
            self, box=boxes.between(boxes.origin(self.box) + steps, boxes.end(self.box) + steps)
        )
        kept = boxes.intersect(moved.box, boxes.whole(shape))
        return moved if kept == moved.box else Region.of_mask(moved.mask(kept), boxes.origin(kept))

    def compact(self) -> "Region":
        """The same region with a crop of its own, so that a large array can be freed."""
        return Region(self.box, self.mask().view(np.uint8), 1, self.size)

    def contains(self, points: Points) -> Mask:
        local = points - boxes.origin(self.box)
        inside = np.asarray(((local >= 0) & (local < self.crop.shape)).all(axis=1))
        inside[inside] = self.crop[tuple(local[inside].T)] == self.value
        return inside

    def equals(self, other: "Region") -> bool:
        return self is other or self.size == other.size == self.overlap(other)

    def overlap(self, other: "Region") -> int:
        shared = boxes.intersect(self.box, other.box)
        if boxes.is_empty(shared):
            return 0
        order = self.order
        has_runs = self.run_lengths and other.run_lengths and other.order == order
        if not has_runs or math.prod(boxes.shape(shared)) < _FEW_VOXELS:
            return int(np.count_nonzero(self.mask(shared) & other.mask(shared)))
        # Along one line through all rows, the other's length so far is piecewise linear.
        end = boxes.end(boxes.enclose(self.box, other.box))
        ours, theirs = (
            _flatten_runs(each.runs(order), [end[axis] + 1 for axis in order])
            for each in (self, other)
        )
        covered = np.r_[0, (theirs[1::2] - theirs[::2]).cumsum()].repeat(2)[1:-1]
        so_far = np.interp(ours, theirs, covered)
        return round(float((so_far[1::2] - so_far[::2]).sum()))

    @property
    def order(self) -> tuple[int, ...]:
        """The order of axes in which its runs cost least."""
        return self.run_lengths.order if self.run_lengths else find_storage_order(self.crop)

    def runs(self, order: tuple[int, ...]) -> Array:
        """As in a :class:`RunLengths`, but counted from the picture's corner."""
        return gather_runs([self], order)[0]

    def without(self, other: "Region") -> "Region":
        if boxes.is_empty(boxes.intersect(self.box, other.box)):
            return self
        return Region.of_mask(self.mask() & ~other.mask(self.box), boxes.origin(self.box))

    def reorient(
        self, order: tuple[int, ...], flipped: tuple[int, ...], shape: tuple[int, ...]
    ) -> "Region":
        """The region after a transpose and flips that give its picture ``shape``."""
        box = [self.box[axis] for axis in order]
        for axis in flipped:
            box[axis] = slice(shape[axis] - box[axis].stop, shape[axis] - box[axis].start)
        crop = np.flip(self.crop.transpose(order), flipped)
        return Region(tuple(box), crop, self.value, self.size)


def gather_runs(regions: Sequence[Region], order: tuple[int, ...]) -> tuple[Array, list[int]]:
    """The runs of all regions, counted from the picture's corner, and how many each has."""
    found = [_find_own_runs(region, order) for region in regions]
    counts = [len(runs) for runs, _ in found]
    table = np.concatenate([np.zeros((0, len(order) + 1), np.int32), *(runs for runs, _ in found)])
    starts = np.array([start for _, start in found], np.int32).reshape(-1, len(order))
    for column, axis in enumerate((*order, order[-1])):  # broadcasting is slow on short rows
        table[:, column] += starts[:, axis].repeat(counts) if len(found) > 1 else starts[:, axis]
    return table, counts


def _find_own_runs(region: Region, order: tuple[int, ...]) -> tuple[Array, Sequence[int]]:
    """A region's runs, and the voxel from which they are counted."""
    start = boxes.origin(region.box)
    if not region.size:
        return np.zeros((0, len(order) + 1), np.int32), start
    if region.run_lengths and region.run_lengths.order == order:
        return region.run_lengths.runs, start
    encoded = encode_runs((region.crop == region.value).view(np.uint8), order)[1]
    return encoded.runs, np.add(start, boxes.origin(encoded.box)).tolist()


def _flatten_runs(runs: Array, shape: list[int]) -> Array:
    """Where runs start and end, in turn."""
    rows = np.zeros(len(runs))
    for axis, length in enumerate(shape[1:]):
        rows = (rows + runs[:, axis]) * length
    return np.stack([rows + runs[:, -2], rows + runs[:, -1]], axis=1).ravel()


def _unite_runs(regions: Sequence[Region], box: Box) -> Region:
    order, corner = regions[0].order, np.array(boxes.origin(box), np.int32)
    shape = [boxes.shape(box)[axis] for axis in order]
    flat = _flatten_runs(gather_runs(regions, order)[0] - corner[[*order, order[-1]]], shape)
    starts, ends = np.sort(flat[::2].astype(np.int64)), np.sort(flat[1::2].astype(np.int64))
    starts[1:] = np.maximum(starts[1:], ends[:-1])  # where regions overlap
    lengths = np.diff(np.stack([starts, ends], 1).ravel(), prepend=0, append=math.prod(shape))
    stored = (np.arange(len(lengths)) % 2).astype(np.uint8).repeat(lengths).reshape(shape)
    return Region(box, stored.transpose(np.argsort(order)), 1, int(lengths[1::2].sum()))


def count_unions(
    first: Sequence[Region], second: Sequence[Region], shape: tuple[int, ...]
) -> tuple[int, int, int]:
    """Count the voxels in any of the first regions, in any of the second, and in any at all."""
    order = next((region.order for region in (*first, *second) if region.size), None)
    if order is None:
        return 0, 0, 0
    ours, theirs = (_sort_runs(regions, order, shape) for regions in (first, second))
    both = np.sort(np.concatenate([ours, theirs], axis=1), kind="stable")
    return _measure_runs(ours), _measure_runs(theirs), _measure_runs(both)


def _sort_runs(regions: Sequence[Region], order: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    """Lay all rows on one line, and sort the runs' starts and their ends, each by themselves."""
    flat = _flatten_runs(gather_runs(regions, order)[0], [shape[axis] for axis in order])
    return np.sort(np.stack([flat[::2], flat[1::2]]), kind="stable")


def _measure_runs(runs: Array) -> int:
    """Measure the length that sorted starts and ends cover: their span less the gaps."""
    starts, ends = runs
    if not len(starts):
        return 0
    return int(ends[-1] - starts[0] - np.maximum(starts[1:] - ends[:-1], 0).sum())


def split_labels(labels: Array, origin: Sequence[int] | None = None) -> dict[int, Region]:
    """One region per non-zero value of an integer array. They share the array's memory."""

    def place(box: Box) -> Box:
        return (
            box if origin is None else boxes.relative_to(box, tuple(slice(-at, 0) for at in origin))
        )

    return {
        value: Region(
            place(run_lengths.box), labels[run_lengths.box], value, run_lengths.size, run_lengths
        )
        for value, run_lengths in encode_runs(labels).items()
    }
