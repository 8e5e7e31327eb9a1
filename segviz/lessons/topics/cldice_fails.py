"""Lines too thin to overlap, and blobs too round to have a centreline."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Choice, Slider
from segviz.lessons.lesson import TIE, Chart, Exhibit, Lesson, count_pixels, pick_highest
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
        off = f"{count_pixels(moved)} too low" if moved else "in exactly the right place"
        setup = f"A line that is one pixel wide is predicted {off}. Tau is 1 pixel."
        answer = (
            f"Dice is {dice:.3f} and clDice is {cldice:.3f}. clDice needs each skeleton to lie "
            "inside the other mask. A line that is one pixel wide leaves no room for that, so "
            "the smallest move up or down takes clDice from 1 to 0.\n\n"
            f"Surface Dice is {surface:.3f}. It forgives a move as far as tau. Now choose "
            "**Blob** above the picture. A round shape has almost no skeleton, so its clDice "
            "depends on a few pixels."
        )
    else:
        where = f"{count_pixels(moved)} from its centre" if moved else "at its centre"
        setup = f"A round blob is predicted with a small hole {where}. Tau is 1 pixel."
        answer = (
            f"Dice is {dice:.3f} and clDice is {cldice:.3f}. A blob has no real centreline: its "
            f"whole skeleton is only {count_pixels(length)} long. So clDice depends on whether the "
            "hole happens to lie on those few pixels.\n\n"
            "Move the hole. The error keeps its size and Dice hardly changes, but clDice leaps."
        )
    lines = {
        title: {float(step): each.score(spec) for step, each in enumerate(scenes)}
        for title, spec in _SPECS.items()
    }
    return Exhibit(
        scenes[moved],
        setup,
        pick_highest(scores),
        answer,
        scores,
        chart=Chart("Move in pixels", "Score", lines, moved),
        view="metrics",
    )


LESSON = Lesson(
    title="Where clDice fails",
    prompt="Which score is highest?",
    guesses=[*_SPECS, TIE],
    controls={
        "structure": Choice("Structure", ("Line", "Blob")),
        "moved": Slider("How far the error is moved, in pixels", 0, 8, 1),
    },
    build=build,
    advice=(
        "For very thin structures, report surface Dice. For round or massive organs, such as "
        "the liver, leave clDice out."
    ),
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
