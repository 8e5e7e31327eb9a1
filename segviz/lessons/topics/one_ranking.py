"""IoU is a function of Dice."""

import math

import numpy as np

from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Chart, Exhibit, Lesson, count_pixels, pick_highest
from segviz.lessons.scene import Scene


def build(shift: int) -> Exhibit:
    square = shapes.draw_box((70, 100), 15, 10, 40, 40)
    scene = Scene(square, {"Shifted": np.roll(square, shift, 1)}, panels=("dice", "iou"))
    dice, iou = scene.score("dice"), scene.score("iou")
    steps = np.linspace(0, 1, 41).tolist()
    return Exhibit(
        scene,
        f"The prediction has the right shape, but lies {count_pixels(shift)} too far to the right.",
        pick_highest({"Dice": 1 - dice, "IoU": 1 - iou}),
        f"Both scores start from 1. Dice drops by {1 - dice:.3f}, and IoU by {1 - iou:.3f}. For "
        "the smallest errors, IoU drops about twice as far as Dice. Once the masks no longer "
        "overlap, both have reached 0.\n\n"
        "You can work out either score from the other. IoU = Dice / (2 − Dice), which here is "
        f"{dice:.3f} / {2 - dice:.3f} = {iou:.3f}. So IoU is never above Dice, and for one "
        "reference both put any predictions in the same order. Whatever misleads Dice in the "
        "next lessons misleads IoU too.",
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
    title="Dice and IoU say the same",
    prompt="Which score drops further?",
    guesses=["Dice", "IoU", TIE],
    controls={"shift": Slider("Shift in pixels", 1, 40, 1)},
    build=build,
    advice=(
        "Report only one of Dice and IoU, since the second adds nothing. Add a metric of the "
        "boundary instead, as the next chapter shows."
    ),
    claim="IoU = Dice / (2 − Dice), and near 1 it falls twice as fast.",
    holds=lambda facts: (
        facts()["ratio"] > 1.9
        and all(
            math.isclose(each["iou"], each["dice"] / (2 - each["dice"]))
            for each in (facts(shift=n) for n in (1, 9, 33))
        )
    ),
)
