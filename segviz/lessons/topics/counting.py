"""Dice and IoU, counted by eye."""

from segviz.lessons.controls import Cells
from segviz.lessons.lesson import TIE, Board, Exhibit, Lesson, count_pixels, pick_highest
from segviz.lessons.scene import Scene

_BOTH_EMPTY = "Both masks are empty, so both scores would be 0 / 0. Click a pixel to mark it."


def build(reference: str, prediction: str) -> Exhibit:
    truth, guess = Cells.mask(reference), Cells.mask(prediction)
    scene = Scene(truth, {"Prediction": guess}, tau=1, panels=("dice", "iou"))
    dice, iou = scene.score("dice"), scene.score("iou")
    ours, theirs, both = int(truth.sum()), int(guess.sum()), scene.pair().counts.tp
    union = ours + theirs - both
    answer = (
        f"The two masks share {count_pixels(both)}. That leaves {ours - both} missed, and "
        f"{theirs - both} spurious.\n\n"
        "In the formulas, P is the prediction and R is the reference. The sign ∩ means their "
        "intersection, and ∪ their union. Bars mean “the number of pixels in”, so |P| is "
        f"{theirs}.\n\n"
        f"**Why does Dice have a 2?** The sum of the sizes, {theirs} + {ours}, counts each shared "
        "pixel twice. So the shared pixels are doubled too. Otherwise two equal masks would "
        "score only a half.\n\n"
        "**Why does IoU subtract?** The union counts each pixel once, so the shared pixels are "
        f"taken off the sum: {theirs} + {ours} − {both} = {union}.\n\n"
        "Click the pixels of the first two grids to change the masks. The lines of Python say "
        "the same again for programmers, and you may skip them."
    )
    dice_text, iou_text = (f"{each:.3f}" if union else r"\text{undefined}" for each in (dice, iou))
    return Exhibit(
        scene,
        "In segmentation, a computer model marks the pixels of a structure, such as an organ. "
        "The marked pixels are called a mask. The model's mask is the prediction, and the true "
        f"mask is the reference. Here each small square is a pixel. The prediction marks {theirs} "
        f"of them, and the reference marks {ours}. Dice and IoU are two metrics that say how well "
        "the two masks overlap.",
        pick_highest({"Dice": dice, "IoU": iou}),
        answer if union else _BOTH_EMPTY,
        {"dice": dice, "iou": iou},
        boards=[
            Board("Prediction", guess, f"{count_pixels(theirs)}\npred.sum()", "prediction"),
            Board("Reference", truth, f"{count_pixels(ours)}\nref.sum()", "reference"),
            Board("Intersection", truth & guess, f"{count_pixels(both)}\n(pred & ref).sum()"),
            Board("Union", truth | guess, f"{count_pixels(union)}\n(pred | ref).sum()"),
        ],
        formulas=[
            rf"\text{{Dice}} = \frac{{2\,|P \cap R|}}{{|P| + |R|}} = "
            rf"\frac{{2 \times {both}}}{{{theirs} + {ours}}} = {dice_text}",
            "2 * (pred & ref).sum() / (pred.sum() + ref.sum())",
            rf"\text{{IoU}} = \frac{{|P \cap R|}}{{|P \cup R|}} = "
            rf"\frac{{{both}}}{{{theirs} + {ours} - {both}}} = {iou_text}",
            "(pred & ref).sum() / (pred | ref).sum()",
        ],
    )


LESSON = Lesson(
    title="Counting pixels",
    prompt="Which score is higher?",
    guesses=["Dice", "IoU", TIE],
    controls={
        "reference": Cells("Reference", "0000011001100000"),
        "prediction": Cells("Prediction", "0000010001110010"),
    },
    build=build,
    advice=(
        "Report Dice or IoU, and say which of the two it is. The word “overlap” can mean either."
    ),
    claim="Dice is above IoU, unless both are 0 or 1.",
    holds=lambda facts: (
        facts()["dice"] > facts()["iou"]
        and facts(prediction="0000011001100000") == {"dice": 1, "iou": 1}
    ),
)
