"""What the values of one source mean: of the references, or of one model's predictions.

A scheme is decided from all files of its source. That of a model may depend on the references,
and never on another model. Each rule here is one sentence in docs/inputs.md.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option
from segviz.core.segmentation import Coding
from segviz.io.decode.colours import SMALL_NUMBER, VIRIDIS_ZERO, WHITE
from segviz.io.match.value_summary import ValueSummary, add_sizes
from segviz.io.options import ReadOptions, Role

VOID = 255
_SMALL_GAP = 10
_STRAY_SHARE = 0.001
_NEAR_WHITE = 7 / 8
_MOST_OF_FRAME = 0.9
_MANY_PIXELS = 1000
_MANY_LEVELS = 4
_MANY_CLASSES = 4

Summaries = Sequence[ValueSummary]


@dataclass(frozen=True)
class LabelScheme:
    """All numbers are values as stored.

    ``white`` is set for a black and white source, which has one label. ``background`` is ``None``
    if every value is a class. ``has_void`` says that 255 marks no class. ``may_hide_class`` says
    that 0 could be either. ``palette`` has the number of each colour, where colours decide.
    """

    classes: frozenset[int]
    background: int | None = 0
    white: int | None = None
    has_void: bool = False
    has_strays: bool = False
    may_hide_class: bool = False
    palette: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of_references(cls, summaries: Summaries, options: ReadOptions) -> "LabelScheme":
        sizes, white = add_sizes(summaries), find_white(summaries)
        background = _choose_background(summaries, "reference", options)
        if not options.states_background("reference"):
            background = _find_canvas(summaries, options, background)
        has_void = background != VOID and not white and _has_void(summaries, options)
        classes = _list_classes(sizes, white) - ({VOID} if has_void else set())
        is_open = not options.states_background("reference") and background == 0
        return cls(
            classes,
            background,
            white,
            has_void,
            has_strays=bool(white)
            and any(set(each.values) - {white} for each in summaries if not holds_ones(each)),
            may_hide_class=is_open and _may_hide_class(summaries, classes, options),
            palette=_number_colours(summaries),
        )

    @classmethod
    def of_predictions(
        cls, summaries: Summaries, reference: "LabelScheme", options: ReadOptions
    ) -> "LabelScheme":
        sizes, white = add_sizes(summaries), find_white(summaries)
        background = _choose_background(summaries, "prediction", options)
        if not options.states_background("prediction"):
            if reference.background is None:
                background = None
            elif reference.background in (WHITE, VIRIDIS_ZERO) and sizes[reference.background]:
                background = reference.background
            elif WHITE not in reference.classes:
                background = _find_canvas(summaries, options, background, may_ask=False)
        # Among classes, white is the same class or void. Against one label it is that label.
        has_void = reference.has_void or VOID in (options.parse_ignore() or ())
        if len(reference.classes) > 1 and (has_void or white in reference.classes):
            white = None
        return cls(
            _list_classes(sizes, white),
            background,
            white,
            has_void=has_void and not white,
            has_strays=bool(white)
            and any(set(each.values) - {white} for each in summaries if not holds_ones(each)),
        )


def find_white(summaries: Summaries) -> int | None:
    """Return the white of a source that is black and white, but for a few strays."""
    grey = [each for each in summaries if each.coding in (Coding.GREYS, Coding.NUMBERS)]
    white = next((white for white in (65535, 255) if add_sizes(grey)[white]), None)
    if white is None or any(white in each.names for each in grey if not each.white):
        return None
    # A mask of 0 and 1 is just another way to write black and white.
    sizes = add_sizes(each for each in grey if not holds_ones(each))
    others = sum(count for value, count in sizes.items() if value not in (0, white))
    are_strays = others < _STRAY_SHARE * sizes[white] or _is_lone_pixel(others, sizes[white])
    return white if are_strays else None


def holds_ones(summary: ValueSummary) -> bool:
    """Tell whether a mask is one of 0 and 1, but for a lone pixel."""
    ones = summary.sizes.get(1, 0)
    others = sum(count for value, count in summary.sizes.items() if value > 1)
    return ones > 1 and (not others or _is_lone_pixel(others, ones))


def _is_lone_pixel(others: int, usual: int) -> bool:
    return others == 1 and usual >= 16


def choose_meanings(
    references: Summaries, predictions: Summaries, options: ReadOptions
) -> list[dict[str, str]]:
    """For each case, give the ``values`` of the masks that were read unlike their source."""
    for_maps = _choose_for_maps(references, predictions, options)
    cases: list[dict[str, str]] = [{} for _ in references]
    for role, summaries in (("reference", references), ("prediction", predictions)):
        changes = for_maps if role == "prediction" else {}
        # Independent channels sum to 1 where the labels fill the picture.
        if any(each.form == "independent" for each in summaries):
            changes = changes | {"softmax": "independent"}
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
    classes = _list_classes(add_sizes(references), find_white(references)) - {VOID}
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
    levels = _list_values(sizes)
    if not levels:
        return False
    white = 255 if max(levels) < 256 else 65535
    if max(levels) > white or max(levels) < _NEAR_WHITE * white or len(levels) == 1:
        return False
    if len(levels) >= _MANY_LEVELS:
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


def _list_values(sizes: Counter[int]) -> frozenset[int]:
    """List the values but 0. In masks of any real size, a lone pixel decides nothing."""
    fewest = 2 if sizes.total() >= _MANY_PIXELS else 1
    return frozenset(value for value, count in sizes.items() if value and count >= fewest)


def _list_classes(sizes: Counter[int], white: int | None) -> frozenset[int]:
    return frozenset({white}) if white else _list_values(sizes)


def _choose_background(summaries: Summaries, role: Role, options: ReadOptions) -> int | None:
    """Apply the ``background`` option. One for both sides skips a side that lacks the value."""
    background, is_addressed = options.get_background(role)
    if not background:
        return background
    if any(each.coding is Coding.PROBABILITY for each in summaries):
        if role == "prediction" and not is_addressed:
            raise AmbiguityError(
                f"The predictions are grey, as {summaries[0].source} is, so their background "
                "may differ from the references'. If their object is bright, give ",
                Option("background", f"reference={background},prediction=0"),
                ". If it is dark, give ",
                Option("background", f"reference={background},prediction={background}"),
                ".",
            )
        return background
    sizes = add_sizes(summaries)
    if background == VOID and any(each.coding is Coding.COLOURS for each in summaries):
        return WHITE
    return background if is_addressed or sizes[background] else 0


def _find_canvas(
    summaries: Summaries, options: ReadOptions, otherwise: int | None, *, may_ask: bool = True
) -> int | None:
    """Find the colour on which masks were drawn, or ask if white may be the background."""
    sizes = add_sizes(summaries)
    if any(each.coding is Coding.COLOURS for each in summaries) and not sizes[0]:
        if sizes[VIRIDIS_ZERO]:
            return VIRIDIS_ZERO
        colours = _list_values(sizes) - {WHITE, VOID}
        if len(colours) == 1 and _is_mostly_white(summaries):
            return WHITE
    if may_ask and not options.protocol and _is_mostly_white(summaries):
        raise AmbiguityError(
            f"White covers most of {summaries[0].source} and nearly all of its edge, so white may "
            "be the background. If it is, give ",
            Option("background", "255"),
            ". If black is the background, give ",
            Option("background", "0"),
            ". If white marks what nobody labelled, give ",
            Option("ignore", "255"),
            ".",
        )
    return otherwise


def _is_mostly_white(summaries: Summaries) -> bool:
    white = total = white_frame = frame = 0
    for each in summaries:
        shades = {Coding.GREYS: (255, 65535), Coding.COLOURS: (WHITE,)}.get(each.coding, ())
        shades = (1,) if each.form == "grey" else shades
        white += sum(each.sizes.get(shade, 0) for shade in shades)
        white_frame += sum(each.frame.get(shade, 0) for shade in shades)
        total += sum(each.sizes.values())
        frame += sum(each.frame.values())
    return total / 2 < white < total and white_frame >= _MOST_OF_FRAME * frame > 0


def _has_void(references: Summaries, options: ReadOptions) -> bool:
    holders = [each for each in references if VOID in each.values]
    if options.parse_ignore() == () or not holders or options.protocol:
        return False
    if any(each.coding is Coding.PALETTE for each in holders):
        return True
    classes = sorted(_list_values(add_sizes(references)) - {VOID})
    if any(each.coding is not Coding.GREYS for each in holders) or not classes:
        return False
    smallest_gap = min(high - low for low, high in pairwise([0, *classes]))
    if classes[-1] >= VOID - 1 or not (classes[-1] < SMALL_NUMBER or smallest_gap < _SMALL_GAP):
        return False
    white = [each for each in holders if not set(each.values) & set(classes)]
    mixed = len(holders) - len(white)
    if 2 * len(white) < len(references):
        return True
    if not mixed and classes == [1]:  # binary masks, written in two ways
        return False
    other = next(each for each in references if set(each.values) - {VOID})
    raise AmbiguityError(
        f"{white[0].source} is black and white, but {other.source} has class numbers. "
        "If 255 marks what nobody labelled, give ",
        Option("ignore", "255"),
        ". If white is the object, give ",
        Option("values", "reference=probability"),
        ". If 255 is one class among others, give ",
        Option("ignore", "none"),
        ".",
    )


def _may_hide_class(references: Summaries, classes: frozenset[int], options: ReadOptions) -> bool:
    """In a scene of many classes, a 0 that covers little is often a class, such as a wall."""
    sizes, plain = add_sizes(references), (Coding.GREYS, Coding.NUMBERS, Coding.PALETTE)
    return (
        len(classes) >= _MANY_CLASSES
        and 0 < 2 * sizes[0] < sizes.total()
        and all(each.is_flat and each.coding in plain for each in references)
        and options.parse_labels() is None
    )


def _number_colours(references: Summaries) -> dict[str, int]:
    """Give each colour of the palettes the first index that it has, unless another has that."""
    numbers: dict[str, int] = {}
    taken: set[int] = set()
    for summary in references:
        for index, colour in sorted(summary.colours.items()):
            if colour not in numbers:
                numbers[colour] = int(colour[1:], 16) if index in taken else index
                taken.add(index)
    return numbers
