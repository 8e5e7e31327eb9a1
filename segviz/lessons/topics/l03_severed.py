"""A thin vessel still carries blood, and a severed one does not."""

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Exhibit, Lesson, describe_preference, pick_highest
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
        pick_highest(dice),
        f"{describe_preference('Dice', dice)}. It only counts pixels: the thin one lacks "
        f"{thin}, and the severed one {severed}.\n\n"
        f"{describe_preference('clDice', cldice)}. It asks whether each centreline lies inside "
        "the other mask, so width hardly counts, and a gap costs its length. Switch to **Metrics** "
        "to see the centrelines.",
        {
            "dice lead": dice["Severed"] - dice["Thin"],
            "cldice lead": cldice["Severed"] - cldice["Thin"],
        },
        scene.tabulate("dice", "cldice", "betti_error"),
    )


LESSON = Lesson(
    title="Thin against severed",
    setup="One prediction of this vessel is too thin, and the other is cut in two.",
    prompt="Which has the higher Dice?",
    guesses=["Thin", "Severed", TIE],
    controls={
        "thinning": Slider("Pixels off each side", 1, 4, 1),
        "gap": Slider("Gap in pixels", 2, 50, 10, 2),
    },
    build=build,
    advice=(
        "For vessels, airways and nerves: clDice beside Dice, and `betti_error` if a short cut "
        "matters."
    ),
    claim="Dice prefers the severed vessel, and clDice the thin one.",
    holds=lambda facts: facts()["dice lead"] > 0 > facts()["cldice lead"],
    explains=[FindingKind.SEVERED, FindingKind.JOINED],
)
