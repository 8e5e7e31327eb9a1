"""Which objects of a reference and a prediction belong together."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import scipy

from segviz.core.arrays import Array, Floats, Mask
from segviz.core.both import Both
from segviz.core.lazy import lazy
from segviz.core.objects import Objects, Overlaps

LINK_IOU = 0.1
"""An object that has an IoU above this with several others is split or merged."""
NO_PARTNER = -1


class Outcome(IntEnum):
    """What became of an object. One that is left out counts neither way."""

    MATCHED = 0
    MISSED = 1
    SPURIOUS = 2
    LEFT_OUT = 3

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", " ")


class Tally(NamedTuple):
    """The counts of a matching, and the summed IoU of its matches. Tallies of cases add up."""

    found: int
    missed: int
    spurious: int
    total_iou: float


@dataclass(frozen=True, eq=False)
class ObjectPair:
    """The objects of both masks, with what they share.

    A reference object that ``is_excused`` is left out. A predicted one may still be matched, but
    is not spurious. So every model is scored on the same reference objects.
    """

    objects: Both[Objects]
    overlaps: Overlaps
    is_excused: Both[Mask]

    @classmethod
    def of(cls, objects: Both[Objects], is_excused: Both[Mask]) -> "ObjectPair":
        """A prediction that lies mostly on excused objects of the reference is excused too."""
        ours, theirs, shared = overlaps = objects.reference.overlap(objects.prediction)
        sizes = objects.prediction.sizes
        on_excused = np.bincount(theirs, shared * is_excused.reference[ours], len(sizes))
        predicted = is_excused.prediction | (2 * on_excused > sizes)
        return cls(objects, overlaps, is_excused._replace(prediction=predicted))

    @lazy
    def ious(self) -> Floats:
        """Of each couple in ``overlaps``."""
        ours, theirs, shared = self.overlaps
        sizes = self.objects.reference.sizes[ours] + self.objects.prediction.sizes[theirs]
        return np.asarray(shared / (sizes - shared))

    @lazy
    def is_link(self) -> Mask:
        """Whether a couple overlaps enough to be part of a split or a merge."""
        return np.asarray((self.ious > LINK_IOU) & self._is_counted)

    @lazy
    def is_split(self) -> Mask:
        links = self.is_link & ~self.is_excused.prediction[self.overlaps.theirs]
        return np.bincount(self.overlaps.ours[links], minlength=len(self.objects.reference)) > 1

    @lazy
    def is_merged(self) -> Mask:
        theirs = self.overlaps.theirs[self.is_link]
        return np.bincount(theirs, minlength=len(self.objects.prediction)) > 1

    def match(self, iou: float, *, at_equality: bool = False) -> "Matching":
        """Choose the most couples one to one, and of such choices that with the highest IoU."""
        key = iou, at_equality
        if key not in self._matches:
            is_close = self.ious >= iou if at_equality else self.ious > iou
            candidates = np.flatnonzero(is_close & self._is_counted)
            ours, theirs = self.overlaps.ours[candidates], self.overlaps.theirs[candidates]
            # The assignment takes quadratic time, so it gets only the couples that compete.
            competes = (np.bincount(ours)[ours] > 1) | (np.bincount(theirs)[theirs] > 1)
            rivals = candidates[competes]
            chosen = _assign(ours[competes], theirs[competes], self.ious[rivals])
            self._matches[key] = np.sort(np.concatenate([candidates[~competes], rivals[chosen]]))
        couples = self._matches[key]
        return Matching(
            self, self.overlaps.ours[couples], self.overlaps.theirs[couples], self.ious[couples]
        )

    @lazy
    def _matches(self) -> dict[tuple[float, bool], Array]:
        return {}

    @lazy
    def _is_counted(self) -> Mask:
        return ~self.is_excused.reference[self.overlaps.ours]


@dataclass(frozen=True, eq=False)
class Matching:
    """The matched couples, by the indices of their two objects, each with its IoU.

    An object has one partner at most, except that a lesion has all the objects that touch it.
    """

    pair: ObjectPair
    ours: Array
    theirs: Array
    ious: Floats

    @lazy
    def outcomes(self) -> Both[Array]:
        excused = self.pair.is_excused
        reference = np.where(excused.reference, Outcome.LEFT_OUT, Outcome.MISSED)
        prediction = np.where(excused.prediction, Outcome.LEFT_OUT, Outcome.SPURIOUS)
        reference[self.ours] = prediction[self.theirs] = Outcome.MATCHED
        return Both(reference.astype(np.uint8), prediction.astype(np.uint8))

    @lazy
    def tally(self) -> Tally:
        reference, prediction = (np.bincount(x, minlength=len(Outcome)) for x in self.outcomes)
        return Tally(
            int(reference[Outcome.MATCHED]),
            int(reference[Outcome.MISSED]),
            int(prediction[Outcome.SPURIOUS]),
            float(self.ious.sum()),
        )

    def find_partners(self, side: int) -> tuple[Array, Floats]:
        """For each object of a side, its match or else what it overlaps best, with their IoU."""
        overlaps, count = self.pair.overlaps, len(self.pair.objects[side])
        partners, ious = np.full(count, NO_PARTNER), np.zeros(count)
        for couples, own in ((overlaps[:2], self.pair.ious), ((self.ours, self.theirs), self.ious)):
            best_last = np.argsort(own, kind="stable")
            partners[couples[side][best_last]] = couples[1 - side][best_last]
            ious[couples[side][best_last]] = own[best_last]
        return partners, ious

    def list_partners(self, side: int, index: int) -> Array:
        """All matches of one object, or else the one object that it overlaps best."""
        couples = self.ours, self.theirs
        if len(matches := couples[1 - side][couples[side] == index]):
            return np.sort(matches)
        best = self.find_partners(side)[0][index : index + 1]
        return np.asarray(best[best != NO_PARTNER])


def _assign(ours: Array, theirs: Array, ious: Floats) -> Array:
    """Choose the most couples that share no object, and of such choices the best by IoU."""
    if not len(ious):
        return np.zeros(0, int)
    rows, columns = (np.unique(x, return_inverse=True)[1].astype(np.int32) for x in (ours, theirs))
    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    # A cost of 0 would mean that there is no link.
    costs = scipy.sparse.csr_array((2 - ious, (rows, columns)))
    # Each row also gets a column of its own, which costs more than any IoU can make up for.
    staying_alone = scipy.sparse.eye_array(height) * (height + 2)
    _, partners = scipy.sparse.csgraph.min_weight_full_bipartite_matching(
        scipy.sparse.hstack([costs, staying_alone], format="csr")
    )
    return np.flatnonzero((partners[rows] == columns) & (partners[rows] < width))
