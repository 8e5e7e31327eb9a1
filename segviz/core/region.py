"""The voxels of one label, held as a crop so that cost follows the structure, not the scan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segviz.core import boxes, spans
from segviz.core.arrays import Array, Floats, Mask, Points, find_sparse, make_zeros, unravel_points
from segviz.core.boxes import Box
from segviz.core.lazy import lazy
from segviz.core.run_lengths import Layout, RunLengths, encode_runs, find_storage_order

_FEW_VOXELS = 20_000  # in a box, below which masks cost less than runs
_FEW_REGIONS = 100  # past this, uniting them one by one costs more than sorting their runs


@dataclass(frozen=True, eq=False)
class Region:
    """The ``size`` voxels at which ``crop``, which covers ``box``, equals ``value``.

    A region has a ``stored_crop``, or ``run_lengths``, or both. Each is made from the other when
    it is needed.
    """

    box: Box
    stored_crop: Array | None
    value: int
    size: int
    run_lengths: RunLengths | None = None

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
    def of_spans(cls, found: Array, layout: Layout) -> "Region":
        if not len(found):
            return cls.empty(len(layout.order))
        run_lengths = RunLengths.of_spans(found, layout)
        return cls(run_lengths.box, None, 1, run_lengths.size, run_lengths)

    @classmethod
    def outside(cls, regions: Sequence["Region"], shape: tuple[int, ...]) -> "Region":
        """The voxels of a picture that lie in none of the regions."""
        layout = _lay_out(regions, shape)
        return cls.of_spans(_find_gaps(regions, layout), layout)

    @classmethod
    def union(cls, regions: Sequence["Region"]) -> "Region":
        if len(regions) == 1:
            return regions[0]
        box = boxes.enclose(*(region.box for region in regions))
        is_costly = len(regions) > _FEW_REGIONS or _is_large(box)
        if is_costly and (layout := _find_shared_layout(regions)):
            return cls.of_spans(spans.find_gaps([_find_gaps(regions, layout)], layout.size), layout)
        mask = np.zeros(boxes.shape(box), bool)
        for region in regions:
            if region.size:
                mask[boxes.relative_to(region.box, box)] |= region.crop == region.value
        return cls(box, mask.view(np.uint8), 1, int(np.count_nonzero(mask)))

    @lazy
    def crop(self) -> Array:
        if self.stored_crop is not None:
            return self.stored_crop
        order = self.order
        layout = Layout.of(boxes.shape(self.box), order)
        corner = np.take(boxes.origin(self.box), [*order, order[-1]])
        mask = spans.paint(layout.flatten(self.runs(order) - corner), layout.size)
        return mask.view(np.uint8).reshape(layout.lengths).transpose(np.argsort(order))

    def mask(self, box: Box | None = None, order: tuple[int, ...] | None = None) -> Mask:
        """A new mask over ``box``, which may reach outside the picture.

        It is C-ordered, unless ``order`` lists its axes from the slowest in memory on.
        """
        box = box or self.box
        mask = make_zeros(boxes.shape(box), bool, order)
        shared = boxes.intersect(box, self.box)
        if not boxes.is_empty(shared):
            crop = self.crop[boxes.relative_to(shared, self.box)]
            mask[boxes.relative_to(shared, box)] = crop == self.value
        return mask

    def points(self) -> Points:
        return unravel_points(find_sparse(self.mask()), self.crop.shape, boxes.origin(self.box))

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
        if _is_large(shared) and (layout := _find_shared_layout([self, other])):
            return spans.count_shared(self.flatten(layout), other.flatten(layout))
        return int(np.count_nonzero(self.mask(shared) & other.mask(shared)))

    @property
    def order(self) -> tuple[int, ...]:
        """The order of axes in which its runs cost least."""
        return self.run_lengths.layout.order if self.run_lengths else find_storage_order(self.crop)

    def runs(self, order: tuple[int, ...]) -> Array:
        """As in a :class:`RunLengths`, but counted from the picture's corner."""
        runs, start = _find_own_runs(self, order)
        return (
            _move_runs(runs.copy(), np.array([start]), [len(runs)], order) if any(start) else runs
        )

    def flatten(self, layout: Layout) -> Array:
        """Give its spans in a picture of this layout."""
        if self._layout == layout and self.run_lengths:
            return self.run_lengths.spans
        return layout.flatten(self.runs(layout.order))

    @property
    def _layout(self) -> Layout | None:
        """That of its spans, if they are counted from the picture's corner."""
        own = self.run_lengths
        return own.layout if own and own.box == self.box else None

    def without(self, other: "Region") -> "Region":
        if boxes.is_empty(boxes.intersect(self.box, other.box)):
            return self
        if _is_large(self.box) and (layout := _find_shared_layout([self, other])):
            kept = spans.intersect(self.flatten(layout), _find_gaps([other], layout))
            return self if spans.count(kept) == self.size else Region.of_spans(kept, layout)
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
    return _move_runs(table, starts, counts, order), counts


def _move_runs(runs: Array, steps: Array, counts: list[int], order: tuple[int, ...]) -> Array:
    """Move each group of runs by its steps, in place."""
    for column, axis in enumerate((*order, order[-1])):  # broadcasting is slow on short rows
        if steps[:, axis].any():
            runs[:, column] += steps[:, axis].repeat(counts)
    return runs


def _find_own_runs(region: Region, order: tuple[int, ...]) -> tuple[Array, Sequence[int]]:
    """A region's runs, and the voxel from which they are counted."""
    start, own = boxes.origin(region.box), region.run_lengths
    if not region.size:
        return np.zeros((0, len(order) + 1), np.int32), start
    if own and own.layout.order == order:
        return own.runs, boxes.origin(boxes.relative_to(region.box, own.box))
    return encode_runs((region.crop == region.value).view(np.uint8), order)[1].runs, start


def _is_large(box: Box) -> bool:
    return math.prod(boxes.shape(box)) > _FEW_VOXELS


def _lay_out(regions: Sequence[Region], shape: tuple[int, ...]) -> Layout:
    orders = (region.order for region in regions if region.size)
    return Layout.of(shape, next(orders, tuple(range(len(shape)))))


def _find_shared_layout(regions: Sequence[Region]) -> Layout | None:
    """Find a layout for all the regions, unless one of them would have to be encoded first."""
    filled = [region for region in regions if region.size]
    if not all(region.run_lengths for region in filled) or len({x.order for x in filled}) != 1:
        return None
    own = {region._layout for region in filled}
    if len(own) == 1 and None not in own:
        return own.pop()
    box = boxes.enclose(*(region.box for region in filled))
    return _lay_out(filled, boxes.end(box)) if min(boxes.origin(box)) >= 0 else None


def _find_gaps(regions: Sequence[Region], layout: Layout) -> Array:
    return spans.find_gaps([region.flatten(layout) for region in regions], layout.size)


def count_unions(
    first: Sequence[Region], second: Sequence[Region], shape: tuple[int, ...]
) -> tuple[int, int, int]:
    """Count the voxels in any of the first regions, in any of the second, and in any at all."""
    layout = _lay_out([*first, *second], shape)
    ours, theirs = _find_gaps(first, layout), _find_gaps(second, layout)
    size, in_neither = layout.size, spans.count_shared(ours, theirs)
    return size - spans.count(ours), size - spans.count(theirs), size - in_neither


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
