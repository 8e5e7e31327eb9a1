"""The right shapes under the wrong names."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Choice
from segviz.lessons.lesson import Exhibit, Lesson
from segviz.lessons.scene import Scene
from segviz.viz.pictures import draw_overlap

_SWAPPED, _MIRRORED, _CONFUSED = "Labels swapped", "Mirrored", "Half confused"
_SETUPS = {
    _SWAPPED: "The prediction outlines both perfectly, but exchanges their labels.",
    _MIRRORED: "The prediction is the mirror image of the reference.",
    _CONFUSED: "The prediction outlines both perfectly, but gives half of the left one label 2.",
}


def build(fault: str) -> Exhibit:
    shape = (80, 100)
    left, right = shapes.draw_disc(shape, (40, 73), 16), shapes.draw_disc(shape, (42, 27), 15)
    reference = np.select([left, right], [1, 2])
    half = np.where(left & shapes.draw_box(shape, 0, 0, 40, 100), 2, reference)
    predictions = {
        _SWAPPED: np.select([left, right], [2, 1]),
        _MIRRORED: np.fliplr(reference),
        _CONFUSED: half,
    }
    prediction = predictions[fault]
    scene = Scene(
        reference, {"Prediction": prediction}, panels=("dice", "iou"), subject="the left kidney"
    )
    mean = float(np.mean([scene.score("dice", label=label) for label in (1, 2)]))
    merged = Scene(reference > 0, {"Prediction": prediction > 0}).score("dice")
    return Exhibit(
        scene,
        f"The left kidney has label 1, and the right kidney has label 2. {_SETUPS[fault]}",
        "Below 0.5" if mean < 0.5 else "Above 0.5",
        f"Scored label by label, the mean Dice is {mean:.3f}. If both kidneys count as one "
        f"structure, Dice is {merged:.3f}. When the second number is much higher, the shapes were "
        "found, but given the wrong label.\n\n"
        "Often the model is not to blame. Two programs may number the organs differently, or one "
        "may have stored the picture with left and right exchanged, as in a mirror. Or the "
        "pictures for training the model were mirrored for variety, and nobody exchanged the "
        "labels for left and right.",
        {"mean": mean, "merged": merged},
        [{"": "Mean over the labels", "Dice": mean}, {"": "Both kidneys as one", "Dice": merged}],
        pictures=[
            draw_overlap("Left kidney", left, prediction == 1),
            draw_overlap("Right kidney", right, prediction == 2),
            draw_overlap("Any kidney", reference > 0, prediction > 0),
        ],
    )


LESSON = Lesson(
    title="Right shape, wrong label",
    prompt="What is the mean Dice of the two labels?",
    guesses=["Below 0.5", "Above 0.5"],
    controls={"fault": Choice("Fault", (_SWAPPED, _MIRRORED, _CONFUSED))},
    build=build,
    advice=(
        "Report a score for each label, and the confusion matrix. If only the numbering is "
        "wrong, correct it and say so. In a segviz command, `--map 1=2,2=1` exchanges the two "
        "labels."
    ),
    claim="Merging the labels hides a swap that scores 0 per label.",
    holds=lambda facts: (
        facts() == {"mean": 0, "merged": 1} and facts(fault="Mirrored")["merged"] > 0.85
    ),
    explains=[
        FindingKind.INVERTED,
        FindingKind.SWAPPED,
        FindingKind.MIRRORED,
        FindingKind.CONFUSED,
    ],
)
