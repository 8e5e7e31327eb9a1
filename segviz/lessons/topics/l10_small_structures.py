"""What one pixel costs at several sizes, and the means that hide or show it."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Chart, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene
from segviz.stats.pooling import pool_dice


def build(smallest: int, shift: int) -> Exhibit:
    sides = {1: smallest, 2: 16, 3: 48}
    masks = [
        shapes.draw_box((80, 112), 40 - side // 2, left, side, side)
        for side, left in zip(sides.values(), (6, 28, 54), strict=True)
    ]
    reference = np.select(masks, list(sides))
    scene = Scene(reference, {"Shifted": np.roll(reference, shift, 1)})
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
        pick_highest({"The smallest": 1 - dice[1], "The largest": 1 - dice[3]}),
        f"The same shift leaves the largest square at {dice[3]:.3f} and the smallest at "
        f"{dice[1]:.3f}. A Dice means little without the size.\n\n"
        f"As three labels of one case: macro weighs each alike ({macro:.3f}), micro adds up "
        f"pixels so the largest decides ({micro:.3f}), and generalised Dice favours the smallest "
        f"({generalised:.3f}).\n\n"
        f"As three patients, the same sums apply: the mean per case is {macro:.3f}, and pooling "
        f"their pixels gives {micro:.3f}.",
        {
            "small": dice[1],
            "large": dice[3],
            "macro": macro,
            "micro": micro,
            "generalised": generalised,
        },
        [{"": f"{side}×{side} pixels", "Dice": dice[label]} for label, side in sides.items()]
        + [
            {"": "Macro, or per case", "Dice": macro},
            {"": "Micro, or pooled", "Dice": micro},
            {"": "Generalised", "Dice": generalised},
        ],
        Chart(
            "Side (px)",
            "Dice",
            {"A shifted square": {float(side): max(0, 1 - shift / side) for side in range(2, 49)}},
            smallest,
        ),
    )


LESSON = Lesson(
    title="Small structures",
    setup="All three squares are predicted one pixel too far right.",
    prompt="Which loses most Dice?",
    guesses=["The smallest", "The largest", TIE],
    controls={
        "smallest": Slider("Side of the smallest", 2, 14, 4),
        "shift": Slider("Shift in pixels", 1, 4, 1),
    },
    build=build,
    advice=(
        "Dice per label and per case, with sizes, and how you averaged. Add a distance for the "
        "small."
    ),
    claim="Small structures lose most, and micro, macro and generalised Dice fall in that order.",
    holds=lambda facts: (
        facts()["small"]
        < facts()["generalised"]
        < facts()["macro"]
        < facts()["micro"]
        < facts()["large"]
    ),
    explains=[FindingKind.SHIFTED],
)
