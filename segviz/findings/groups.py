"""Groups of points in one array, so that thousands of groups cost no more calls than one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from segviz.core.arrays import Array, Floats, Mask, list_ranges
from segviz.core.lazy import lazy


@dataclass(frozen=True, eq=False)
class Groups:
    """``members`` are indices of points, group after group. No group is empty."""

    members: Array
    sizes: Array

    @classmethod
    def of_one(cls, members: Array) -> "Groups":
        return cls(members, np.array([len(members)]))

    def __len__(self) -> int:
        return len(self.sizes)

    @lazy
    def starts(self) -> Array:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    @lazy
    def numbers(self) -> Array:
        """The group of each member."""
        return np.arange(len(self)).repeat(self.sizes)

    def select(self, chosen: Array) -> "Groups":
        """Some of the groups, by a mask or by their numbers."""
        sizes = self.sizes[chosen]
        return Groups(self.members[list_ranges(self.starts[chosen], sizes)], sizes)

    def split(self, values: Array) -> Iterator[Array]:
        """The values of each group, from the values of all points."""
        own = values.take(self.members, axis=0)
        return (own[a:b] for a, b in pairwise([*self.starts.tolist(), len(own)]))

    def reduce(self, function: np.ufunc, values: Array) -> Array:
        return np.asarray(function.reduceat(values.take(self.members, axis=0), self.starts))

    def sum(self, values: Floats) -> Floats:
        # With a zero before each group, the sums are rounded just as those of np.sum are.
        padded = np.insert(values[self.members], self.starts, 0)
        return np.asarray(np.add.reduceat(padded, self.starts + np.arange(len(self))))

    def find_peaks(self, values: Floats) -> Array:
        """The first member of each group that has its largest value."""
        is_peak = values[self.members] == self.reduce(np.maximum, values).repeat(self.sizes)
        peaks = np.flatnonzero(is_peak)
        return np.asarray(self.members[peaks[np.searchsorted(peaks, self.starts)]])

    def have_several(self, numbers: Array, values: Array) -> Mask:
        """Whether each group has different values, where ``numbers`` gives each value's group."""
        one_of_each = np.zeros(len(self), values.dtype)
        one_of_each[numbers] = values
        return np.bincount(numbers[values != one_of_each[numbers]], minlength=len(self)) > 0
