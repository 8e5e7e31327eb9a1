"""One voxel is no distance."""

import numpy as np

from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene


def build(thickness: float) -> Exhibit:
    organ = shapes.draw_box((16, 40), 3, 15, 10, 10)
    moves = {"Along the slice": np.roll(organ, 1, 1), "Across slices": np.roll(organ, 1, 0)}
    scene = Scene(organ, moves, 1, panels=("dice", "hd95"), options={"spacing": (thickness, 0.5)})
    along, across = scene.score_each("hd95")
    return Exhibit(
        scene,
        f"This scan is seen from the side. Each row is one slice, {thickness:g} mm thick, and each "
        "voxel is 0.5 mm wide. Both predictions are off by one voxel. HD95 says how far a boundary "
        "is off, in millimetres.",
        pick_highest(dict(zip(moves, (along, across), strict=True))),
        f"Dice counts voxels, so it is {scene.score('dice'):.3f} for both, whatever the spacing. "
        f"In the patient, one prediction is moved along the slice by {along:g} mm. The other is "
        f"moved into the next slice, by {across:g} mm. HD95 gives these distances.\n\n"
        "The Hausdorff distance (HD) is the worst distance between the two boundaries. One wrong "
        "voxel far away can decide it, so most people report HD95, which sets the worst 5% "
        "aside.\n\n"
        "A program that forgets the spacing measures in voxels. It gives an HD95 of "
        f"{Scene(organ, moves).score('hd95'):g} for both predictions, on any scanner. Tau is a "
        "distance too, so it needs the spacing just as much.",
        {"along": along, "across": across, "dice gap": float(np.ptp(scene.score_each("dice")))},
        scene.tabulate("dice", "hd", "hd95"),
    )


LESSON = Lesson(
    title="Millimetres against voxels",
    prompt="Which prediction has the larger HD95?",
    guesses=["Along the slice", "Across slices", TIE],
    controls={"thickness": Slider("Slice thickness in mm", 0.5, 5.0, 2.5, 0.5)},
    build=build,
    advice=(
        "Report distances and tau in millimetres, and give the spacing. Measure them on the "
        "scan's own voxels, and not on a copy with larger or smaller ones."
    ),
    claim="The same Dice stands for 0.5 mm or for 2.5 mm.",
    holds=lambda facts: facts() == {"along": 0.5, "across": 2.5, "dice gap": 0},
)
