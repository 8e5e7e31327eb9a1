"""From a few facts about a structure to the metrics worth reporting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from segviz.core.shell import quote_portably

STRUCTURES = {
    "organ": "One compact organ or tumour",
    "tubes": "Vessels, airways or other tubes",
    "lesions": "Several separate objects",
    "cells": "Touching objects, each with its own number",
    "lines": "Lines or walls a pixel or two wide",
}
PURPOSES = {
    "outline": "Someone relies on the outline",
    "volume": "Its size is measured",
    "location": "It only has to point at the target",
}
OUTPUTS = {
    "labels": "Masks",
    "probability": "Probabilities",
    "logits": "Logits",
    "attention": "Attention maps",
}


class Reason(NamedTuple):
    specs: tuple[str, ...]
    why: str
    lesson: str


@dataclass(frozen=True)
class Answers:
    structure: str = "organ"
    purpose: str = "outline"
    output: str = "labels"
    may_be_absent: bool = False
    tau: float | None = None
    reference: str = "labels"
    prediction: str = "predictions"

    @property
    def wants_tau(self) -> bool:
        return self.purpose == "outline" or self.structure == "lines"

    def reasons(self) -> Iterator[Reason]:
        yield Reason(("dice",), "Readers expect it. IoU would say the same again.", "one_ranking")
        if self.structure == "tubes":
            yield Reason(
                ("cldice", "betti_error"), "Dice prefers a severed tube to a thin one.", "severed"
            )
        if self.structure == "lesions":
            yield Reason(
                ("object_f1", "lesion_dice"),
                "One large object hides many missed small ones.",
                "lesions",
            )
        if self.structure == "cells":
            yield Reason(
                ("object_f1", "pq", "merges", "splits"),
                "Dice does not see cells that are merged or split.",
                "touching_cells",
            )
        if self.wants_tau and self.tau is not None:
            yield Reason(
                ("surface_dice",),
                "The share of the outline that needs no correction.",
                "equal_dice",
            )
        if self.structure == "lines":
            yield Reason(
                ("assd",), "Overlap and clDice fall to 0 at a shift of one pixel.", "cldice_fails"
            )
        if self.purpose == "outline":
            yield Reason(("hd95",), "How far off the bad parts are, in real units.", "millimetres")
        if self.purpose == "volume":
            yield Reason(
                ("volume_error",), "Dice leans towards too large, and hides the sign.", "too_large"
            )
        if self.purpose == "location":
            yield Reason(
                ("hit", "peak_hit"), "Hit rates, with the area that bought them.", "soft_scores"
            )
        if self.output != "labels":
            yield Reason(
                ("average_precision",),
                "It needs no threshold, and no easy background lifts it.",
                "soft_scores",
            )
        if self.may_be_absent:
            yield Reason(
                (), "Whether it is there at all: MCC and F1 over the cases.", "empty_masks"
            )

    def command(self) -> str:
        folders = (
            f"./{each}" if each.startswith("-") else each
            for each in (self.reference, self.prediction)
        )
        words = ["segviz", "score", *folders]
        words += [
            word for reason in self.reasons() for spec in reason.specs for word in ("-m", spec)
        ]
        if self.wants_tau and self.tau is not None:
            words += ["--tau", f"{self.tau:g}"]
        if self.structure == "cells":
            words.append("--instances")
        if self.output != "labels":
            words += ["--values", self.output]
        if self.output == "attention":
            words.append("--resample")
        if self.may_be_absent:
            words.append("--diagnosis")
        return " ".join(map(quote_portably, [*words, "--missing", "empty"]))
