"""Dice and IoU, counted by eye."""

from segviz.lessons.controls import Cells
from segviz.lessons.lesson import TIE, Board, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene


def build(reference: str, prediction: str) -> Exhibit:
    truth, guess = Cells.mask(reference), Cells.mask(prediction)
    scene = Scene(truth, {"Prediction": guess}, tau=1)
    dice, iou = scene.score("dice"), scene.score("iou")
    ours, theirs, both = int(truth.sum()), int(guess.sum()), scene.pair().counts.tp
    union = ours + theirs - both
    answer = (
        f"**Why the 2?** Adding the sizes, {theirs} + {ours}, counts each shared cell twice, so "
        f"the {both} shared must be doubled too, or a perfect match would score a half.\n\n"
        "**Why subtract?** The union counts each cell once, so the double count is taken off: "
        f"{theirs} + {ours} − {both} = {union}.\n\nClick the cells of the first two grids."
    )
    dice_text, iou_text = (f"{each:.3f}" if union else r"\text{undefined}" for each in (dice, iou))
    return Exhibit(
        scene,
        pick_highest({"Dice": dice, "IoU": iou}),
        answer if union else "Both masks are empty, so both scores are 0 / 0. Click a cell.",
        {"dice": dice, "iou": iou},
        boards=[
            Board("Prediction", guess, f"pred.sum()\n# {theirs}", "prediction"),
            Board("Reference", truth, f"ref.sum()\n# {ours}", "reference"),
            Board("Intersection", truth & guess, f"(pred & ref).sum()\n# {both}"),
            Board("Union", truth | guess, f"(pred | ref).sum()\n# {union}"),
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
    title="Counting",
    setup="Dice and IoU both measure how much two masks share.",
    prompt="Which is higher on these grids?",
    guesses=["Dice", "IoU", TIE],
    controls={
        "reference": Cells("Reference", "0000011001100000"),
        "prediction": Cells("Prediction", "0000010001110010"),
    },
    build=build,
    advice="Either one, by name. A bare “overlap” can mean both.",
    claim="Dice is above IoU, unless both are 0 or 1.",
    holds=lambda facts: (
        facts()["dice"] > facts()["iou"]
        and facts(prediction="0000011001100000") == {"dice": 1, "iou": 1}
    ),
)
