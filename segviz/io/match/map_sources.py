"""Whether a source holds labels or maps. One file that plainly is a map speaks for the rest."""

from collections import Counter

from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option
from segviz.core.segmentation import Coding
from segviz.io.decode.colours import SMALL_NUMBER
from segviz.io.match.instances import BINARY, NUMBERED
from segviz.io.match.label_scheme import VOID, Summaries, find_white, list_classes, list_values
from segviz.io.match.value_summary import ValueSummary, add_sizes
from segviz.io.options import ROLES, ReadOptions

_NEAR_WHITE = 7 / 8
_MANY_LEVELS = 4


def choose_meanings(
    references: Summaries, predictions: Summaries, options: ReadOptions
) -> list[dict[str, str]]:
    """For each case, give the ``values`` of the masks that were read unlike their source."""
    for_maps = _choose_for_maps(references, predictions, options)
    cases: list[dict[str, str]] = [{} for _ in references]
    for role, summaries in zip(ROLES, (references, predictions), strict=True):
        changes = for_maps if role == "prediction" else {}
        # Independent channels sum to 1 where the labels fill the picture.
        is_stated = options.get_values(role) == "sigmoid"  # whose channels are independent already
        if not is_stated and any(each.form == "independent" for each in summaries):
            changes = changes | {"softmax": "independent"}
        # Among numbered objects, a mask with one number has one object, in however many pieces.
        if any(each.form == NUMBERED for each in summaries):
            changes = changes | {BINARY: "labels"}
        for meanings, summary in zip(cases, summaries, strict=True):
            if meaning := changes.get(_classify_values(summary)):
                meanings[role] = meaning
    return cases


def _choose_for_maps(
    references: Summaries, predictions: Summaries, options: ReadOptions
) -> dict[str, str]:
    if options.get_values("prediction"):
        return {}
    kinds = Counter(map(_classify_values, predictions))
    # The faintest grey map holds only 0 and 1.
    as_maps = {"labels": "probability", "ones": "grey", "scaled": "probability"}
    if any(each.form == "scaled" for each in references) and not any(
        each.sizes.get(1) for each in predictions if each.is_map
    ):
        return {"map": "labels"}  # divided by 255, like the references
    classes = list_classes(add_sizes(references), find_white(references)) - {VOID}
    is_grey_class = VOID in add_sizes(references) and classes and min(classes) >= SMALL_NUMBER
    if len(classes) > 1 or is_grey_class or options.protocol:
        is_bright = any(each.peak >= _NEAR_WHITE for each in predictions)
        return as_maps if is_bright else {"grey": "labels"}
    if kinds["grey"] or (classes <= {1, 65535} and _has_map_levels(predictions)):
        return as_maps
    return {"labels": "probability", "scaled": "probability"} if kinds["map"] else {}


def _has_map_levels(predictions: Summaries) -> bool:
    """Against a binary reference, tell from their levels whether grey masks are maps."""
    own = [each for each in predictions if _classify_values(each) == "labels"]
    if not own or find_white(predictions):
        return False
    sizes = add_sizes(own)
    levels = list_values(sizes)
    if not levels:
        return False
    white = 255 if max(levels) < 256 else 65535
    reaches_white = max(levels) >= _NEAR_WHITE * white
    is_spread = min(levels) >= SMALL_NUMBER and white == 255
    if max(levels) > white or len(levels) == 1 or not (reaches_white or is_spread):
        return False
    if reaches_white and len(levels) >= _MANY_LEVELS:
        return True
    if min(levels) < SMALL_NUMBER and max(levels) == VOID:  # class numbers, and void
        return False
    raise AmbiguityError(
        f"The reference has one label, but the predictions, such as {own[0].source}, hold the "
        f"values 0, {', '.join(map(str, sorted(levels)))}. If those are probabilities, give ",
        Option("values", "probability"),
        ". If they are classes, give ",
        Option("values", "prediction=labels"),
        ".",
    )


def _classify_values(summary: ValueSummary) -> str:
    if summary.form or summary.coding is Coding.PROBABILITY:
        return summary.form or "map"
    if summary.coding not in (Coding.GREYS, Coding.NUMBERS) or not summary.values:
        return ""
    return "labels" if summary.values > (1,) else "ones"
