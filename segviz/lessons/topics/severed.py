"""A thin vessel still carries blood, and a severed one does not."""

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import (
    TIE,
    Exhibit,
    Lesson,
    count_pixels,
    describe_preference,
    pick_highest,
)
from segviz.lessons.scene import Scene


def build(thinning: int, gap: int) -> Exhibit:
    shape = (80, 120)
    vessel = shapes.draw_box(shape, 35, 10, 9, 100)
    scene = Scene(
        vessel,
        {
            "Thin": shapes.draw_box(shape, 35 + thinning, 10, 9 - 2 * thinning, 100),
            "Severed": vessel & ~shapes.draw_box(shape, 0, 60 - gap // 2, 80, gap),
        },
    )
    dice, cldice = (
        dict(zip(scene.predictions, scene.score_each(spec), strict=True))
        for spec in ("dice", "cldice")
    )
    thin, severed = (scene.pair(name).counts.fn for name in scene.predictions)
    return Exhibit(
        scene,
        f"One prediction of this blood vessel is {count_pixels(thinning)} too thin on each side. "
        f"The other is severed, which means cut in two, by a gap of {count_pixels(gap)}.",
        pick_highest(dice),
        f"{describe_preference('Dice', dice)}. Dice only counts pixels: the thin vessel lacks "
        f"{thin}, and the severed one lacks {severed}. But blood can flow through a thin vessel, "
        "and not through a severed one.\n\n"
        f"{describe_preference('clDice', cldice)}. It first reduces each mask to its skeleton. "
        "Then it takes two shares: a is the share of the predicted skeleton that lies inside the "
        "reference, and b is the share of the reference's skeleton that lies inside the "
        "prediction. clDice is 2ab / (a + b). So the width hardly counts, and a longer gap costs "
        "more. Choose **Metrics** under the picture to see the skeletons.\n\n"
        "A very short gap therefore costs little, even in clDice. The Betti error counts pieces, "
        "so it notices a gap of any length.",
        {
            "dice lead": dice["Severed"] - dice["Thin"],
            "cldice lead": cldice["Severed"] - cldice["Thin"],
            "betti": scene.score("betti_error", "Severed"),
        },
        scene.tabulate("dice", "cldice", "betti_error"),
    )


LESSON = Lesson(
    title="Thin against severed",
    prompt="Which has the higher Dice?",
    guesses=["Thin", "Severed", TIE],
    controls={
        "thinning": Slider("Pixels off each side", 1, 4, 1),
        "gap": Slider("Gap in pixels", 2, 50, 10, 2),
    },
    build=build,
    advice=(
        "For vessels, airways and nerves, report clDice beside Dice. Add the Betti error if even a "
        "short cut matters."
    ),
    claim="Dice prefers the severed vessel, and clDice the thin one.",
    holds=lambda facts: facts()["dice lead"] > 0 > facts()["cldice lead"],
    explains=[FindingKind.SEVERED, FindingKind.JOINED],
)
