"""The outcome of every voxel, as one label image."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array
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
# Labels may overlap. An error on any of them then shows, whatever the others agree on.
_OUTCOME_BY_FLAGS = np.array(
    [Outcome.BACKGROUND, Outcome.AGREED]
    + [Outcome.MISSED] * 2
    + [Outcome.SPURIOUS] * 2
    + [Outcome.WRONG_LABEL] * 2,
    np.uint8,
)


def classify_voxels(case: Case, labels: Iterable[int], box: Box | None = None) -> Array:
    """A voxel has the wrong label if one of ``labels`` is missed there and another is spurious.

    ``box`` must hold all these labels. By default it is the whole grid.
    """
    box = box or boxes.whole(case.grid.shape)
    flags = np.zeros(boxes.shape(box), np.uint8)
    for pair in map(case.pair, labels):
        if boxes.is_empty(pair.box):
            continue
        reference, prediction = pair.reference.mask(pair.box), pair.prediction.mask(pair.box)
        own = flags[boxes.relative_to(pair.box, box)]
        own |= (reference & prediction) * _AGREED
        own |= (reference & ~prediction) * _MISSED
        own |= (~reference & prediction) * _SPURIOUS
    outcomes: Array = _OUTCOME_BY_FLAGS[flags]
    if ignored := case.reference.ignored:
        outcomes[ignored.mask(box)] = Outcome.IGNORED
    return outcomes
