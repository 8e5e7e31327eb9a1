"""Small things far away: what Dice overlooks and the Hausdorff distance overrates."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.formatting.numbers import format_count
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import Chart, Exhibit, Lesson
from segviz.lessons.scene import Scene

_SHAPE = (150, 150)
_MISSES, _ISLAND = "Small lesions missed", "A stray island"


def _build_scene(lesions: int, island: int) -> Scene:
    large = shapes.draw_disc(_SHAPE, (70, 70), 40)
    reference = large.copy()
    for angle in np.arange(lesions) * 0.52 + 1.3:
        reference |= shapes.draw_disc(
            _SHAPE, (round(70 + 56 * np.sin(angle)), round(70 + 56 * np.cos(angle))), 2
        )
    return Scene(
        reference,
        {_MISSES: large, _ISLAND: reference | shapes.draw_box(_SHAPE, 135, 135, island, island)},
        panels=("dice", "object_f1", "hd"),
    )


def _pick_guess(dice: float) -> str:
    if dice > 0.9:
        return "Above 0.9"
    return "About 0.5" if dice > 0.3 else "Below 0.3"


def build(lesions: int, island: int) -> Exhibit:
    scenes = [_build_scene(lesions, side) for side in range(13)]
    scene = scenes[island]
    dice, objects = scene.score("dice"), scene.score("object_f1")
    lesion_dice = scene.score("lesion_dice")
    hd, hd95 = (scene.score(spec, _ISLAND) for spec in ("hd", "hd95"))
    lines = {
        spec.upper(): {float(side): each.score(spec, _ISLAND) for side, each in enumerate(scenes)}
        for spec in ("hd", "hd95")
    }
    return Exhibit(
        scene,
        f"The reference has one large lesion and {format_count(lesions, 'small one')}. The first "
        "prediction finds only the large one. The second finds them all, but adds an island, "
        f"which is a separate spurious spot, of {island}×{island} pixels.",
        _pick_guess(dice),
        f"The first prediction finds 1 of {lesions + 1} lesions, and its Dice is {dice:.3f}. The "
        "large lesion holds nearly all the pixels, so Dice hardly notices the small ones. For "
        "the patient, each of them matters.\n\n"
        "Object F1 is Dice with whole objects in place of pixels. Here a lesion counts as found "
        f"if the prediction touches it. Object F1 is {objects:.3f}. Lesion-wise Dice gives every "
        f"lesion the same weight, and is {lesion_dice:.3f}.\n\n"
        "The second prediction shows how distances can mislead. The island alone sets HD to "
        f"{hd:.0f} pixels, which exaggerates one small error. HD95 is {hd95:.0f} pixels. It hides "
        "the island completely until that makes up 5% of the predicted boundary, and then it "
        "leaps.",
        {"dice": dice, "objects": objects, "lesion_dice": lesion_dice, "hd": hd, "hd95": hd95},
        scene.tabulate("dice", "object_f1", "lesion_dice", "hd", "hd95"),
        Chart("Side of the island in pixels", "Distance in pixels", lines, island),
    )


LESSON = Lesson(
    title="Missed lesions and stray islands",
    prompt="What is the Dice of the first prediction?",
    guesses=["Below 0.3", "About 0.5", "Above 0.9"],
    controls={
        "lesions": Slider("Small lesions", 1, 10, 6),
        "island": Slider("Side of the island in pixels", 1, 12, 3),
    },
    build=build,
    advice=(
        "Report object F1 with the numbers of found, missed and spurious objects, and lesion-wise "
        "Dice for their outlines. Show HD95 for each case, because one leap can dominate a mean."
    ),
    claim=(
        "Dice stays at 0.99 when most lesions are missed. Any island sets HD, and only a large one "
        "sets HD95."
    ),
    holds=lambda facts: (
        facts()["dice"] > 0.99
        and facts()["objects"] == 0.25
        and facts()["hd"] > 20
        and facts()["hd95"] == 0
        and facts(island=12)["hd95"] > 20
    ),
    explains=[FindingKind.OBJECT_MISSED, FindingKind.ISLAND],
)
