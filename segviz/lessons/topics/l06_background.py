"""The background is the easiest class, and mostly a property of the frame."""

import numpy as np

from segviz.lessons import shapes
from segviz.lessons.controls import Choice, Slider
from segviz.lessons.lesson import Chart, Exhibit, Lesson
from segviz.lessons.scene import Scene

_NOTHING, _PART, _BLOB = "Nothing", "Part of a vessel", "Also a false blob"
_SPECS = {"Dice": "dice", "clDice": "cldice", "Surface Dice": "surface_dice"}


def _build_scene(found: str, frame: int) -> Scene:
    shape, middle = (frame, frame), frame // 2
    if found == _NOTHING:
        organ = shapes.draw_box(shape, middle - 20, middle - 20, 40, 40)
        return Scene(organ, {"Prediction": np.zeros(shape, bool)})
    vessel, part = (
        shapes.draw_box(shape, middle - 1, middle - 20, 3, length) for length in (40, 14)
    )
    if found == _BLOB:  # midway to the edge, where the background's skeleton runs
        part |= shapes.draw_disc(shape, (frame / 4, middle), frame / 5)
    return Scene(vessel, {"Prediction": part}, label=0)


def build(found: str, frame: int) -> Exhibit:
    scene = _build_scene(found, frame)
    own, back = (
        {title: scene.score(spec, label=label) for title, spec in _SPECS.items()}
        for label in (1, 0)
    )
    mean = {title: (own[title] + back[title]) / 2 for title in _SPECS}
    answers = {
        _NOTHING: f"The model found nothing, yet the background scores {back['Dice']:.3f}, and "
        f"the mean is {mean['Dice']:.3f}. Widen the frame: the mean creeps towards 0.5 while the "
        "model stays the same. Then try the vessel.",
        _PART: "The panels show the background class. Its skeleton is an artefact of the frame "
        f"and scores {back['clDice']:.3f}, which lifts clDice from {own['clDice']:.3f} to "
        f"{mean['clDice']:.3f}, about halfway to 1. Its boundary includes the picture's edge, "
        f"which always matches, so surface Dice goes from {own['Surface Dice']:.3f} to "
        f"{mean['Surface Dice']:.3f}.",
        _BLOB: "The blob happens to lie on the background's skeleton, which now scores "
        f"{back['clDice']:.3f}. Whether an error is hit depends on where the frame puts that "
        "skeleton.",
    }
    widths = range(50, 251, 20) if found == _NOTHING else ()
    means = {
        float(width): _build_scene(found, width).score("dice", label=0) / 2 for width in widths
    }
    return Exhibit(
        scene,
        "About 0" if mean["Dice"] < 0.25 else "About 0.5",
        answers[found],
        {
            "mean dice": mean["Dice"],
            "own cldice": own["clDice"],
            "background cldice": back["clDice"],
            "surface gain": mean["Surface Dice"] - own["Surface Dice"],
        },
        [
            {"": title, "Structure": own[title], "Background": back[title], "Mean": mean[title]}
            for title in (["Dice"] if found == _NOTHING else _SPECS)
        ],
        Chart("Frame (px)", "Mean Dice", {"With the background": means}, frame) if means else None,
        "sides" if found == _NOTHING else "metrics",
    )


LESSON = Lesson(
    title="The background flatters",
    setup="This model found nothing at all.",
    prompt="What is its mean Dice if the background counts as a class?",
    guesses=["About 0", "About 0.5", "About 1"],
    controls={
        "found": Choice("The model found", (_NOTHING, _PART, _BLOB)),
        "frame": Slider("Frame in pixels", 50, 250, 110, 10),
    },
    build=build,
    advice="Means without the background, and say that you left it out.",
    claim=(
        "With the background, finding nothing nears 0.5, and clDice moves halfway to 1 unless a "
        "blob lies on its skeleton."
    ),
    holds=lambda facts: (
        facts(frame=50)["mean dice"]
        < facts()["mean dice"]
        < 0.49
        < facts(frame=250)["mean dice"]
        < 0.5
        and facts(found=_PART)["background cldice"] > 0.95
        and facts(found=_PART)["surface gain"] > 0.1
        and facts(found=_BLOB)["background cldice"] < 0.92
    ),
)
