"""One voxel is no distance."""

import numpy as np

from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene


def build(thickness: float) -> Exhibit:
    organ = shapes.draw_box((16, 40), 3, 15, 10, 10)
    moves = {"Along the slice": np.roll(organ, 1, 1), "Across slices": np.roll(organ, 1, 0)}
    scene = Scene(organ, moves, tau=1, options={"spacing": (thickness, 0.5)})
    (along, across), surface = scene.score_each("hd95"), scene.score_each("surface_dice")
    return Exhibit(
        scene,
        pick_highest(dict(zip(moves, (along, across), strict=True))),
        f"Counted in voxels the two errors are the same, and Dice is {scene.score('dice'):.3f} "
        f"for both. In the patient one is {along:g} mm and the other {across:g} mm. At a tau of 1 "
        f"mm, surface Dice is {surface[0]:.3f} and {surface[1]:.3f}.\n\n"
        f"A script that forgets the spacing reports an HD95 of "
        f"{Scene(organ, moves).score('hd95'):g} for both, on any scanner.",
        {"along": along, "across": across, "dice gap": float(np.ptp(scene.score_each("dice")))},
        scene.tabulate("dice", "hd95", "surface_dice"),
    )


LESSON = Lesson(
    title="Millimetres against voxels",
    setup=(
        "This scan is seen from the side: its slices are 2.5 mm thick, with pixels of 0.5 mm. Each "
        "prediction is off by one voxel."
    ),
    prompt="Which has the larger HD95?",
    guesses=["Along the slice", "Across slices", TIE],
    controls={"thickness": Slider("Slice thickness in mm", 0.5, 5.0, 2.5, 0.5)},
    build=build,
    advice="Distances and tau in millimetres, with the spacing, on the original grid.",
    claim="The same Dice stands for 0.5 mm or for 2.5 mm.",
    holds=lambda facts: facts() == {"along": 0.5, "across": 2.5, "dice gap": 0},
)
