"""Accuracy rewards saying no."""

import numpy as np

from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Exhibit, Lesson, describe_preference, pick_highest
from segviz.lessons.scene import Scene


def build(prevalence: int) -> Exhibit:
    order = np.random.default_rng(0).permutation(2500).reshape(50, 50)
    ill = 25 * prevalence
    useful = (order >= ill // 5) & (order < ill + (order.size - ill) // 20)
    scene = Scene(
        order < ill, {"Always no": order < 0, "Finds most": useful}, panels=("dice", "mcc")
    )
    counts = {name: scene.pair(name).counts for name in scene.predictions}
    accuracy = {name: (each.tp + each.tn) / order.size for name, each in counts.items()}
    (lazy_f1, f1), (lazy_mcc, mcc) = scene.score_each("dice"), scene.score_each("mcc")
    return Exhibit(
        scene,
        f"Each pixel here is a patient, and {prevalence}% of them are ill. One test always says "
        "“not ill”. The other finds 80% of the ill, but also calls 5% of the healthy ill.",
        pick_highest(accuracy),
        f"{describe_preference('Accuracy', accuracy)}. Of {order.size:,} patients, {ill:,} are "
        f"ill. So a test that always says no is right {accuracy['Always no']:.0%} of the time, "
        "without finding anyone. The lower the prevalence, the better that useless test "
        "looks.\n\n"
        f"F1 is Dice, counted over patients. It gives the useless test {lazy_f1:g}, and the "
        f"useful one {f1:.3f}. MCC also counts the healthy who were rightly cleared, and gives "
        f"the tests {lazy_mcc:g} and {mcc:.3f}. Both give “Always no” a 0, however rare the "
        "illness is.\n\n"
        "Segmentation has the same problem, because a small lesion often covers less than 1% of "
        "a scan. That is why accuracy is a poor metric for masks.",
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
    title="Accuracy when few are ill",
    prompt="Which test has the higher accuracy?",
    guesses=["Always no", "Finds most", TIE],
    controls={"prevalence": Slider("Prevalence in %", 1, 50, 2)},
    build=build,
    advice=(
        "Report MCC or F1, together with the prevalence. Use accuracy only if yes and no are about "
        "equally common."
    ),
    claim="When few are ill, accuracy prefers a useless test. F1 and MCC do not.",
    holds=lambda facts: (
        facts()["accuracy lead"]
        < 0
        < min(facts()["f1 lead"], facts()["mcc lead"], facts(prevalence=50)["accuracy lead"])
    ),
)
