"""The objects of one mask, held as runs so that they may touch or overlap at no extra cost."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, list_ranges
from segviz.core.boxes import Box
from segviz.core.connectivity import Connectivity
from segviz.core.lazy import lazy
from segviz.core.line_runs import LineRuns
from segviz.core.region import Region, gather_runs

Instances = Mapping[int, Region]
"""The objects of one label, by the numbers that their file gives them.

A negative number marks a crowd: many objects that were outlined as one, and count neither way.
"""


class Overlaps(NamedTuple):
    """Each couple of objects that share voxels, by their indices, and how many they share."""

    ours: Array
    theirs: Array
    shared: Array


@dataclass(frozen=True, eq=False)
class Objects:
    """Objects on a grid of ``shape``, the largest first.

    That order does not depend on their ``numbers``, so neither does any result. ``runs`` are as in
    :meth:`Region.runs`, and ``owners`` gives the index of each run's object, ascending. An object
    that ``is_void`` has lost over half of its voxels to the ignored region.
    """

    shape: tuple[int, ...]
    order: tuple[int, ...]
    runs: Array
    owners: Array
    numbers: Array
    is_void: Mask

    @classmethod
    def of_instances(
        cls, instances: Instances, shape: tuple[int, ...], order: tuple[int, ...]
    ) -> "Objects":
        filled = {number: each for number, each in instances.items() if each.size}
        runs, counts = gather_runs(list(filled.values()), order)
        owners, numbers = np.arange(len(filled)).repeat(counts), np.fromiter(filled, np.int64)
        return cls(shape, order, runs, owners, numbers, np.zeros(len(filled), bool))._sort()

    @classmethod
    def of_components(
        cls,
        region: Region,
        connectivity: Connectivity,
        shape: tuple[int, ...],
        order: tuple[int, ...],
    ) -> "Objects":
        """A region's connected components, numbered from 1."""
        if not region.size:
            return cls.of_instances({}, shape, order)
        runs = region.runs(order)
        owners = LineRuns.of_runs(runs, region.box, order).number_components(connectivity)
        numbers = np.arange(1, owners.max() + 2)
        return replace(
            cls(shape, order, runs, owners, numbers, numbers < 0)._sort(), numbers=numbers
        )

    def __len__(self) -> int:
        return len(self.numbers)

    @lazy
    def lengths(self) -> Array:
        return np.asarray(self.runs[:, -1] - self.runs[:, -2], np.int64)

    @lazy
    def sizes(self) -> Array:
        return np.bincount(self.owners, self.lengths, len(self)).astype(np.int64)

    @lazy
    def centres(self) -> Floats:
        """The mean of each object's voxel indices, in array order."""
        middles = [*self.runs.T[:-2], (self.runs[:, -2] + self.runs[:, -1] - 1) / 2]
        sums = [np.bincount(self.owners, each * self.lengths, len(self)) for each in middles]
        return np.asarray(np.stack(sums, 1)[:, np.argsort(self.order)] / self.sizes[:, None])

    @lazy
    def bounds(self) -> tuple[Array, Array]:
        """Where each object's box begins and ends, in array order."""
        firsts, back = self._firsts[:-1], np.argsort(self.order)
        ends = np.c_[self.runs[:, :-2] + 1, self.runs[:, -1]]
        if not len(self):
            return ends, ends
        lows = np.minimum.reduceat(self.runs[:, :-1], firsts)
        return lows[:, back], np.maximum.reduceat(ends, firsts)[:, back]

    @property
    def is_crowd(self) -> Mask:
        return np.asarray(self.numbers < 0)

    @property
    def touch_edge(self) -> Mask:
        lows, highs = self.bounds
        return np.asarray(((lows == 0) | (highs == self.shape)).any(axis=1))

    def select(self, indices: Array) -> "Objects":
        """Some of the objects. Their ``indices`` must ascend."""
        counts = np.diff(self._firsts)[indices]
        runs = self.runs.take(list_ranges(self._firsts[indices], counts), axis=0)
        owners = np.arange(len(counts)).repeat(counts)
        return Objects(
            self.shape, self.order, runs, owners, self.numbers[indices], self.is_void[indices]
        )

    def join(self, other: "Objects") -> "Objects":
        """These objects and the others, whose numbers may repeat."""
        return replace(
            self,
            runs=np.concatenate([self.runs, other.runs]),
            owners=np.concatenate([self.owners, other.owners + len(self)]),
            numbers=np.concatenate([self.numbers, other.numbers]),
            is_void=np.concatenate([self.is_void, other.is_void]),
        )._sort()

    def get_region(self, index: int) -> Region:
        return self.select(np.array([index])).unite()

    def unite(self) -> Region:
        """All voxels of any of the objects."""
        if not len(self):
            return Region.empty(len(self.shape))
        box = boxes.between(self.bounds[0].min(axis=0), self.bounds[1].max(axis=0))
        crop = self.paint(np.ones(len(self), np.uint8), box)
        return Region(box, crop, 1, int(np.count_nonzero(crop)))

    def paint(self, values: Array, box: Box) -> Array:
        """Each object's value over a box that holds them all. A smaller object is on top."""
        stored = np.zeros(np.take(boxes.shape(box), self.order), values.dtype)
        firsts = self.runs[:, :-1] - np.take(boxes.origin(box), self.order)
        starts = np.ravel_multi_index(tuple(firsts.T), stored.shape) if len(self) else self.lengths
        stored.ravel()[list_ranges(starts, self.lengths)] = values[self.owners].repeat(self.lengths)
        return stored.transpose(np.argsort(self.order))

    def overlap(self, other: "Objects") -> Overlaps:
        """Time and memory follow the runs that meet, and not the product of the two counts."""
        by_start = np.argsort(other._starts, kind="stable")
        starts = other._starts[by_start]
        ends = starts + other.lengths[by_start]
        own_ends = self._starts + self.lengths
        # Objects of one mask may overlap, so their runs' ends need not ascend.
        firsts = np.searchsorted(np.maximum.accumulate(ends), self._starts, "right")
        counts = np.maximum(np.searchsorted(starts, own_ends) - firsts, 0)
        ours, theirs = np.arange(len(counts)).repeat(counts), list_ranges(firsts, counts)
        shared = np.minimum(own_ends[ours], ends[theirs])
        shared -= np.maximum(self._starts[ours], starts[theirs])
        keys = self.owners[ours].astype(np.int64) * len(other) + other.owners[by_start][theirs]
        keys, couples = np.unique(keys[shared > 0], return_inverse=True)
        totals = np.bincount(couples, shared[shared > 0]).astype(np.int64)
        return Overlaps(*np.divmod(keys, max(1, len(other))), totals)

    @lazy
    def _firsts(self) -> Array:
        """Where each object's runs begin, and then where the last one's end."""
        return np.searchsorted(self.owners, np.arange(len(self) + 1))

    @lazy
    def _starts(self) -> Array:
        """Each run's place on one line through all rows of the grid."""
        lengths = [self.shape[axis] for axis in self.order]
        strides = [math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]
        return np.asarray(self.runs[:, :-1] @ np.array(strides, np.int64))

    def _sort(self) -> "Objects":
        ranking = np.lexsort((*self.centres.T[::-1], -self.sizes))
        owners = np.argsort(ranking)[self.owners]
        by_owner = np.argsort(owners, kind="stable")
        return Objects(
            self.shape,
            self.order,
            self.runs.take(by_owner, axis=0),
            owners[by_owner],
            self.numbers[ranking],
            self.is_void[ranking],
        )


def merge_instances(groups: list[Instances]) -> Instances:
    """The objects of several labels as those of one. Numbers that repeat are all given anew."""
    merged = {number: region for each in groups for number, region in each.items()}
    if len(merged) == sum(map(len, groups)):
        return merged
    listed = enumerate((entry for each in groups for entry in each.items()), 1)
    return {new if old > 0 else -new: region for new, (old, region) in listed}
