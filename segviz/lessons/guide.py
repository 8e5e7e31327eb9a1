"""From a few facts about a structure to the metrics worth reporting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from segviz.core.shell import quote_portably

STRUCTURES = {
    "organ": "One compact organ or tumour",
    "tubes": "Vessels, nerves or other tubes",
    "tree": "A branching tree, such as the airways",
    "lesions": "Several separate objects, such as lesions",
    "cells": "Touching objects that each have a number, such as cells",
    "lines": "Lines or walls that are a pixel or two wide",
}
SIZES = {
    "large": "More than about 20 pixels across",
    "small": "Smaller than that",
}
PURPOSES = {
    "outline": "Someone relies on its outline",
    "radiotherapy": "It is a contour for radiotherapy, which a person corrects",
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


_DICE = Reason(("dice",), "Readers expect Dice. IoU would only say the same again.", "one_ranking")
_SMALL_DICE = Reason(
    ("dice", "reference_volume"),
    "One wrong pixel costs a small structure much Dice, so give the size beside it.",
    "small_structures",
)
_SMALL_DISTANCE = Reason(
    ("assd",),
    "The average distance between the two boundaries does not punish a structure for being small.",
    "small_structures",
)
_SURFACE_DICE = Reason(
    ("surface_dice",), "It is the share of the outline that needs no correction.", "equal_dice"
)
_PATH_LENGTH = Reason(("apl",), "It is the length of outline that must be redrawn.", "equal_dice")
_TUBES = Reason(
    ("cldice", "betti_error"), "Dice can prefer a severed tube to a thin one.", "severed"
)
_DISTANCE = Reason(("hd95",), "It says how far off the worst parts are.", "millimetres")
_WITHOUT_THRESHOLD = Reason(
    ("average_precision",),
    "It sums up precision and recall over all thresholds, and a large background does not lift it.",
    "soft_scores",
)
_PRESENCE = Reason(
    (), "MCC and F1 over the cases say whether the model knows when it is there.", "accuracy"
)
_BY_STRUCTURE = {
    "tubes": [_TUBES],
    "tree": [
        _TUBES,
        Reason(
            ("tree_length", "branch_recall"),
            "The trunk holds most pixels. These say how much of the length, and how many of the "
            "branches, were found.",
            "severed",
        ),
    ],
    "lesions": [
        Reason(
            ("object_f1", "lesion_dice"),
            "In Dice, one large object hides many small ones that were missed.",
            "lesions",
        )
    ],
    "cells": [
        Reason(
            ("object_f1", "pq", "merges", "splits"),
            "Dice does not notice cells that are merged or split.",
            "touching_cells",
        )
    ],
    "lines": [
        Reason(
            ("assd",),
            "This average distance between the boundaries still works when a shift of one pixel "
            "takes Dice and clDice to 0.",
            "cldice_fails",
        )
    ],
}
_BY_PURPOSE = {
    "outline": [_DISTANCE],
    "radiotherapy": [
        _DISTANCE,
        Reason(
            ("superior_slices", "inferior_slices"),
            "They count the slices that are extra or missing at the top and at the bottom.",
            "millimetres",
        ),
    ],
    "volume": [
        Reason(
            ("volume_error",),
            "Dice does not say whether a mask is too large or too small.",
            "too_large",
        )
    ],
    "location": [
        Reason(
            ("hit", "peak_hit"),
            "They say whether the mask, and its strongest point, touch the target. The table adds "
            "how much was marked.",
            "soft_scores",
        )
    ],
}


@dataclass(frozen=True)
class Answers:
    structure: str = "organ"
    purpose: str = "outline"
    output: str = "labels"
    may_be_absent: bool = False
    tau: float | None = None
    reference: str = "labels"
    prediction: str = "predictions"
    size: str = "large"

    @property
    def wants_tau(self) -> bool:
        is_delicate = self.structure == "lines" or self.size == "small"
        return is_delicate or self.purpose in ("outline", "radiotherapy")

    def reasons(self) -> Iterator[Reason]:
        """Give each metric once, under the first reason for it."""
        given: set[str] = set()
        for reason in self._list_reasons():
            specs = tuple(spec for spec in reason.specs if spec not in given)
            given.update(specs)
            if specs or not reason.specs:
                yield reason._replace(specs=specs)

    def _list_reasons(self) -> Iterator[Reason]:
        if self.size == "small":
            yield _SMALL_DICE
            yield _SMALL_DISTANCE
        yield _DICE
        yield from _BY_STRUCTURE.get(self.structure, ())
        if self.tau is not None:
            yield _SURFACE_DICE
            if self.purpose == "radiotherapy":
                yield _PATH_LENGTH
        yield from _BY_PURPOSE[self.purpose]
        if self.output != "labels":
            yield _WITHOUT_THRESHOLD
        if self.may_be_absent:
            yield _PRESENCE

    def command(self) -> str:
        folders = (
            f"./{each}" if each.startswith("-") else each
            for each in (self.reference, self.prediction)
        )
        words = ["segviz", "score", *folders]
        words += [
            word for reason in self.reasons() for spec in reason.specs for word in ("-m", spec)
        ]
        if self.tau is not None:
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
