"""Which labels the prediction puts where the reference has others."""

from collections.abc import Iterator, Sequence

import numpy as np

from segviz.core import boxes
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND, Segmentation

_MOST_COMPARED = 200  # past this the labels are instances, whose numbers rarely agree


def count_overlaps(
    reference: Segmentation, prediction: Segmentation, labels: Sequence[int]
) -> Iterator[tuple[int, int, int]]:
    """Reference label, predicted label and their shared voxels, wherever there are any."""
    labels = [BACKGROUND, *(label for label in labels if label != BACKGROUND)]
    predicted = [prediction.region(label) for label in labels]
    starts, ends = (
        np.array([side(each.box) for each in predicted]) for side in (boxes.origin, boxes.end)
    )
    for label in labels:
        region = reference.region(label)
        meets = ((starts < boxes.end(region.box)) & (ends > boxes.origin(region.box))).all(axis=1)
        for index in np.flatnonzero(meets):
            if shared := region.overlap(predicted[index]):
                yield label, labels[index], shared


def find_stand_ins(
    reference: Segmentation, prediction: Segmentation, labels: Sequence[int]
) -> dict[int, int]:
    """For each label that was all but missed, the predicted label that lies in its place."""
    predicted, found = prediction.labels, {}
    if max(len(labels), len(predicted)) > _MOST_COMPARED:
        return {}
    for label in labels:
        truth = reference.region(label)
        if _has_dice_above(truth, prediction.region(label), 0.1):
            continue
        for other in predicted:
            guess = prediction.region(other)
            if _has_dice_above(truth, guess, 0.5) and not _has_dice_above(
                reference.region(other), guess, 0.1
            ):
                found[label] = other
    return found


def _has_dice_above(first: Region, second: Region, dice: float) -> bool:
    needed = dice * (first.size + second.size) / 2
    return min(first.size, second.size) > needed and first.overlap(second) > needed
