import numpy as np
import pytest

import segviz as sv
from segviz.findings.metric_disagreement import explain_disagreement
from tests.support import boxed

SHAPE = (60, 120)
TRUNK, TWIG = np.s_[10:19, 10:110], np.s_[40, 10:110]
DISC = np.hypot(*(np.indices(SHAPE) - 30)) < 20


@pytest.mark.parametrize(
    ("reference", "prediction", "tau", "phrases"),
    [
        (boxed(SHAPE, TRUNK), boxed(SHAPE, TRUNK), 1, ["identical"]),
        (boxed(SHAPE, TRUNK), boxed(SHAPE), 1, ["none of this label's 900 pixels"]),
        (boxed(SHAPE), boxed(SHAPE, TWIG), 1, ["100 pixels of a label that the reference lacks"]),
        (boxed(SHAPE), boxed(SHAPE), 1, ["neither mask"]),
        (
            boxed(SHAPE, TRUNK, TWIG),
            boxed(SHAPE, TRUNK),
            1,
            ["centreline is missed", "Dice (0.947) is highest", "90% of the reference is found"],
        ),
        (
            boxed(SHAPE, TRUNK),
            boxed(SHAPE, np.s_[11:18, 10:110]),
            None,
            ["Dice (0.875) is lower because 22% of the reference's area", "ignores width"],
        ),
        (boxed(SHAPE, TRUNK), boxed(SHAPE, np.s_[11:18, 10:110]), 2, ["(1.000) is as high"]),
        (boxed(SHAPE, TWIG), boxed(SHAPE, np.s_[40, 10:20]), None, ["are equally poor"]),
        (DISC, np.roll(DISC, 1, 0), 0, ["Surface Dice", "more than 0 px off", "compact"]),
        (boxed(SHAPE, TRUNK), boxed(SHAPE, np.s_[10:19, 10:109]), 1, ["All three agree", "1.0%"]),
    ],
)
def test_the_sentence_follows_the_numbers(reference, prediction, tau, phrases):
    surface_dice = None if tau is None else sv.SurfaceDice(tau)
    sentence = explain_disagreement(
        sv.Pair(reference, prediction), sv.Dice(), sv.ClDice(), surface_dice
    )
    assert [phrase for phrase in phrases if phrase not in sentence] == []
