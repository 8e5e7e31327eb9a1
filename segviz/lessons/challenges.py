"""Tasks for the sketchpad that check themselves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segviz.core.arrays import Mask
from segviz.lessons import shapes
from segviz.lessons.scene import Scene
from segviz.metrics.registry import parse_metric

_SHAPE = (128, 128)


@dataclass(frozen=True)
class Goal:
    spec: str
    side: str
    limit: float

    def __str__(self) -> str:
        return f"{parse_metric(self.spec).title} {self.side} {self.limit:g}"

    def is_met(self, scene: Scene) -> bool:
        score = scene.score(self.spec)
        return score > self.limit if self.side == "above" else score < self.limit


@dataclass(frozen=True, eq=False)
class Challenge:
    """It starts from a perfect prediction, and only the prediction may be changed."""

    reference: Mask
    goals: Sequence[Goal] = ()
    hint: str = ""
    tau: float = 1

    @property
    def scene(self) -> Scene:
        return Scene(self.reference, {"Prediction": self.reference}, self.tau)


_ORGAN = shapes.draw_disc(_SHAPE, (64, 64), 50)
_LESIONS = (
    shapes.draw_disc(_SHAPE, (56, 52), 36)
    | shapes.draw_stroke(_SHAPE, [(20, 108)], 3)
    | shapes.draw_stroke(_SHAPE, [(70, 112)], 3)
    | shapes.draw_stroke(_SHAPE, [(110, 90)], 3)
)

CHALLENGES = {
    "Free drawing: a vessel": Challenge(shapes.draw_tree(), tau=2),
    "Free drawing: an organ": Challenge(_ORGAN, tau=2),
    "Free drawing: a blank canvas": Challenge(np.zeros(_SHAPE, bool), tau=2),
    "Challenge: ruin the boundary": Challenge(
        _ORGAN,
        [Goal("dice", "above", 0.95), Goal("surface_dice", "below", 0.5)],
        "A thin layer around the whole organ holds few pixels, but moves all of its boundary.",
    ),
    "Challenge: break the vessel": Challenge(
        shapes.draw_tree(),
        [Goal("dice", "above", 0.9), Goal("cldice", "below", 0.88)],
        "A thin branch holds much of the skeleton and few of the pixels.",
    ),
    "Challenge: fool clDice": Challenge(
        shapes.draw_tree(),
        [Goal("cldice", "above", 0.95), Goal("dice", "below", 0.7)],
        "clDice hardly notices how wide a vessel is.",
    ),
    "Challenge: blow up HD95": Challenge(
        shapes.draw_disc(_SHAPE, (40, 40), 30),
        [Goal("dice", "above", 0.98), Goal("hd95", "above", 20)],
        "HD95 leaps once 5% of the boundary lies far away.",
    ),
    "Challenge: lose the lesions": Challenge(
        _LESIONS,
        [Goal("dice", "above", 0.98), Goal("object_f1", "below", 0.5)],
        "Dice hardly notices small lesions.",
    ),
}
