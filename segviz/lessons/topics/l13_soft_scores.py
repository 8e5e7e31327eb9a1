"""Maps, thresholds, hits, and what two losses push on."""

from collections.abc import Callable

import numpy as np

from segviz import losses
from segviz.core.arrays import Floats, Mask
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Chart, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene
from segviz.metrics.overlap import Dice


def _measure_background_share(loss: Callable[..., float], truth: Mask, logits: Floats) -> float:
    """Of the loss's gradient on the logits, by nudging either class."""
    inside, outside = (
        abs(loss(truth, logits + 1e-5 * side, logits=True) - loss(truth, logits, logits=True))
        for side in (truth, ~truth)
    )
    return outside / (inside + outside)


def build(threshold: float, haze: float) -> Exhibit:
    radius = shapes.measure_distance((72, 72), (36, 36))
    truth, shares = radius <= 10, haze + (0.9 - haze) / (1 + np.exp((radius - 10) / 1.5))
    shares = np.maximum(shares, 1e-6)
    scene = Scene(truth, {"Map": shares}, options={"values": "probability", "threshold": threshold})
    hard, soft, area = map(scene.score, ("dice", "soft_dice", "predicted_area"))
    logits = np.log(shares / (1 - shares))
    entropy, overlap = (
        _measure_background_share(loss, truth, logits)
        for loss in (losses.cross_entropy, losses.dice_loss)
    )
    stops = np.arange(1, 20) / 20
    return Exhibit(
        scene,
        pick_highest({"Hard Dice": hard, "Soft Dice": soft}),
        f"Above {threshold:g} the mask scores {hard:.3f}. Soft Dice sums the probabilities, haze "
        f"and all, and is {soft:.3f} at any threshold. Either can be the higher.\n\n"
        f"The mask {'hits' if scene.score('hit') else 'misses'} the lesion and marks {area:.0%} "
        "of the picture. A threshold under the haze marks everything, and always hits.\n\n"
        f"Cross-entropy pushes on each pixel by its own error, so {entropy:.0%} of its push goes "
        "to the background. Dice loss weighs errors against the lesion's size, and sends "
        f"{overlap:.0%} there.",
        {
            "hard": hard,
            "soft": soft,
            "hit": scene.score("hit"),
            "area": area,
            "entropy": entropy,
            "overlap": overlap,
        },
        chart=Chart(
            "Threshold",
            "Score",
            {
                "Hard Dice": {
                    stop: Dice().score_counts(counts)
                    for stop, counts in zip(
                        stops.tolist(), scene.pair().count_above(stops), strict=True
                    )
                },
                "Soft Dice": dict.fromkeys(stops.tolist(), soft),
            },
            threshold,
        ),
        view="map",
    )


LESSON = Lesson(
    title="Soft against hard scores",
    setup="This prediction is a probability map cut at 0.5, with a faint haze over its background.",
    prompt="Which is higher?",
    guesses=["Hard Dice", "Soft Dice", TIE],
    controls={
        "threshold": Slider("Threshold", 0.05, 0.95, 0.5, 0.05),
        "haze": Slider("Haze", 0.0, 0.2, 0.06, 0.02),
    },
    build=build,
    advice=(
        "Hard Dice at a threshold fixed beforehand, soft scores under their own name, and the "
        "predicted area beside a hit rate."
    ),
    claim=(
        "Soft Dice can be lower or higher than hard, marking everything hits, and cross-entropy "
        "attends more to the background."
    ),
    holds=lambda facts: (
        facts()["hard"] > facts()["soft"] > facts(threshold=0.9)["hard"]
        and facts(threshold=0.05)["hit"] == facts(threshold=0.05)["area"] == 1
        and facts()["entropy"] > facts()["overlap"]
    ),
)
