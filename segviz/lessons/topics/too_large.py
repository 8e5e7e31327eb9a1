"""Dice leans towards drawing too much."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import (
    TIE,
    Chart,
    Exhibit,
    Lesson,
    count_pixels,
    describe_preference,
    pick_highest,
)
from segviz.lessons.scene import Scene


def build(margin: int, alpha: float) -> Exhibit:
    organ, large, small = (
        shapes.draw_box((56, 56), 16 - by, 16 - by, 24 + 2 * by, 24 + 2 * by)
        for by in (0, margin, -margin)
    )
    scene = Scene(
        organ, {"Too large": large, "Too small": small}, panels=("dice", "precision", "recall")
    )
    dice, tversky = (
        dict(zip(scene.predictions, scene.score_each(spec), strict=True))
        for spec in ("dice", f"tversky:alpha={alpha}")
    )
    stops = np.linspace(0, 1, 21).round(2).tolist()
    return Exhibit(
        scene,
        f"One prediction is {count_pixels(margin)} too large on every side. The other is too small "
        "by as much.",
        pick_highest(dice),
        f"{describe_preference('Dice', dice)}. Yet the large one has {scene.pair().counts.fp:,} "
        f"wrong pixels, and the small one only {scene.pair('Too small').counts.fn:,}. A missed "
        "pixel makes the top of the Dice fraction smaller, by 2, and the bottom by only 1. A "
        "spurious pixel only makes the bottom larger, by 1, which costs less.\n\n"
        "Precision and recall tell the two faults apart. Only spurious pixels lower precision, "
        "and only missed pixels lower recall.\n\n"
        "The Tversky index lets you choose which fault is worse. With an alpha of 0.5 it is "
        f"Dice. With an alpha of {alpha:g}, {describe_preference('it', tversky)}.",
        {
            "dice lead": dice["Too large"] - dice["Too small"],
            "tversky lead": tversky["Too large"] - tversky["Too small"],
        },
        scene.tabulate("dice", f"tversky:alpha={alpha}", "precision", "recall"),
        Chart(
            "alpha",
            "Tversky",
            {
                name: {stop: scene.score(f"tversky:alpha={stop}", name) for stop in stops}
                for name in scene.predictions
            },
            alpha,
        ),
    )


LESSON = Lesson(
    title="Too large beats too small",
    prompt="Which has the higher Dice?",
    guesses=["Too large", "Too small", TIE],
    controls={
        "margin": Slider("Error on each side, in pixels", 1, 10, 4),
        "alpha": Slider("Alpha, the weight of missed pixels", 0.0, 1.0, 0.3, 0.05),
    },
    build=build,
    advice=(
        "Beside Dice, report precision and recall, or the volume error. If you use the Tversky "
        "index, "
        "say which fault alpha weighs, because authors differ."
    ),
    claim="Dice prefers too large, and a low alpha reverses that.",
    holds=lambda facts: (
        facts()["dice lead"] > 0 > facts()["tversky lead"] and facts(alpha=0.5)["tversky lead"] > 0
    ),
    explains=[FindingKind.TOO_THICK, FindingKind.TOO_THIN],
)
