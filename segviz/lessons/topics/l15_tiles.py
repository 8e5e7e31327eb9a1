"""Skeletons and boundaries do not survive being cut up."""

import numpy as np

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
    lead = "One tile is the whole picture. Try smaller ones. " if len(windows) == 1 else ""
    return Exhibit(
        scene,
        "Yes" if all(abs(whole[title] - tiled[title]) < 0.01 for title in _SPECS) else "No",
        f"Whole, clDice is {whole['clDice']:.3f} and surface Dice {whole['Surface Dice']:.3f}. "
        f"The mean over the occupied tiles ({len(pairs)}) is {tiled['clDice']:.3f} and "
        f"{tiled['Surface Dice']:.3f}.\n\n"
        f"{lead}Each cut adds boundary on which both masks agree, and bends the skeleton towards "
        "the piece's own middle. And a tile with a sliver counts as much as a full one. Slices "
        "of a volume are tiles too.",
        {title: tiled[title] - whole[title] for title in _SPECS},
        [{"": "The whole mask", **whole}, {"": f"Mean over tiles of {side} px", **tiled}],
    )


LESSON = Lesson(
    title="Tiles",
    setup="The picture is scored in the tiles that the chequers show, and the scores are averaged.",
    prompt="Does that give the clDice and surface Dice of the whole?",
    guesses=["Yes", "No"],
    controls={"tile": Choice("Side of a tile in pixels", ("16", "32", "64", "128"))},
    build=build,
    advice="Scores of the whole mask, after stitching. Only TP, FP and FN may be added over tiles.",
    claim="The mean over tiles is not the score of the whole.",
    holds=lambda facts: (
        all(abs(gap) > 0.05 for gap in facts().values()) and not any(facts(tile="128").values())
    ),
)
