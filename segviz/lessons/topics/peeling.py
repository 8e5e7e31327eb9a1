"""The skeleton of the clDice loss, with too few iterations."""

import math

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.region import Region
from segviz.formatting.numbers import format_count
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import Exhibit, Lesson, count_pixels
from segviz.lessons.scene import Scene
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
        masks[0],
        {"Beside it": masks[1]},
        smooth=1,
        panels=("dice", f"cldice:iterations={iterations}"),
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
            "Every part is still too thick, so both skeletons are empty. With smoothing, each of "
            "the two shares is then (0 + 1) / (0 + 1), and clDice is a perfect 1. The loss is 1 "
            "minus that score. It is 0, and the model learns nothing from its error."
        )
    elif iterations < needed:
        ending = (
            f"That gives a clDice of {share:.3f}. But the thicker parts have no skeleton yet, so "
            "the loss cannot see any error there."
        )
    else:
        ending = (
            "That is the whole skeleton. None of it lies inside the other mask, so only smoothing "
            f"lifts clDice from 0 to {share:.3f}."
        )
    if iterations < needed:
        ending += (
            "\n\n"
            "segviz gives no score while a part of the mask has not been peeled through. It says "
            f"that {needed} iterations are needed here."
        )
    return Exhibit(
        scene,
        "The prediction runs beside the vessel, and barely touches it. In training, clDice is "
        "computed with smoothing, and with a skeleton that is made by peeling layers off each "
        f"mask. Here the peeling stops after {format_count(iterations, 'iteration')}.",
        "Near 1" if share > 0.5 else "Near 0",
        "The skeleton starts empty. Each iteration peels one layer of pixels off the mask, and a "
        "part joins the skeleton only once it has become too thin to peel again. This vessel is "
        f"{width} to {width + 6} pixels wide. After {format_count(iterations, 'iteration')}, its "
        f"skeleton has {count_pixels(size)}.\n\n"
        f"{ending}",
        {"score": share, "segviz": scene.score(f"cldice:iterations={iterations},smooth=1")},
        [
            {"": "clDice as training computes it", "Score": f"{share:.3f}"},
            {
                "": "clDice in segviz",
                "Score": "no score" if iterations < needed else f"{share:.3f}",
            },
            {"": "Dice, with the same smoothing", "Score": f"{scene.score('dice:smooth=1'):.3f}"},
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
    prompt="What is the clDice score that training sees?",
    guesses=["Near 0", "Near 1"],
    controls={
        "iterations": Slider("Iterations", 0, 8, 2),
        "width": Slider("Thinnest width in pixels", 3, 11, 7, 2),
    },
    build=build,
    advice=(
        "Report clDice with a complete skeleton, as segviz does by default. In a loss, divide "
        "the greatest width in pixels by 2, round down, and use at least that many iterations."
    ),
    claim="With too few iterations, a wrong mask has a smoothed clDice of 1. segviz refuses it.",
    holds=lambda facts: (
        facts()["score"] == 1
        and math.isnan(facts()["segviz"])
        and math.isclose(facts(iterations=6)["segviz"], facts(iterations=6)["score"])
        and facts(iterations=6)["score"] < 0.05
    ),
)
