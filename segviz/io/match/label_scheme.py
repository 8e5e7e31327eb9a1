"""What the values of one source mean: of the references, or of one model's predictions.

A scheme is decided from all files of its source. That of a model may depend on the references,
and never on another model. Each rule here is described in docs/values.md.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from segviz.core.errors import AmbiguityError
from segviz.core.messages import Message, Option
from segviz.core.segmentation import Coding
from segviz.io.decode.colours import SMALL_NUMBER, VIRIDIS_ZERO, WHITE
from segviz.io.match.value_summary import ValueSummary, add_sizes
from segviz.io.options import ReadOptions, Role

VOID = 255
_SMALL_GAP = 10
_FIRST_NUMBERS = 20  # one picture of PASCAL VOC may have no other class than this
_STRAY_SHARE = 0.001
_MOST_OF_FRAME = 0.75  # a white object that leaves one side of a square black covers less
MANY_PIXELS = 1000
_FEW_PIXELS, _FAR_MORE = 8, 16
_MANY_CLASSES = 4

Summaries = Sequence[ValueSummary]


@dataclass(frozen=True)
class LabelScheme:
    """All numbers are values as stored.

    ``white`` is set for a black and white source, which has one label. ``background`` is ``None``
    if every value is a class. ``has_void`` says that 255 marks no class. ``may_hide_class`` says
    that 0 could be either. ``classes`` lacks the background. ``has_white_paper`` says that white
    is the index 0 of the source's palettes, so that a picture which is all white is empty.
    """

    classes: frozenset[int]
    background: int | None
    white: int | None
    has_void: bool
    has_strays: bool
    has_class_zero: bool
    has_white_paper: bool
    may_hide_class: bool = False

    @classmethod
    def of_references(
        cls, summaries: Summaries, options: ReadOptions, predictions: Summaries = ()
    ) -> "LabelScheme":
        """The ``predictions`` decide nothing. They only choose what a question offers."""
        _require_same_axes(summaries, options)
        summaries, has_white_paper = _drop_blank_pages(summaries)
        sizes, white = add_sizes(summaries), find_white(summaries)
        background = _choose_background(summaries, "reference", options)
        is_mapped = VOID in options.get_map("reference")
        is_stated = options.states_background("reference")
        if not is_stated:
            background = _find_canvas(summaries)
            if not (background or is_mapped):
                _confirm_white_object(summaries, predictions)
        elif background is None:
            _confirm_named_zero(summaries, options)
        # Among masks of 0 and 1, one of 0 and 255 may be an empty case with void.
        pictures = [each for each in summaries if each.coding is Coding.GREYS and not each.is_map]
        has_both = any(map(holds_ones, pictures)) and any(each.white == VOID for each in pictures)
        if has_both and not background:
            white = None
        has_void = not (background == VOID or white or is_mapped) and _has_void(summaries, options)
        classes = _list_objects(sizes, white, background) - ({VOID} if has_void else set())
        is_open = not (is_stated or background or options.map_reference)
        return cls(
            classes,
            background,
            white,
            has_void,
            _has_strays(summaries, white),
            _has_class_zero(summaries, background, white),
            has_white_paper,
            may_hide_class=is_open and _may_hide_class(summaries, classes, options),
        )

    @classmethod
    def of_predictions(
        cls, summaries: Summaries, reference: "LabelScheme", options: ReadOptions
    ) -> "LabelScheme":
        summaries, has_white_paper = _drop_blank_pages(summaries)
        sizes, white = add_sizes(summaries), find_white(summaries)
        background = _choose_background(summaries, "prediction", options)
        # Against a dark object on white, a model may still draw a bright one on black.
        is_on_black = _is_mostly_black(summaries) and not reference.has_class_zero
        if not options.states_background("prediction"):
            is_blank = reference.background == WHITE and not sizes[0] and sizes[VOID]
            if reference.background is None or sizes[reference.background] or is_blank:
                background = 0 if is_on_black else reference.background
            if background == 0 and WHITE not in reference.classes:
                background = _find_canvas(summaries)
        elif background and not options.get_background("prediction")[1]:
            _confirm_shared_background(summaries, reference, options, is_on_black=is_on_black)
        # Among classes, white is the same class or void. Against one label it is that label.
        has_void = reference.has_void or VOID in (options.parse_ignore() or ())
        if len(reference.classes) > 1 and (has_void or white in reference.classes):
            white = None
        return cls(
            _list_objects(sizes, white, background),
            background,
            white,
            has_void and not white,
            _has_strays(summaries, white),
            _has_class_zero(summaries, background, white),
            has_white_paper,
        )


def find_white(summaries: Summaries) -> int | None:
    """Return the white of a source that is black and white, but for a few strays."""
    # Masks of 0 and 1, or of one colour, are just other ways to write black and white.
    rest = [each for each in summaries if not (each.is_map or holds_ones(each))]
    if len({value for each in rest if not each.is_grey for value in each.values}) > 1:
        return None
    sizes = add_sizes(each for each in rest if each.is_grey)
    white = next((white for white in (255, 65535) if sizes[white]), None)
    mixed = [each for each in rest if each.is_grey and not each.white]
    if white is None or any(set(each.solid) - {white} or white in each.names for each in mixed):
        return None
    counts = [sum(each.sizes.get(x, 0) for x in each.values if x != white) for each in mixed]
    are_few = max(counts, default=0) <= _FEW_PIXELS and _FAR_MORE * sum(counts) <= sizes[white]
    return white if are_few or sum(counts) < _STRAY_SHARE * sizes[white] else None


def _require_same_axes(references: Summaries, options: ReadOptions) -> None:
    """Channels without a background sum to 1 only in the cases whose labels fill the picture."""
    flat = [each for each in references if each.is_flat and each.form == "softmax"]
    volumes = [x for x in references if not x.is_flat and x.is_grey and x.values == (1,)]
    if flat and volumes and not options.axes:
        raise AmbiguityError(
            f"{flat[0].source} seems to have a channel for each class, but {volumes[0].source} "
            "seems to be a volume. Name the axes of all with ",
            Option("axes"),
            ", such as CHW or HWC for channels, or DHW for volumes.",
        )


def _has_strays(summaries: Summaries, white: int | None) -> bool:
    cut = (each for each in summaries if each.is_grey and not (each.white or holds_ones(each)))
    return bool(white) and any(set(each.values) - {white} for each in cut)


def _has_class_zero(summaries: Summaries, background: int | None, white: int | None) -> bool:
    """Beside another background, black is the one label, or else a class like the others."""
    if not background:
        return background is None
    sizes = add_sizes(each for each in summaries if not each.is_map)
    others = _list_objects(sizes, white, background)
    return bool(others and (sizes[0] or background not in (WHITE, VIRIDIS_ZERO)))


def _confirm_named_zero(references: Summaries, options: ReadOptions) -> None:
    """No list holds every word for the background, in every language."""
    sizes = add_sizes(references)
    if options.background is None and not options.protocol and 2 * sizes[0] > sizes.total():
        raise AmbiguityError(
            f"The table of names calls 0 {options.label_table.names[0]!r}, but 0 covers most of "
            "the references. If it is the background, give ",
            Option("background", "0"),
            ". If it is a class that counts in the mean, give ",
            Option("background", "none"),
            ".",
        )


def holds_ones(summary: ValueSummary) -> bool:
    """Tell whether a mask is one of 0 and 1, but for a lone pixel."""
    ones = summary.sizes.get(1, 0)
    others = sum(count for value, count in summary.sizes.items() if value > 1)
    return ones > 1 and (not others or (others == 1 and ones >= _FAR_MORE))


def list_values(sizes: Counter[int]) -> frozenset[int]:
    """List the values but 0. In masks of any real size, a lone pixel decides nothing."""
    fewest = 2 if sizes.total() >= MANY_PIXELS else 1
    return frozenset(value for value, count in sizes.items() if value and count >= fewest)


def list_classes(sizes: Counter[int], white: int | None) -> frozenset[int]:
    return frozenset({white}) if white else list_values(sizes)


def _list_objects(sizes: Counter[int], white: int | None, background: int | None) -> frozenset[int]:
    """List the classes but the background. A blank page among colours stores its white as grey."""
    return list_classes(sizes, white) - {background, VOID if background == WHITE else 0}


def _drop_blank_pages(summaries: Summaries) -> tuple[Summaries, bool]:
    """An encoder that keeps only the colours in use stores a blank page as plain white."""
    if not any(each.has_white_paper for each in summaries):
        return summaries, False
    return [each for each in summaries if not each.is_all_white], True


def _choose_background(summaries: Summaries, role: Role, options: ReadOptions) -> int | None:
    """Apply the ``background`` option. One for both sides skips a side that lacks the value."""
    background, is_addressed = options.get_background(role)
    if not background or any(each.coding is Coding.PROBABILITY for each in summaries):
        return background
    sizes = add_sizes(summaries)
    if background == VOID and any(each.coding is Coding.COLOURS for each in summaries):
        return WHITE
    if background == VOID and sizes[65535] and not sizes[VOID]:
        return 65535
    return background if is_addressed or sizes[background] else 0


def _confirm_shared_background(
    predictions: Summaries, reference: LabelScheme, options: ReadOptions, *, is_on_black: bool
) -> None:
    """One ``background`` for both sides is often meant for the references alone."""
    is_grey = any(each.coding is Coding.PROBABILITY for each in predictions)
    if is_grey or is_on_black:
        value, _ = options.get_background("prediction")
        # References that lack the value keep 0.
        ours = reference.background and options.get_background("reference")[0]
        start = f"reference={'none' if ours is None else ours},prediction="
        raise AmbiguityError(
            f"The predictions are {'grey' if is_grey else 'mostly black'}, as "
            f"{predictions[0].source} is, so their background may differ from the references'. "
            "If their object is bright, give ",
            Option("background", f"{start}0"),
            ". If it is dark, give ",
            Option("background", f"{start}{value}"),
            ".",
        )


def _find_canvas(summaries: Summaries) -> int:
    """Find the colour on which masks were drawn."""
    sizes = add_sizes(summaries)
    if any(each.coding is Coding.COLOURS for each in summaries) and not sizes[0]:
        if sizes[VIRIDIS_ZERO]:
            return VIRIDIS_ZERO
        coloured = add_sizes(each for each in summaries if each.coding is Coding.COLOURS)
        colours = list_values(coloured) - {WHITE}
        if len(colours) == 1 and sizes[WHITE]:
            return WHITE
    return 0


def _confirm_white_object(references: Summaries, predictions: Summaries) -> None:
    if not _is_mostly_white(references):
        return
    sizes = add_sizes(references)
    as_void: Message = ()
    if sizes[VOID] and not sizes[WHITE]:
        as_void = ". If white marks what nobody labelled, give ", Option("ignore", "255")
    raise AmbiguityError(
        f"White covers most of {references[0].source} and nearly all of its edge, so white may "
        "be the background. If it is, give ",
        Option("background", "reference=255" if _is_mostly_black(predictions) else "255"),
        ". If white is an object, give ",
        Option("background", "0"),
        *as_void,
        ".",
    )


def _is_mostly_black(summaries: Summaries) -> bool:
    sizes = add_sizes(summaries)
    return 2 * sizes[0] > sizes.total()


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
        if any(set(each.values) - {VOID} for each in references):
            return True
        raise AmbiguityError(
            f"{holders[0].source} marks only the palette index 255. "
            "If 255 marks what nobody labelled, give ",
            Option("ignore", "255"),
            ". If it is the object, give ",
            Option("ignore", "none"),
            ".",
        )
    classes = sorted(list_values(add_sizes(x for x in references if not x.is_map)) - {VOID})
    if any(each.coding is not Coding.GREYS for each in holders) or not classes:
        return False
    smallest_gap = min(high - low for low, high in pairwise([0, *classes]))
    if classes[-1] >= VOID - 1 or not (classes[-1] < SMALL_NUMBER or smallest_gap < _SMALL_GAP):
        return False
    if classes[0] > _FIRST_NUMBERS and smallest_gap >= _SMALL_GAP:
        raise AmbiguityError(
            f"{holders[0].source} has 255 beside {classes[0]}, which may be a class number or a "
            "grey level. If 255 marks what nobody labelled, give ",
            Option("ignore", "255"),
            ". If it is a class, give ",
            Option("ignore", "none"),
            ".",
        )
    white = [each for each in holders if not set(each.values) & set(classes)]
    mixed = len(holders) - len(white)
    if 2 * len(white) < len(references) and (mixed or classes != [1]):
        return True
    other = next(x for x in references if set(x.values) - {VOID} and not x.is_map)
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


def number_colours(summaries: Summaries) -> dict[str, int]:
    """Give each colour of the palettes the first index that it has, unless another has that."""
    numbers: dict[str, int] = {}
    taken: set[int] = set()
    for summary in summaries:
        for index, colour in sorted(summary.colours.items()):
            if colour not in numbers:
                numbers[colour] = int(colour[1:], 16) if index in taken else index
                taken.add(index)
    return numbers
