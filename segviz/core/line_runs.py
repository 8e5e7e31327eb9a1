"""A region as runs on one line through all its rows, where components cost only their surface."""

import math
from dataclasses import dataclass, replace

import numpy as np
import scipy

from segviz.core import boxes, spans
from segviz.core.arrays import Array, Mask, list_ranges
from segviz.core.boxes import Box
from segviz.core.connectivity import Connectivity
from segviz.core.region import Region


@dataclass(frozen=True, eq=False)
class LineRuns:
    """Ascending runs of flat indices into ``box``, whose axes are taken in ``order``.

    The box has an empty margin, so a step from a region's voxel never wraps into another row.
    """

    starts: Array
    ends: Array
    box: Box
    order: tuple[int, ...]

    @classmethod
    def of(cls, region: Region) -> "LineRuns":
        return cls.of_runs(region.runs(region.order), region.box, region.order)

    @classmethod
    def of_runs(cls, runs: Array, box: Box, order: tuple[int, ...]) -> "LineRuns":
        box = boxes.grow(box, 1)
        firsts = runs[:, :-1] - np.take(boxes.origin(box), order)
        starts = firsts @ _find_strides(box, order)
        return cls(starts, starts + runs[:, -1] - runs[:, -2], box, order)

    @property
    def lengths(self) -> Array:
        return np.asarray(self.ends - self.starts)

    def select(self, chosen: Mask) -> "LineRuns":
        return replace(self, starts=self.starts[chosen], ends=self.ends[chosen])

    def complement(self) -> "LineRuns":
        """The rest of the box. Its runs may wrap, but only through the connected margin."""
        starts, ends = np.r_[0, self.ends], np.r_[self.starts, math.prod(boxes.shape(self.box))]
        return replace(self, starts=starts, ends=ends).select(starts < ends)

    def number_components(self, connectivity: Connectivity) -> Array:
        """The component of each run, from 0."""
        footprint, strides = (
            connectivity.make_footprint(len(self.box)),
            _find_strides(self.box, self.order),
        )
        numbers = np.arange(len(self.starts))
        for row in np.argwhere(footprint[..., 1]):
            if (jump := int((row - 1) @ strides[:-1])) > 0:
                reach = int(footprint[(*row, 0)])  # whether runs also touch end to start
                numbers = self._join(numbers, jump, reach)
        return numbers

    def _join(self, numbers: Array, jump: int, reach: int) -> Array:
        """Join each run's component with those of the runs that it touches, ``jump`` further on."""
        firsts = np.searchsorted(self.ends, self.starts + jump - reach, "right")
        counts = np.searchsorted(self.starts, self.ends + jump + reach) - firsts
        links = numbers.repeat(counts), numbers[list_ranges(firsts, counts)]
        graph = scipy.sparse.coo_array(
            (np.ones(len(links[0]), bool), links), shape=(numbers.max() + 1,) * 2
        )
        return np.asarray(
            scipy.sparse.csgraph.connected_components(graph, directed=False)[1][numbers]
        )

    def to_region(self) -> Region:
        line = spans.paint(np.c_[self.starts, self.ends], math.prod(boxes.shape(self.box)))
        mask = line.reshape(np.take(boxes.shape(self.box), self.order))
        return Region.of_mask(mask.transpose(np.argsort(self.order)), boxes.origin(self.box))


def _find_strides(box: Box, order: tuple[int, ...]) -> Array:
    lengths = [boxes.shape(box)[axis] for axis in order]
    return np.array([math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))], np.int64)
