"""The right shapes under the wrong names."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Choice
from segviz.lessons.lesson import Exhibit, Lesson
from segviz.lessons.scene import Scene
from segviz.viz.pictures import draw_overlap

_SWAPPED, _MIRRORED, _CONFUSED = "Labels swapped", "Mirrored", "Half confused"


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
    scene = Scene(reference, {"Prediction": prediction})
    mean = float(np.mean([scene.score("dice", label=label) for label in (1, 2)]))
    merged = Scene(reference > 0, {"Prediction": prediction > 0}).score("dice")
    return Exhibit(
        scene,
        "Near 0" if mean < 0.5 else "Near 1",
        f"Label by label, the mean Dice is {mean:.3f}. With both as one foreground it is "
        f"{merged:.3f}. A gap like that means that the shapes were found and misnamed.\n\n"
        "The cause is often not the model: a label table in another order, black and white "
        "exchanged, a flipped header, or mirroring in training that left the labels alone.",
        {"mean": mean, "merged": merged},
        [{"": "Mean over the labels", "Dice": mean}, {"": "All as one", "Dice": merged}],
        pictures=[
            draw_overlap("Left kidney", left, prediction == 1),
            draw_overlap("Right kidney", right, prediction == 2),
            draw_overlap("Any kidney", reference > 0, prediction > 0),
        ],
    )


LESSON = Lesson(
    title="Right shape, wrong label",
    setup="Both kidneys are outlined perfectly, but left and right are exchanged.",
    prompt="What is the mean Dice?",
    guesses=["Near 0", "Near 1"],
    controls={"fault": Choice("Fault", (_SWAPPED, _MIRRORED, _CONFUSED))},
    build=build,
    advice=(
        "Scores per label, with the confusion matrix. Fix a wrong numbering with `--map`, and say "
        "so."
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
