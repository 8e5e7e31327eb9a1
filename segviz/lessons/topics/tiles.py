"""Skeletons and boundaries do not survive being cut up."""

import numpy as np

from segviz.formatting.numbers import format_count
from segviz.lessons import shapes
from segviz.lessons.controls import Choice
from segviz.lessons.lesson import Exhibit, Lesson
from segviz.lessons.scene import Scene
from segviz.metrics.registry import parse_metric
from segviz.scoring.pair import Pair

_SPECS = {"clDice": "cldice", "Surface Dice": "surface_dice:tau=2"}


def build(tile: str) -> Exhibit:
    side, reference, prediction = int(tile), shapes.draw_tree(), shapes.draw_tree(3, has_twig=False)
    chequers = 35 + 50 * ((np.indices(reference.shape) // side).sum(axis=0) % 2)
    scene = Scene(reference, {"Prediction": prediction}, image=chequers.astype(np.uint8))
    windows = [
        np.s_[y : y + side, x : x + side] for y in range(0, 128, side) for x in range(0, 128, side)
    ]
    pairs = [
        Pair(reference[each], prediction[each])
        for each in windows
        if (reference | prediction)[each].any()
    ]
    whole = {title: scene.score(spec) for title, spec in _SPECS.items()}
    tiled = {
        title: float(np.mean([parse_metric(spec)(pair).value for pair in pairs]))
        for title, spec in _SPECS.items()
    }
    if len(windows) == 1:
        reason = "One tile is the whole picture, so nothing is cut. Choose smaller tiles."
    else:
        reason = (
            "Each cut adds a new piece of boundary, on which the two masks mostly agree. Each "
            "piece of the vessel gets a skeleton of its own, which differs from the whole one. "
            "And a tile with a tiny piece of the vessel counts as much as a full tile.\n\n"
            "The slices of a scan are tiles too. A mean over slices is not the score of the scan."
        )
    return Exhibit(
        scene,
        f"This picture is cut into tiles of {side}×{side} pixels, which are shown in two greys. "
        "Each tile that holds part of a mask is scored alone, and the scores are averaged.",
        "Yes" if all(abs(whole[title] - tiled[title]) < 0.01 for title in _SPECS) else "No",
        f"For the whole picture, clDice is {whole['clDice']:.3f} and surface Dice is "
        f"{whole['Surface Dice']:.3f}. Surface Dice is low because the prediction is 3 pixels too "
        "thick on each side, and tau is 2 pixels. The means over "
        f"{format_count(len(pairs), 'tile')} are "
        f"{tiled['clDice']:.3f} and {tiled['Surface Dice']:.3f}.\n\n"
        f"{reason}",
        {title: tiled[title] - whole[title] for title in _SPECS},
        [{"": "The whole mask", **whole}, {"": f"Mean over tiles of {side} pixels", **tiled}],
    )


LESSON = Lesson(
    title="Tiles",
    prompt="Does that give the clDice and the surface Dice of the whole picture?",
    guesses=["Yes", "No"],
    controls={"tile": Choice("Side of a tile in pixels", ("16", "32", "64", "128"))},
    build=build,
    advice=(
        "Put the tiles together first, and score the whole mask. Only counts of pixels, such as "
        "the "
        "intersection, may be added up over tiles."
    ),
    claim="The mean over tiles is not the score of the whole.",
    holds=lambda facts: (
        all(abs(gap) > 0.05 for gap in facts().values()) and not any(facts(tile="128").values())
    ),
)
