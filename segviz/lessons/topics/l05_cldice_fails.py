"""Lines too thin to overlap, and blobs too round to have a centreline."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Choice, Slider
from segviz.lessons.lesson import Chart, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene

_SPECS = {"Dice": "dice", "clDice": "cldice", "Surface Dice": "surface_dice"}


def _build_scene(structure: str, moved: int) -> Scene:
    shape = (48, 48)
    if structure == "Line":
        line = shapes.draw_box(shape, 20, 6, 1, 36)
        return Scene(line, {"Moved": np.roll(line, moved, 0)}, tau=1)
    blob = shapes.draw_disc(shape, (24, 24), 19.5)
    return Scene(
        blob, {"With a pinhole": blob & ~shapes.draw_disc(shape, (24, 24 + moved), 2.5)}, tau=1
    )


def build(structure: str, moved: int) -> Exhibit:
    scenes = [_build_scene(structure, step) for step in range(9)]
    scores = {title: scenes[moved].score(spec) for title, spec in _SPECS.items()}
    dice, cldice, surface = scores.values()
    length = scenes[moved].pair().skeletons().reference.size
    if structure == "Line":
        answer = (
            f"Moved by {moved}, the line scores Dice {dice:.3f} and clDice {cldice:.3f}. clDice "
            "needs each centreline inside the other mask, so any move at all ruins a line one "
            "pixel wide. Surface Dice forgives up to tau, here 1 px, and no more: it gives "
            f"{surface:.3f}. Now try the blob."
        )
    else:
        answer = (
            f"The blob's whole skeleton is {length} px long. With a pinhole {moved} px from its "
            f"centre, Dice is {dice:.3f} and clDice {cldice:.3f}. Move the pinhole: the error "
            "stays the same size, but clDice leaps."
        )
    lines = {
        title: {float(step): each.score(spec) for step, each in enumerate(scenes)}
        for title, spec in _SPECS.items()
    }
    return Exhibit(
        scenes[moved],
        pick_highest(scores),
        answer,
        scores,
        chart=Chart("Moved by (px)", "Score", lines, moved),
        view="metrics",
    )


LESSON = Lesson(
    title="Where clDice fails",
    setup="A line one pixel wide is predicted one pixel too low.",
    prompt="Which score forgives that?",
    guesses=list(_SPECS),
    controls={
        "structure": Choice("Structure", ("Line", "Blob")),
        "moved": Slider("Moved by, in pixels", 0, 8, 1),
    },
    build=build,
    advice="Surface Dice for the very thin. For compact organs, leave clDice out.",
    claim=(
        "A moved line scores 0 on Dice and clDice but 1 on surface Dice, and on a blob clDice "
        "leaps."
    ),
    holds=lambda facts: (
        facts() == {"Dice": 0, "clDice": 0, "Surface Dice": 1}
        and facts(structure="Blob", moved=8)["clDice"] - facts(structure="Blob", moved=0)["clDice"]
        > 0.8
    ),
    explains=[FindingKind.HOLE, FindingKind.HOLE_FILLED],
)
