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
    scene = Scene(
        truth,
        {"Prediction": shares},
        panels=("dice", "soft_dice"),
        image=(255 * np.sqrt(shares)).astype(np.uint8),  # brightened, so that the haze shows
        options={"values": "probability", "threshold": threshold},
    )
    hard, soft, area = map(scene.score, ("dice", "soft_dice", "predicted_area"))
    logits = np.log(shares / (1 - shares))
    entropy, overlap = (
        _measure_background_share(loss, truth, logits)
        for loss in (losses.cross_entropy, losses.dice_loss)
    )
    stops = np.arange(1, 20) / 20
    far = f"a haze, which is a low probability of {haze:g} everywhere" if haze else "values of 0"
    return Exhibit(
        scene,
        "Before a model gives a mask, it gives a probability map. This one is high on a lesion. "
        f"Far from the lesion it has {far}. "
        "The picture behind the masks is that map. The mask is every pixel whose probability is "
        f"above the threshold, {threshold:g}.",
        pick_highest({"Hard Dice": hard, "Soft Dice": soft}),
        f"Hard Dice is {hard:.3f}, and depends on the threshold. Soft Dice is {soft:.3f} at any "
        "threshold. It counts each pixel by its probability, so a faint haze over many pixels "
        "adds up to a large error. Either score can be the higher, so never compare one with the "
        "other. The first panel also gives AUC and average precision, which need no "
        "threshold.\n\n"
        "Some studies only ask whether the mask touches the lesion, and call that a hit. This "
        f"mask {'is a hit' if scene.score('hit') else 'is no hit'}, and marks {area:.0%} of the "
        "picture. A threshold below the haze marks every pixel, and is always a hit. So counting "
        "hits says little unless you know how much was marked.\n\n"
        "In training, the model is changed step by step to make a loss smaller. With the loss "
        f"called cross-entropy, {entropy:.0%} of that effort goes to the background here, and the "
        f"rest to the lesion. The Dice loss is 1 minus soft Dice. With it, {overlap:.0%} goes to "
        "the background.",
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
    prompt="Which score is higher?",
    guesses=["Hard Dice", "Soft Dice", TIE],
    controls={
        "threshold": Slider("Threshold", 0.05, 0.95, 0.5, 0.05),
        "haze": Slider("Haze", 0.0, 0.2, 0.06, 0.02),
    },
    build=build,
    advice=(
        "Report hard Dice at a threshold that you chose beforehand. Call a soft score soft. "
        "Beside a "
        "share of hits, give the share of the picture that was marked."
    ),
    claim=(
        "Soft Dice can be lower or higher than hard Dice. A mask that marks everything is always "
        "a hit."
    ),
    holds=lambda facts: (
        facts()["hard"] > facts()["soft"] > facts(threshold=0.9)["hard"]
        and facts(threshold=0.05)["hit"] == facts(threshold=0.05)["area"] == 1
        and facts()["entropy"] > facts()["overlap"]
    ),
)
