"""The categories that every picture of segviz is drawn in, and their colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

# Okabe–Ito. Agreement is cool and errors are warm; green and purple say whose mask it is.
AGREED, MISSED, SPURIOUS = "#56b4e9", "#d55e00", "#f0e442"
CONFUSED = "#e69f00"  # missed by one label and spurious for another, so between their colours
REFERENCE, PREDICTION = "#009e73", "#cc79a7"
_AGREED_PALE, _GREY = "#dff1fc", "#8a8a8a"
BACKDROP = "#0b0d10"

HEAT = ("#2a1152", "#7a2a8c", PREDICTION, "#f3c5de", "#ffffff")  # a map, from 0 to 1
# Each keeps its distance from the other colours here, and shows on a light and on a dark page.
MODEL_COLOURS = ("#008590", "#b99970", "#907aff", "#903759", "#214eb1", "#595900")
INK = "#7d828a"  # whatever a chart draws that is no model: a metric, a difference, a guide
VOTES = ("#4a3fb5", "#ecebff")  # a voxel's observers, from one to all
INK_RAMP = ("#50555d", "#d3d6db")  # ranks, from the first to the last
LETTERING = "#aeb6c2"  # on the backdrop
LABEL_COLOURS = (
    "#8dd3c7", "#bebada", "#fb8072", "#80b1d3", "#fdb462", "#b3de69",
    "#fccde5", "#bc80bd", "#ccebc5", "#d9b38c", "#9fa8ff", "#d9d9d9",
)  # fmt: skip


class Code(IntEnum):
    """Later codes are drawn over earlier ones."""

    NOTHING = 0
    IGNORED = 1
    AGREED = 2
    MISSED = 3
    SPURIOUS = 4
    REFERENCE = 5
    PREDICTION = 6
    REFERENCE_BAND = 7
    PREDICTION_BAND = 8
    REFERENCE_COVERED = 9
    PREDICTION_COVERED = 10
    REFERENCE_UNCOVERED = 11
    PREDICTION_UNCOVERED = 12
    REFERENCE_WITHIN = 13
    PREDICTION_WITHIN = 14
    REFERENCE_BEYOND = 15
    PREDICTION_BEYOND = 16
    STILL_WRONG = 17
    FIXED = 18
    BROKEN = 19
    CONFUSED = 20
    SPLIT = 21
    MERGED = 22


@dataclass(frozen=True)
class Category:
    label: str
    colour: str
    opacity: float = 1.0

    @property
    def rgb(self) -> tuple[int, ...]:
        return parse_colour(self.colour)


def parse_colour(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def get_model_colour(model: str, models: Sequence[str]) -> str:
    """``models`` are all those of the run, so that no filter or choice changes a model's colour.

    An observer is no model, and has none.
    """
    if model not in models:
        return INK
    return MODEL_COLOURS[models.index(model) % len(MODEL_COLOURS)]


def label_within(limit: str) -> dict[Code, str]:
    """Name the boundary that lies within a limit, such as tau or a distance's score."""
    return {
        Code.REFERENCE_WITHIN: f"Reference boundary, within {limit}",
        Code.PREDICTION_WITHIN: f"Predicted boundary, within {limit}",
    }


CATEGORIES = {
    Code.IGNORED: Category("Ignored", _GREY, 0.55),
    Code.AGREED: Category("Intersection", AGREED, 0.55),
    Code.MISSED: Category("Missed", MISSED, 0.9),
    Code.SPURIOUS: Category("Spurious", SPURIOUS, 0.85),
    Code.CONFUSED: Category("Wrong label", CONFUSED, 0.85),
    Code.REFERENCE: Category("Reference mask", REFERENCE, 0.3),
    Code.PREDICTION: Category("Predicted mask", PREDICTION, 0.25),
    # It is always a reference object that is split, and a predicted one that merges others.
    Code.SPLIT: Category("Split", REFERENCE),
    Code.MERGED: Category("Merged", PREDICTION),
    Code.REFERENCE_BAND: Category("Reference’s tau-band", REFERENCE, 0.72),
    Code.PREDICTION_BAND: Category("Prediction’s tau-band", PREDICTION, 0.6),
    Code.REFERENCE_COVERED: Category("Reference skeleton, covered", AGREED),
    Code.REFERENCE_UNCOVERED: Category("Reference skeleton, missed", MISSED),
    Code.PREDICTION_COVERED: Category("Predicted skeleton, covered", _AGREED_PALE),
    Code.PREDICTION_UNCOVERED: Category("Predicted skeleton, spurious", SPURIOUS),
    Code.REFERENCE_WITHIN: Category(label_within("tau")[Code.REFERENCE_WITHIN], AGREED),
    Code.REFERENCE_BEYOND: Category("Reference boundary, beyond", MISSED),
    Code.PREDICTION_WITHIN: Category(label_within("tau")[Code.PREDICTION_WITHIN], _AGREED_PALE),
    Code.PREDICTION_BEYOND: Category("Predicted boundary, beyond", SPURIOUS),
    Code.STILL_WRONG: Category("Wrong in both", "#7a5c52"),
    Code.FIXED: Category("Fixed", "#a8ffc4"),
    Code.BROKEN: Category("Broken", "#c400ff"),
}
