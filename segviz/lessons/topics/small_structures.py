"""What one pixel costs at several sizes, and the means that hide or show it."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Chart, Exhibit, Lesson, count_pixels, pick_highest
from segviz.lessons.scene import Scene
from segviz.stats.pooling import pool_dice


def build(smallest: int, shift: int) -> Exhibit:
    sides = {1: smallest, 2: 16, 3: 48}
    masks = [
        shapes.draw_box((80, 112), 40 - side // 2, left, side, side)
        for side, left in zip(sides.values(), (6, 28, 54), strict=True)
    ]
    reference = np.select(masks, list(sides))
    scene = Scene(
        reference,
        {"Shifted": np.roll(reference, shift, 1)},
        panels=("dice", "iou"),
        subject="the smallest square",
    )
    dice = {label: scene.score("dice", label=label) for label in sides}
    counts = pd.DataFrame(
        {"model": "", "case": "", "label": label, **asdict(scene.pair(label=label).counts)}
        for label in sides
    )
    macro, micro, generalised = pool_dice(counts).iloc[0][
        ["macro per case", "micro pooled", "generalised"]
    ]
    return Exhibit(
        scene,
        f"All three squares are predicted {count_pixels(shift)} too far to the right.",
        pick_highest({"The smallest": 1 - dice[1], "The largest": 1 - dice[3]}),
        f"The largest square keeps a Dice of {dice[3]:.3f}, and the smallest falls to "
        f"{dice[1]:.3f}. The shift is the same, but it moves a larger share of a small square out "
        "of place. So no Dice is good or bad by itself: you must know the size.\n\n"
        "The squares could be three organs of one patient, each with its own label. Or they "
        "could be one organ in three patients, who are called cases. There are several ways to "
        "make one number of them.\n\n"
        f"- The **mean** of the three scores is {macro:.3f}. Each square counts the same. This is "
        "also called the macro average.\n"
        f"- **Pooled Dice** is {micro:.3f}. It adds up the pixels first, so the largest square "
        "counts most.\n"
        f"- **Generalised Dice** is {generalised:.3f}. It also adds up the pixels, but lets those "
        "of the smallest square count most.",
        {
            "small": dice[1],
            "large": dice[3],
            "macro": macro,
            "micro": micro,
            "generalised": generalised,
        },
        [{"": f"{side}×{side} pixels", "Dice": dice[label]} for label, side in sides.items()]
        + [
            {"": "Mean of the three", "Dice": macro},
            {"": "Pooled", "Dice": micro},
            {"": "Generalised", "Dice": generalised},
        ],
        Chart(
            "Side of the square in pixels",
            "Dice",
            {"A shifted square": {float(side): max(0, 1 - shift / side) for side in range(2, 49)}},
            smallest,
        ),
    )


LESSON = Lesson(
    title="Small structures",
    prompt="Which square loses most Dice?",
    guesses=["The smallest", "The largest", TIE],
    controls={
        "smallest": Slider("Side of the smallest square in pixels", 2, 14, 4),
        "shift": Slider("Shift in pixels", 1, 4, 1),
    },
    build=build,
    advice=(
        "Report Dice for each label with the structure's size, and say how you averaged. For small "
        "structures, also report how far the boundary is off."
    ),
    claim="Small structures lose most. Pooled Dice hides that, and generalised Dice stresses it.",
    holds=lambda facts: (
        facts()["small"]
        < facts()["generalised"]
        < facts()["macro"]
        < facts()["micro"]
        < facts()["large"]
    ),
    explains=[FindingKind.SHIFTED],
)
