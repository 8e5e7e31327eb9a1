"""The skeleton of the clDice loss, with too few iterations."""

import math

from scipy import ndimage

from segviz.core import boxes
from segviz.core.region import Region
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import Exhibit, Lesson
from segviz.lessons.scene import Scene
from segviz.metrics.topology import ClDice
from segviz.viz.palette import Code
from segviz.viz.pictures import layered, overlap_picture


def build(iterations: int, width: int) -> Exhibit:
    shape = (56, 70)
    masks = [shapes.box(shape, top, 8, width, 54) for top in (28 - width, 27)]
    scene = Scene(
        masks[0], {"Beside it": masks[1]}, smooth=1, cldice=ClDice(iterations=iterations, smooth=1)
    )
    full = scene.pair().skeletons("peeled")
    depths = [ndimage.distance_transform_cdt(mask, "taxicab") for mask in masks]
    ours, theirs = (
        Region.of_points(skeleton.points).mask(boxes.whole(shape)) & (depth <= iterations + 1)
        for skeleton, depth in zip(full, depths, strict=True)
    )
    size, needed = int(ours.sum()), int(full.reference.erosions)
    share = (int((ours & masks[1]).sum()) + 1) / (size + 1)  # the two sides are alike
    ending = (
        "An empty skeleton has nothing uncovered: each share is (0 + 1) / (0 + 1), and the loss "
        f"calls this prediction perfect. segviz refuses the score, and says that {needed} would do."
        if iterations < needed
        else f"Almost none of it is covered, so clDice is {share:.3f}. From {needed} iterations "
        "on, more change nothing."
    )
    return Exhibit(
        scene,
        "Near 1" if share > 0.5 else "Near 0",
        f"Each iteration peels one layer, and keeps what has become too thin to survive. After "
        f"{iterations}, the skeleton of this vessel, {width} pixels wide, has {size} pixels.\n\n"
        f"{ending}",
        {"loss": share, "segviz": scene.score(f"cldice:iterations={iterations},smooth=1")},
        [
            {"": "clDice as the loss has it", "Score": f"{share:.3f}"},
            {"": "clDice in segviz", "Score": "refused" if iterations < needed else f"{share:.3f}"},
            {"": "Dice", "Score": f"{scene.score('dice'):.3f}"},
        ],
        pictures=[
            overlap_picture("The masks", *masks),
            layered(
                f"Left after {iterations}",
                {Code.REFERENCE: depths[0] > iterations, Code.PREDICTION: depths[1] > iterations},
            ),
            layered(
                "Skeletons so far",
                {Code.REFERENCE_UNCOVERED: ours, Code.PREDICTION_UNCOVERED: theirs},
            ),
        ],
    )


LESSON = Lesson(
    "Too little peeling",
    "The prediction runs beside the vessel and barely touches it. What is clDice as a training "
    "loss computes it, with 2 iterations and smooth 1?",
    ["Near 0", "Near 1"],
    {
        "iterations": Slider("Iterations", 0, 8, 2),
        "width": Slider("Vessel width in pixels", 5, 15, 9, 2),
    },
    build,
    "`cldice`, whose skeleton needs no setting. In a loss, iterate to half the thickest width.",
    "Too few iterations read as 1 once smoothed, and segviz refuses them.",
    lambda facts: (
        facts()["loss"] == 1
        and math.isnan(facts()["segviz"])
        and math.isclose(facts(iterations=4)["segviz"], facts(iterations=4)["loss"])
        and facts(iterations=4)["loss"] < 0.05
    ),
)
