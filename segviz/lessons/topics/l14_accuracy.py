"""Accuracy rewards saying no."""

import numpy as np

from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Exhibit, Lesson, describe_preference, pick_highest
from segviz.lessons.scene import Scene


def build(prevalence: int) -> Exhibit:
    order = np.random.default_rng(0).permutation(2500).reshape(50, 50)
    ill = 25 * prevalence
    useful = (order >= ill // 5) & (order < ill + (order.size - ill) // 20)
    scene = Scene(order < ill, {"Always no": order < 0, "Finds most": useful})
    counts = {name: scene.pair(name).counts for name in scene.predictions}
    accuracy = {name: (each.tp + each.tn) / order.size for name, each in counts.items()}
    (lazy_f1, f1), (lazy_mcc, mcc) = scene.score_each("dice"), scene.score_each("mcc")
    return Exhibit(
        scene,
        pick_highest(accuracy),
        f"{describe_preference('Accuracy', accuracy)}. With {ill:,} ill among {order.size:,}, "
        f"saying no is right {accuracy['Always no']:.0%} of the time without finding anyone.\n\n"
        f"F1, which is Dice by another name, gives that test {lazy_f1:g} and the useful one "
        f"{f1:.3f}. MCC uses all four counts, and gives {lazy_mcc:g} and {mcc:.3f}. Pixels of a "
        "small lesion are just as imbalanced.",
        {
            "accuracy lead": accuracy["Finds most"] - accuracy["Always no"],
            "f1 lead": f1 - lazy_f1,
            "mcc lead": mcc - lazy_mcc,
        },
        [
            {
                "": name,
                "Accuracy": accuracy[name],
                "F1": scene.score("dice", name),
                "MCC": scene.score("mcc", name),
            }
            for name in counts
        ],
    )


LESSON = Lesson(
    title="Accuracy under imbalance",
    setup=(
        "Each pixel is a patient, and 2% are ill. One test always says no. The other finds 80% of "
        "the ill and alarms 5% of the healthy."
    ),
    prompt="Which is more accurate?",
    guesses=["Always no", "Finds most", TIE],
    controls={"prevalence": Slider("Ill, in %", 1, 50, 2)},
    build=build,
    advice="MCC or F1, with the prevalence. Accuracy only for balanced classes.",
    claim="Under imbalance accuracy prefers the useless test, and F1 and MCC do not.",
    holds=lambda facts: (
        facts()["accuracy lead"]
        < 0
        < min(facts()["f1 lead"], facts()["mcc lead"], facts(prevalence=50)["accuracy lead"])
    ),
)
