"""Two ways in which empty masks raise a mean."""

import numpy as np

from segviz.findings.kinds import FindingKind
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
    scene = Scene(reference, {"Prediction": prediction}, label=3)
    dice = [scene.score("dice", label=label) for label in (1, 2, 3)]
    honest, dropped = float(np.mean(dice)), float(np.mean([each for each in dice if each]))
    smoothed = float(
        np.mean([scene.score("dice:smooth=1", label=label) for label in range(1, 4 + absent)])
    )
    if found:
        on_misses = (
            f"Nothing is missed outright now, so dropping misses gives {dropped:.3f}. "
            "Set the third organ to 0% and watch that mean."
        )
    else:
        on_misses = (
            "Dropping the missed organ, as averaging only defined distances does, gives "
            f"{dropped:.3f}. Let the model find a little of it: the model gets better, and that "
            "mean gets worse."
        )
    return Exhibit(
        scene,
        pick_highest({"Higher": smoothed, "Lower": honest}),
        f"The three organs average {honest:.3f}. With smoothing, a class in neither mask scores "
        f"(0 + 1) / (0 + 1), a perfect 1. With {absent} of those, the smoothed mean is "
        f"{smoothed:.3f}.\n\n"
        f"{on_misses}",
        {"honest": honest, "smoothed": smoothed, "dropped": dropped},
        [
            {"": "The three organs, as segviz counts", "Mean Dice": honest},
            {"": f"Smoothed, with {absent} absent classes", "Mean Dice": smoothed},
            {"": "Misses dropped", "Mean Dice": dropped},
        ],
    )


LESSON = Lesson(
    title="Smoothing and empty masks",
    setup="The model misses one of three organs, and five more classes are in neither mask.",
    prompt="Is the mean Dice of all eight, with smooth 1, higher or lower than that of the three?",
    guesses=["Higher", "Lower", TIE],
    controls={
        "absent": Slider("Classes in neither mask", 0, 12, 5),
        "found": Slider("Third organ found, in %", 0, 100, 0, 5),
    },
    build=build,
    advice=(
        "No smoothing. Count a miss as 0, leave absent classes out, and give the number of each."
    ),
    claim="Absent classes raise a smoothed mean, and a worse model wins once misses are dropped.",
    holds=lambda facts: (
        facts()["smoothed"] > facts()["honest"] + 0.2
        and facts()["dropped"] > facts(found=20)["dropped"]
    ),
    explains=[FindingKind.STRUCTURE_MISSED, FindingKind.STRUCTURE_SPURIOUS],
)
