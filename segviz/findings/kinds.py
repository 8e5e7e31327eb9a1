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
        "Flipping the prediction removes 60% of the wrong voxels and gives Dice 0.6."
    ),
    FindingKind.INVERTED: (
        "A binary mask or a map has Dice under 0.2, and all that it does not mark has Dice 0.6."
    ),
    FindingKind.SWAPPED: (
        "Two labels each have Dice under 0.1 with their own and over 0.5 with the other."
    ),
    FindingKind.SHIFTED: (
        "Moving the prediction by whole voxels removes half of the wrong voxels (70% for a move "
        "under two voxels) and gives Dice 0.6."
    ),
    FindingKind.CONFUSED: (
        "Regions that are 1.5 rims deep and mostly carry one other label make up 5% of the "
        "structure."
    ),
    FindingKind.OBJECT_MISSED: (
        "Components of the reference that the prediction does not touch lie beyond the rim, and "
        "make up 0.5% of the structure or reach half as far as the farthest error. Among "
        "instances, it is an unmatched reference object with none of the next four faults."
    ),
    FindingKind.OBJECT_SPURIOUS: "A predicted instance has no match, and none of the next faults.",
    FindingKind.OBJECT_SPLIT: "A reference instance has IoU above 0.1 with several predicted ones.",
    FindingKind.OBJECTS_MERGED: "A predicted instance has IoU above 0.1 with several references.",
    FindingKind.POOR_OUTLINE: "Two instances have IoU above 0.1, but too little to be a match.",
    FindingKind.ISLAND: "The same as object missed, for components of the prediction.",
    FindingKind.SEVERED: (
        "A missed region links two pieces of the prediction, each with 2% of the structure, or "
        "closes a gap of up to eight rims in a loop. In a tube-like pair the region must "
        "interrupt the reference's centreline, and a piece needs only five voxels of it."
    ),
    FindingKind.JOINED: (
        "A spurious region links two pieces of the reference, each with 2% of the structure, or "
        "closes a gap of up to eight rims in a loop."
    ),
    FindingKind.HOLE: (
        "The prediction encloses a missed region of six voxels and 0.1% of the structure."
    ),
    FindingKind.HOLE_FILLED: "The same as hole, for a spurious region enclosed by the reference.",
    FindingKind.PART_MISSED: (
        "Missed regions reach twice the rim's depth and make up 3% of the structure, or reach "
        "five times its depth and make up 0.5%."
    ),
    FindingKind.LEAK: "The same as part missed, for spurious regions.",
    FindingKind.TOO_THICK: (
        "80% of the rim is spurious, and its excess equals 0.6 layers of voxels."
    ),
    FindingKind.TOO_THIN: "80% of the rim is missed, and its excess equals 0.6 layers of voxels.",
}
