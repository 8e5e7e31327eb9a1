"""Two ways in which empty masks raise a mean."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.formatting.numbers import format_count
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene


def build(absent: int, found: int) -> Exhibit:
    shape = (70, 110)
    organs = [shapes.draw_box(shape, 25, left, 20, 20) for left in (10, 45, 80)]
    guesses = [
        np.roll(organs[0], 2, 0),
        np.roll(organs[1], 4, 0),
        shapes.draw_box(shape, 25, 80, found // 5, 20),
    ]
    reference, prediction = (np.select(masks, [1, 2, 3]) for masks in (organs, guesses))
    scene = Scene(
        reference,
        {"Prediction": prediction},
        label=3,
        panels=("dice", "iou"),
        subject="the third organ alone",
    )
    dice = [scene.score("dice", label=label) for label in (1, 2, 3)]
    honest, dropped = float(np.mean(dice)), float(np.mean([each for each in dice if each]))
    smoothed = float(
        np.mean([scene.score("dice:smooth=1", label=label) for label in range(1, 4 + absent)])
    )
    if found:
        on_misses = (
            f"Here no organ is missed completely, so that mean is {dropped:.3f}. If the model "
            f"found none of the third organ, it would be {np.mean(dice[:2]):.3f}."
        )
    else:
        on_misses = (
            f"Here that gives {dropped:.3f}. Now let the model find a little of the third organ. "
            "The organ then enters the mean with a low score. So the mean falls, although the "
            "model has improved."
        )
    return Exhibit(
        scene,
        f"The model finds two organs well, and {found}% of the third. The list of labels has "
        f"{format_count(absent, 'more organ')}, absent from both masks. A program adds 1 to the "
        "top and the bottom of each Dice fraction, which is called smoothing, and averages over "
        "all labels.",
        pick_highest({"Higher": smoothed, "Lower": honest}),
        f"The three organs have a mean Dice of {honest:.3f}. With smoothing, an absent organ "
        "scores (0 + 1) / (0 + 1), which is a perfect 1. So each absent organ raises the mean, "
        f"although the model did nothing. Here the smoothed mean is {smoothed:.3f}.\n\n"
        "There is a second way to flatter a model. Some programs leave an organ out of the mean "
        f"if the model missed it completely. {on_misses}",
        {"honest": honest, "smoothed": smoothed, "dropped": dropped},
        [
            {"": "The three organs, as segviz counts", "Mean Dice": honest},
            {"": "Smoothed, with the absent organs", "Mean Dice": smoothed},
            {"": "Without the organs that were missed", "Mean Dice": dropped},
        ],
    )


LESSON = Lesson(
    title="Smoothing and empty masks",
    prompt="Is that mean higher or lower than the plain mean Dice of the three organs?",
    guesses=["Higher", "Lower", TIE],
    controls={
        "absent": Slider("Absent organs", 0, 12, 5),
        "found": Slider("Third organ found, in %", 0, 100, 0, 5),
    },
    build=build,
    advice=(
        "Report scores without smoothing. Count a missed organ as 0, leave absent organs out, "
        "and say "
        "how many there were of each."
    ),
    claim="Absent classes raise a smoothed mean, and a worse model wins once misses are dropped.",
    holds=lambda facts: (
        facts()["smoothed"] > facts()["honest"] + 0.2
        and facts()["dropped"] > facts(found=20)["dropped"]
    ),
    explains=[FindingKind.STRUCTURE_MISSED, FindingKind.STRUCTURE_SPURIOUS],
)
