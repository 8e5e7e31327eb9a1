"""A thin vessel still carries blood, and a severed one does not."""

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Exhibit, Lesson, highest, preference
from segviz.lessons.scene import Scene


def build(thinning: int, gap: int) -> Exhibit:
    shape = (80, 120)
    vessel = shapes.box(shape, 35, 10, 9, 100)
    scene = Scene(
        vessel,
        {
            "Thin": shapes.box(shape, 35 + thinning, 10, 9 - 2 * thinning, 100),
            "Severed": vessel & ~shapes.box(shape, 0, 60 - gap // 2, 80, gap),
        },
    )
    dice, cldice = (
        dict(zip(scene.predictions, scene.scores(spec), strict=True)) for spec in ("dice", "cldice")
    )
    thin, severed = (scene.pair(name).counts.fn for name in scene.predictions)
    return Exhibit(
        scene,
        highest(dice),
        f"{preference('Dice', dice)}. It only counts pixels: the thin one lacks {thin}, and the "
        f"severed one {severed}.\n\n"
        f"{preference('clDice', cldice)}. It asks whether each centreline lies inside the other "
        "mask, so width hardly counts, and a gap costs its length. Switch to **Metrics** to see "
        "the centrelines.",
        {
            "dice lead": dice["Severed"] - dice["Thin"],
            "cldice lead": cldice["Severed"] - cldice["Thin"],
        },
        scene.table("dice", "cldice", "betti_error"),
    )


LESSON = Lesson(
    "Thin against severed",
    "One prediction of this vessel is too thin, and the other is cut in two. Which has the "
    "higher Dice?",
    ["Thin", "Severed", TIE],
    {
        "thinning": Slider("Pixels off each side", 1, 4, 1),
        "gap": Slider("Gap in pixels", 2, 50, 10, 2),
    },
    build,
    "For vessels, airways and nerves: clDice beside Dice, and `betti_error` if a short cut "
    "matters.",
    "Dice prefers the severed vessel, and clDice the thin one.",
    lambda facts: facts()["dice lead"] > 0 > facts()["cldice lead"],
    [FindingKind.SEVERED, FindingKind.JOINED],
)
