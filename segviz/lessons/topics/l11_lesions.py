"""Small things far away: what Dice overlooks and the Hausdorff distance overrates."""

import numpy as np

from segviz.findings.kinds import FindingKind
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
        _pick_guess(dice),
        f"Finding 1 of {lesions + 1} lesions scores Dice {dice:.3f}, since the large one holds "
        f"nearly all the pixels. Counting objects gives an F1 of {objects:.3f}. "
        "Lesion-wise Dice takes the mean over the lesions, with 0 for each missed or spurious "
        f"one, and is {lesion_dice:.3f}.\n\n"
        f"The other prediction is perfect but for an island of {island}×{island} px. HD is "
        f"{hd:.0f} px, and HD95 is {hd95:.0f} px: it ignores the island until that holds 5% of "
        "the boundary, then jumps.",
        {"dice": dice, "objects": objects, "lesion_dice": lesion_dice, "hd": hd, "hd95": hd95},
        scene.tabulate("dice", "object_f1", "lesion_dice", "hd", "hd95"),
        Chart("Side of the island (px)", "Distance (px)", lines, island),
    )


LESSON = Lesson(
    title="Missed lesions and stray islands",
    setup="The first prediction finds the large lesion and misses all six small ones.",
    prompt="What is its Dice?",
    guesses=["Below 0.3", "About 0.5", "Above 0.9"],
    controls={
        "lesions": Slider("Small lesions", 1, 10, 6),
        "island": Slider("Side of the island in pixels", 1, 12, 3),
    },
    build=build,
    advice=(
        "`object_f1` with the found, missed and spurious counts, `lesion_dice` for the outlines, "
        "and HD95 per case rather than as a mean."
    ),
    claim=(
        "Dice stays at 0.99 with most lesions missed; an island sets HD at once and HD95 only when "
        "large."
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
