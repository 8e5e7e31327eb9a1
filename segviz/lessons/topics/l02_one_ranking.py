"""IoU is a function of Dice."""

import math

import numpy as np

from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Chart, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene


def build(shift: int) -> Exhibit:
    square = shapes.draw_box((70, 100), 15, 10, 40, 40)
    scene = Scene(square, {"Shifted": np.roll(square, shift, 1)})
    dice, iou = scene.score("dice"), scene.score("iou")
    steps = np.linspace(0, 1, 41).tolist()
    return Exhibit(
        scene,
        pick_highest({"Dice": 1 - dice, "IoU": 1 - iou}),
        f"Dice loses {1 - dice:.3f} and IoU loses {1 - iou:.3f}: {(1 - iou) / (1 - dice):.2f} "
        "times as much. Dice is often called the more sensitive to small errors, but near a "
        "perfect score IoU falls twice as fast.\n\n"
        f"Each follows from the other: IoU = Dice / (2 − Dice) = {dice:.3f} / {2 - dice:.3f} = "
        f"{iou:.3f}. Dice is never the lower, and on one case they rank any predictions alike.",
        {"dice": dice, "iou": iou, "ratio": (1 - iou) / (1 - dice)},
        scene.tabulate("dice", "iou"),
        Chart(
            "Dice",
            "Score",
            {"Dice": {x: x for x in steps}, "IoU": {x: x / (2 - x) for x in steps}},
            dice,
        ),
    )


LESSON = Lesson(
    title="Dice and IoU are one ranking",
    setup="A perfect prediction slips to the right by one pixel.",
    prompt="Which score drops more?",
    guesses=["Dice", "IoU", TIE],
    controls={"shift": Slider("Shift in pixels", 1, 40, 1)},
    build=build,
    advice="One of the two. Spend the other column on a boundary metric.",
    claim="IoU = Dice / (2 − Dice), and near 1 it falls twice as fast.",
    holds=lambda facts: (
        facts()["ratio"] > 1.9
        and all(
            math.isclose(each["iou"], each["dice"] / (2 - each["dice"]))
            for each in (facts(shift=n) for n in (1, 9, 33))
        )
    ),
)
