"""The skeleton of the clDice loss, with too few iterations."""

import math

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.region import Region
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import Exhibit, Lesson
from segviz.lessons.scene import Scene
from segviz.metrics.topology import ClDice
from segviz.viz.palette import Code
from segviz.viz.pictures import draw_layers, draw_overlap


def build(iterations: int, width: int) -> Exhibit:
    shape = (56, 76)
    steps = [
        shapes.draw_box(shape, 28 - width - more, 5 + 22 * place, width + more, 22)
        for place, more in enumerate((0, 2, 6))
    ]
    vessel = np.any(steps, axis=0)
    masks = [vessel, np.roll(vessel[::-1], -1, 0)]  # they share one row
    scene = Scene(
        masks[0], {"Beside it": masks[1]}, smooth=1, cldice=ClDice(iterations=iterations, smooth=1)
    )
    full = scene.pair().skeletons("peeled")
    depths = [scipy.ndimage.distance_transform_cdt(mask, "taxicab") for mask in masks]
    ours, theirs = (
        Region.of_points(skeleton.points).mask(boxes.whole(shape)) & (depth <= iterations + 1)
        for skeleton, depth in zip(full, depths, strict=True)
    )
    size, needed = int(ours.sum()), int(full.reference.erosions)
    share = (int((ours & masks[1]).sum()) + 1) / (size + 1)  # the two sides are alike
    if not size:
        ending = (
            "An empty skeleton has nothing uncovered: each share is (0 + 1) / (0 + 1), and the "
            "loss calls this prediction perfect."
        )
    elif iterations < needed:
        ending = f"The loss now gives {share:.3f}, but is blind wherever the vessel is thicker."
    else:
        ending = (
            f"That is all of it. None is covered, so only smoothing lifts clDice to {share:.3f}."
        )
    if iterations < needed:
        ending += f" segviz refuses the score, and says that {needed} iterations would do."
    return Exhibit(
        scene,
        "Near 1" if share > 0.5 else "Near 0",
        f"Each iteration peels one layer, and keeps what has become too thin to survive. After "
        f"{iterations}, the skeleton of this vessel, {width} to {width + 6} pixels wide, has "
        f"{size} pixels.\n\n"
        f"{ending}",
        {"loss": share, "segviz": scene.score(f"cldice:iterations={iterations},smooth=1")},
        [
            {"": "clDice as the loss has it", "Score": f"{share:.3f}"},
            {"": "clDice in segviz", "Score": "refused" if iterations < needed else f"{share:.3f}"},
            {"": "Dice, with smooth 1 too", "Score": f"{scene.score('dice:smooth=1'):.3f}"},
        ],
        pictures=[
            draw_overlap("The masks", *masks),
            draw_layers(
                f"Left after {iterations}",
                {Code.REFERENCE: depths[0] > iterations, Code.PREDICTION: depths[1] > iterations},
            ),
            draw_layers(
                "Skeletons so far",
                {Code.REFERENCE_UNCOVERED: ours, Code.PREDICTION_UNCOVERED: theirs},
            ),
        ],
    )


LESSON = Lesson(
    title="Too little peeling",
    setup="The prediction runs beside the vessel and barely touches it.",
    prompt="What is clDice as a training loss computes it, with 2 iterations and smooth 1?",
    guesses=["Near 0", "Near 1"],
    controls={
        "iterations": Slider("Iterations", 0, 8, 2),
        "width": Slider("Thinnest width in pixels", 3, 11, 7, 2),
    },
    build=build,
    advice=(
        "`cldice`, whose skeleton needs no setting. In a loss, iterate to half the thickest width."
    ),
    claim="Too few iterations read as 1 once smoothed, and segviz refuses them.",
    holds=lambda facts: (
        facts()["loss"] == 1
        and math.isnan(facts()["segviz"])
        and math.isclose(facts(iterations=6)["segviz"], facts(iterations=6)["loss"])
        and facts(iterations=6)["loss"] < 0.05
    ),
)
