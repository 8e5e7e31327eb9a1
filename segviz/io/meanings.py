"""What masks from one source say together about their values. Most rule."""

from collections import Counter
from collections.abc import Sequence

from segviz.core.segmentation import Coding
from segviz.io.codebook import Survey
from segviz.io.options import Role


def overruled(surveys: Sequence[Survey], role: Role) -> list[str | None]:
    """For each mask that was read unlike the rest, the ``values`` that it should have had."""
    kinds = list(map(_kind, surveys))
    votes = Counter(kinds)
    channels = "independent" if votes["independent"] >= votes["softmax"] else None
    # Independent channels sum to 1 where the labels fill the picture.
    changes = {"softmax": channels}
    if role == "prediction":
        maps = votes["grey"] + votes["map"]
        if maps >= votes["labels"]:
            changes["labels"] = "probability"
            # The faintest grey map holds only 0 and 1.
            changes["ones"] = "grey" if votes["grey"] >= votes["ones"] else None
        else:
            changes |= {"grey": "labels", "map": "labels"}
    return [changes.get(kind) for kind in kinds]


def _kind(survey: Survey) -> str:
    if survey.form or survey.coding is Coding.PROBABILITY:
        return survey.form or "map"
    if survey.coding not in (Coding.GREYS, Coding.NUMBERS) or survey.white or not survey.values:
        return ""
    return "labels" if survey.values > (1,) else "ones"
