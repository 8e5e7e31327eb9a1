"""The outcome of every voxel, as one label image."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, make_zeros
from segviz.core.boxes import Box
from segviz.core.case import Case


class Outcome(IntEnum):
    """Exported files hold these values, so they never change."""

    BACKGROUND = 0
    AGREED = 1
    MISSED = 2
    SPURIOUS = 3
    WRONG_LABEL = 4
    IGNORED = 5

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", " ")


_AGREED, _MISSED, _SPURIOUS = np.uint8(1), np.uint8(2), np.uint8(4)


def classify_voxels(case: Case, labels: Iterable[int], box: Box | None = None) -> Array:
    """A voxel has the wrong label if one of ``labels`` is missed there and another is spurious.

    ``box`` must hold all these labels. By default it is the whole grid.
    """
    box = box or boxes.whole(case.grid.shape)
    pairs = [pair for pair in map(case.pair, labels) if not boxes.is_empty(pair.box)]
    order = pairs[0].reference.order if pairs else None  # since transposing is slow
    flags = make_zeros(boxes.shape(box), np.uint8, order)
    for pair in pairs:
        reference, prediction = (x.mask(pair.box, order) for x in (pair.reference, pair.prediction))
        own = flags[boxes.relative_to(pair.box, box)]
        own |= (reference & prediction) * _AGREED
        own |= (reference > prediction) * _MISSED
        own |= (reference < prediction) * _SPURIOUS
    # The two flags of errors count up from AGREED to WRONG_LABEL. Where labels overlap, an error
    # on any of them thus shows, whatever the others agree on.
    outcomes: Array = flags // 2 + (flags > 0)
    if ignored := case.reference.ignored:
        outcomes[ignored.mask(box)] = Outcome.IGNORED
    return outcomes
