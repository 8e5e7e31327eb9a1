"""The kinds of error, in the words that users read."""

from enum import StrEnum


class FindingKind(StrEnum):
    STRUCTURE_MISSED = "structure missed"
    STRUCTURE_SPURIOUS = "spurious structure"
    MIRRORED = "mirrored"
    INVERTED = "inverted"
    SWAPPED = "labels swapped"
    SHIFTED = "shifted"
    CONFUSED = "confused with another label"
    OBJECT_MISSED = "object missed"
    OBJECT_SPURIOUS = "spurious object"
    OBJECT_SPLIT = "object split"
    OBJECTS_MERGED = "objects merged"
    POOR_OUTLINE = "poor outline"
    ISLAND = "stray island"
    SEVERED = "severed"
    JOINED = "falsely joined"
    HOLE = "hole"
    HOLE_FILLED = "hole filled"
    PART_MISSED = "part missed"
    LEAK = "leak"
    TOO_THICK = "too thick"
    TOO_THIN = "too thin"
    RIM_MISSED = "missed rim"
    RIM_SPURIOUS = "spurious rim"


RULES = {
    FindingKind.STRUCTURE_MISSED: "The reference has the label and the prediction does not.",
    FindingKind.STRUCTURE_SPURIOUS: "The prediction has the label and the reference does not.",
    FindingKind.MIRRORED: (
        "Flipping the prediction removes at least 60% of the error, and gives a Dice of at least "
        "0.6."
    ),
    FindingKind.INVERTED: (
        "A binary mask or a probability map has a Dice under 0.2, while the voxels that it does "
        "not mark have a Dice of at least 0.6."
    ),
    FindingKind.SWAPPED: (
        "Two predicted labels each have a Dice under 0.1 with their own reference, and over 0.5 "
        "with the other label's reference."
    ),
    FindingKind.SHIFTED: (
        "Moving the prediction by whole voxels removes at least half of the error, and gives a "
        "Dice of at least 0.6. A move of less than two voxels must remove 70%."
    ),
    FindingKind.CONFUSED: (
        "Wrong regions that mostly carry one other label make up at least 5% of the structure. "
        "Only regions that are at least 1.5 times as deep as the rim count."
    ),
    FindingKind.OBJECT_MISSED: (
        "The prediction does not touch some separate pieces of the reference, which lie beyond "
        "the rim. Those pieces make up at least 0.5% of the structure, or reach half as far as "
        "the farthest error. Among instances, a reference object has no match, and is not split, "
        "merged or poorly outlined."
    ),
    FindingKind.OBJECT_SPURIOUS: (
        "A predicted instance has no match, and is not part of a split, a merge or a poor outline."
    ),
    FindingKind.OBJECT_SPLIT: (
        "An instance of the reference has an intersection over union (IoU) above 0.1 with several "
        "predicted instances."
    ),
    FindingKind.OBJECTS_MERGED: (
        "A predicted instance has an IoU above 0.1 with several instances of the reference."
    ),
    FindingKind.POOR_OUTLINE: (
        "Two instances have an IoU above 0.1, but they overlap too little to be a match."
    ),
    FindingKind.ISLAND: (
        "The reference does not touch some separate pieces of the prediction, which lie beyond "
        "the rim. Those pieces make up at least 0.5% of the structure, or reach half as far as "
        "the farthest error."
    ),
    FindingKind.SEVERED: (
        "A missed region lies between two pieces of the prediction that each hold at least 2% of "
        "the structure. A gap in a loop also counts, if it is at most eight times as long as the "
        "rim is deep. In a tube-like structure the region must interrupt the reference's "
        "centreline, and a piece needs only five voxels of that centreline."
    ),
    FindingKind.JOINED: (
        "A spurious region links two pieces of the reference that each hold at least 2% of the "
        "structure. Closing a loop also counts, if the gap is at most eight times as long as the "
        "rim is deep."
    ),
    FindingKind.HOLE: (
        "The prediction encloses a missed region that has at least six voxels and at least 0.1% "
        "of the structure."
    ),
    FindingKind.HOLE_FILLED: (
        "The reference encloses a spurious region that has at least six voxels and at least 0.1% "
        "of the structure."
    ),
    FindingKind.PART_MISSED: (
        "Missed regions that are twice as deep as the rim make up at least 3% of the structure. "
        "If they are five times as deep, 0.5% is enough."
    ),
    FindingKind.LEAK: (
        "Spurious regions that are twice as deep as the rim make up at least 3% of the structure. "
        "If they are five times as deep, 0.5% is enough."
    ),
    FindingKind.TOO_THICK: (
        "At least 80% of the wrong voxels in the rim are spurious. They outnumber the missed ones "
        "by at least 0.6 of a layer of voxels around the structure."
    ),
    FindingKind.TOO_THIN: (
        "At least 80% of the wrong voxels in the rim are missed. They outnumber the spurious ones "
        "by at least 0.6 of a layer of voxels around the structure."
    ),
}
