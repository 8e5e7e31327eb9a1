"""The background is the easiest class, and mostly a property of the frame."""

import numpy as np

from segviz.core.arrays import Mask
from segviz.lessons import shapes
from segviz.lessons.controls import Choice, Slider
from segviz.lessons.lesson import Chart, Exhibit, Lesson
from segviz.lessons.scene import Scene

_NOTHING, _PART, _BLOB = "Nothing", "Part of a vessel", "Also a false blob"
_SPECS = {"Dice": "dice", "clDice": "cldice", "Surface Dice": "surface_dice"}
_SETUPS = {
    _NOTHING: "This model found nothing at all.",
    _PART: "This model found about a third of a vessel.",
    _BLOB: "This model found about a third of a vessel, and added a spurious blob.",
}
_GUESSES = "Below 0.25", "Between 0.25 and 0.75", "Above 0.75"


def _draw_blob(frame: int) -> Mask:
    return shapes.draw_disc((frame, frame), (frame // 2 - 24, frame // 2), 10)


def _build_scene(found: str, frame: int) -> Scene:
    shape, middle = (frame, frame), frame // 2
    if found == _NOTHING:
        organ = shapes.draw_box(shape, middle - 20, middle - 20, 40, 40)
        nothing = {"Prediction": np.zeros(shape, bool)}
        return Scene(organ, nothing, label=0, panels=["dice"], subject="the background")
    vessel, part = (
        shapes.draw_box(shape, middle - 1, middle - 20, 3, length) for length in (40, 14)
    )
    prediction = part | _draw_blob(frame) if found == _BLOB else part
    return Scene(vessel, {"Prediction": prediction}, label=0, subject="the background")


def _pick_guess(mean: float) -> str:
    return _GUESSES[round(2 * mean)]


def build(found: str, frame: int) -> Exhibit:
    scene = _build_scene(found, frame)
    own, back = (
        {title: scene.score(spec, label=label) for title, spec in _SPECS.items()}
        for label in (1, 0)
    )
    mean = {title: (own[title] + back[title]) / 2 for title in _SPECS}
    skeleton = scene.pair(label=0).skeletons().reference.points
    is_hit = bool(_draw_blob(frame)[tuple(skeleton.T)].any())
    on_dice = (
        f"The structure scores a Dice of {own['Dice']:.3f}, and the background {back['Dice']:.3f}. "
        f"Their mean is {mean['Dice']:.3f}. The background is easy to get right, and the more of "
        "it there is, the less an error matters to it.\n\n"
    )
    answers = {
        _NOTHING: "Make the picture larger. The mean creeps towards 0.5, although the model stays "
        "the same. Then let the model find part of a vessel.",
        _PART: "The other metrics rise too. The background's skeleton runs midway between the "
        "vessel and the picture's edge, and says little about the vessel. It lifts clDice from "
        f"{own['clDice']:.3f} to {mean['clDice']:.3f}. The background's boundary includes the "
        "picture's edge, which always matches. That lifts surface Dice from "
        f"{own['Surface Dice']:.3f} to {mean['Surface Dice']:.3f}.",
        _BLOB: "The background's skeleton runs midway between the vessel and the picture's edge. "
        f"At this size it {'runs through' if is_hit else 'passes by'} the spurious blob, and the "
        f"background's clDice is {back['clDice']:.3f}. Change the size of the picture. The blob "
        "stays where it is, but the skeleton moves, and so does the score.",
    }
    title = "clDice" if found == _BLOB else "Dice"
    line = {
        float(side): _build_scene(found, side).score(_SPECS[title], label=0)
        for side in range(50, 251, 20)
    }
    return Exhibit(
        scene,
        f"{_SETUPS[found]} Many programs treat the background as one more class, and report the "
        "mean over all classes.",
        _pick_guess(mean["Dice"]),
        on_dice + answers[found],
        {
            "mean dice": mean["Dice"],
            "background cldice": back["clDice"],
            "cldice gain": mean["clDice"] - own["clDice"],
            "surface gain": mean["Surface Dice"] - own["Surface Dice"],
            "is hit": is_hit,
        },
        [
            {"": title, "Structure": own[title], "Background": back[title], "Mean": mean[title]}
            for title in (["Dice"] if found == _NOTHING else _SPECS)
        ],
        Chart("Side of the picture in pixels", title, {"The background": line}, frame),
        "sides" if found == _NOTHING else "metrics",
    )


LESSON = Lesson(
    title="The background flatters",
    prompt="What is the mean Dice of the structure and the background?",
    guesses=_GUESSES,
    controls={
        "found": Choice("The model found", (_NOTHING, _PART, _BLOB)),
        "frame": Slider("Side of the picture in pixels", 50, 250, 110, 10),
    },
    build=build,
    advice=("Report means without the background, and say that you left it out."),
    claim=(
        "With the background, a model that finds nothing scores nearly 0.5, and the size of the "
        "picture changes the scores."
    ),
    holds=lambda facts: (
        facts(frame=50)["mean dice"]
        < facts()["mean dice"]
        < 0.49
        < facts(frame=250)["mean dice"]
        < 0.5
        and facts(found=_PART)["background cldice"] > 0.95
        and facts(found=_PART)["surface gain"] > 0.1
        and facts(found=_BLOB)["is hit"] > facts(found=_BLOB, frame=200)["is hit"]
    ),
)
