"""Which labels the prediction puts where the reference has others."""

from collections.abc import Iterator, Sequence

from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND, Segmentation


def count_overlaps(
    reference: Segmentation, prediction: Segmentation, labels: Sequence[int]
) -> Iterator[tuple[int, int, int]]:
    """Reference label, predicted label and their shared voxels, wherever there are any."""
    wanted = dict.fromkeys([BACKGROUND, *labels])
    for label in wanted:
        region = reference.region(label)
        for other in dict.fromkeys([BACKGROUND, *prediction.find_labels_near(region.box)]):
            if other in wanted and (shared := region.overlap(prediction.region(other))):
                yield label, other, shared


def find_stand_ins(
    reference: Segmentation, prediction: Segmentation, labels: Sequence[int]
) -> dict[int, int]:
    """For each label that was all but missed, the predicted label that lies in its place."""
    found = {}
    for label in labels:
        truth = reference.region(label)
        if not is_lost(reference, prediction, label):
            continue
        for other in prediction.find_labels_near(truth.box):
            guess = prediction.region(other)
            if _has_dice_above(truth, guess, 0.5) and is_lost(reference, prediction, other):
                found[label] = other
    return found


def is_lost(reference: Segmentation, prediction: Segmentation, label: int) -> bool:
    """Whether the two masks all but disagree on where a label is."""
    return not _has_dice_above(reference.region(label), prediction.region(label), 0.1)


def _has_dice_above(first: Region, second: Region, dice: float) -> bool:
    needed = dice * (first.size + second.size) / 2
    return min(first.size, second.size) > needed and first.overlap(second) > needed
