"""From the schemes of two sources to the numbers that each case's two masks share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from segviz.core.both import Both
from segviz.core.errors import AmbiguityError, InputError
from segviz.core.label_names import make_structure_key
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.segmentation import BACKGROUND, Coding
from segviz.io.decode.colours import SMALL_NUMBER, VIRIDIS_ZERO, WHITE
from segviz.io.match.annotation_classes import pair_classes
from segviz.io.match.label_scheme import VOID, LabelScheme, Summaries, holds_ones, number_colours
from segviz.io.match.numbering import choose_numberings
from segviz.io.match.value_summary import MISSING, ValueSummary
from segviz.io.options import ROLES, ReadOptions, Role

CLASS_ZERO, IGNORED = -1, -2
"""While masks are renumbered, 0 is the background. These stand for a class 0, and for void."""


@dataclass(frozen=True)
class Renumbering:
    """How to renumber one mask, and why. ``void`` has the labels that stand for no class."""

    labels: Mapping[int, int] = field(default_factory=dict)
    note: Note | None = field(default=None, compare=False)
    void: tuple[int, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Interpretation:
    """How the two masks of a case were read. A run keeps it, to read them the same way again.

    ``evidence`` is what the files held when read by themselves. ``values`` overrules the option
    of that name, by role, and ``summaries`` is what the files held then. All tuples have the
    reference's entry first. ``zero`` is ``class`` or ``unsure`` if 0 gets a row. ``options``
    would give the same reading for this case alone. ``names`` has the numbers of the labels that
    options name, since the reference of one case may lack them. ``voters`` says, by observer, how
    each mask of a consensus was read.
    """

    values: Mapping[str, str] = field(default_factory=dict)
    summaries: tuple[ValueSummary, ...] = ()
    renumberings: tuple[Renumbering, ...] = ()
    zero: str = ""
    evidence: tuple[ValueSummary, ...] = field(default=(), compare=False)
    options: tuple[Option, ...] = field(default=(), compare=False)
    names: tuple[tuple[int, str], ...] = ()
    voters: Mapping[str, "Interpretation"] = field(default_factory=dict)


def renumber_cases(
    cases: Sequence[Interpretation], options: ReadOptions, numbers: Mapping[str, int] | None = None
) -> list[Interpretation]:
    """Settle one model's cases. ``numbers`` are those of the names, if models share them."""
    references, predictions = ([case.summaries[side] for case in cases] for side in (0, 1))
    if numbers is None:
        numbers = number_names(references, predictions)
    present = [each for each in predictions if each.form != MISSING]
    reference = LabelScheme.of_references(references, options, present)
    prediction = LabelScheme.of_predictions(present, reference, options)
    if options.get_background("reference")[0] and not (
        reference.background or prediction.background
    ):
        raise AmbiguityError(
            f"{references[0].source} and the other masks do not have the value that ",
            Option("background"),
            " names. Give the value that their background has.",
        )
    palette = number_colours(references) or number_colours(present)
    encoding = _Encoding(
        {"reference": reference, "prediction": prediction},
        choose_numberings(references, predictions, options),
        numbers,
        palette,
        _colours_decide(references, predictions, options),
        *_find_lone_colour(references + present, reference, prediction),
        pair_classes(Both(references, present), Both(reference, prediction), options),
    )
    zero = "unsure" if reference.may_hide_class else ""
    if reference.has_class_zero:
        zero = "class"
    names = _find_named_labels(references, numbers, options)
    shown = _list_options(cases, reference, prediction, options)
    return [
        replace(
            case,
            renumberings=encoding.renumber(case.summaries),
            zero=zero,
            options=shown,
            names=names,
        )
        for case in cases
    ]


@dataclass(frozen=True)
class _Encoding:
    schemes: Mapping[Role, LabelScheme]
    numberings: Mapping[Role, Mapping[int, int | None]]
    numbers: Mapping[str, int]
    palette: Mapping[str, int]
    colours_decide: bool
    has_colours: bool
    lone_colour: int | None
    lone_class: int | None  # the reference's label, where annotations have one class on each side

    def renumber(self, summaries: Summaries) -> tuple[Renumbering, ...]:
        unnamed = [each for each in summaries if each.coding is not Coding.STRUCTURES]
        if len(unnamed) == 1 and not self.numbers:
            raise InputError(
                f"{unnamed[0].source} does not name its labels, so they cannot be matched with a "
                "folder of structures. Give the names with ",
                Option("names"),
                ".",
            )
        return tuple(map(self._renumber_mask, summaries, ROLES))

    def _renumber_mask(self, summary: ValueSummary, role: Role) -> Renumbering:
        scheme = self.schemes[role]
        if summary.form == MISSING:
            return Renumbering()
        if scheme.has_white_paper and summary.is_all_white:
            return Renumbering({1: BACKGROUND}, Note(NoteCode.CANVAS_COLOUR, {"colour": WHITE}))
        moves, note = self._match_values(summary, role)
        is_on_canvas = scheme.background in (VOID, WHITE) and summary.has_white_paper
        if scheme.background != 0 and not (self.numberings or is_on_canvas):
            is_class = scheme.has_class_zero or self.schemes["reference"].has_class_zero
            stored = {0: 0} | moves if summary.sizes.get(0) or summary.is_map else moves
            zeros = [old for old, new in stored.items() if new == 0]
            if scheme.white and scheme.white == scheme.background:
                moves |= dict.fromkeys(summary.values, BACKGROUND)  # as are strays near white
            moves |= dict.fromkeys(zeros, CLASS_ZERO if is_class else 1)
        if scheme.has_void:
            # Only the reference can leave voxels out. In a prediction, void is no class at all.
            moves[VOID] = IGNORED if role == "reference" else BACKGROUND
        if scheme.background:
            canvas = 1 if summary.coding is Coding.PROBABILITY else scheme.background
            moves[VOID if canvas == WHITE and summary.is_grey else canvas] = BACKGROUND
            if canvas in (WHITE, VIRIDIS_ZERO):
                note = Note(NoteCode.CANVAS_COLOUR, {"colour": canvas})
        if self.lone_class and role == "prediction":
            objects = [value for value in (0, *summary.values) if moves.get(value, value) > 0]
            moves |= dict.fromkeys(objects, 1 if self.lone_colour else self.lone_class)
        # The mask has its lone white as label 1 already.
        held = {value: 1 if summary.white else value for value in summary.values}
        held |= {value: value for value in (0, *summary.names) if not (summary.white and value)}
        changes = {held[old]: moves[old] for old in held if moves.get(old, held[old]) != held[old]}
        numbering = self.numberings.get(role)
        void = [old for old in held if numbering.get(old) is None] if numbering else []
        if scheme.has_void and VOID in held:
            void.append(VOID)
        return Renumbering(changes, note if changes else None, tuple(held[old] for old in void))

    def _match_values(
        self, summary: ValueSummary, role: Role
    ) -> tuple[dict[int, int], Note | None]:
        """Give the shared number of each stored value that needs one."""
        reference, scheme = self.schemes["reference"], self.schemes[role]
        if numbering := self.numberings.get(role):
            void = IGNORED if role == "reference" else BACKGROUND
            ids = {value: numbering.get(value) for value in (0, *summary.values)}
            classes = {value: each or CLASS_ZERO for value, each in ids.items() if each is not None}
            return dict.fromkeys(ids, void) | classes, None
        if summary.coding is Coding.COLOURS:
            moves = {each: self.palette.get(f"#{each:06x}", each) for each in summary.values}
            if self.lone_colour:
                moves[self.lone_colour] = 1
            return moves, Note(NoteCode.COLOURS_MATCHED)
        if summary.coding is Coding.PALETTE and self.colours_decide:
            return {
                index: self.palette.get(colour, int(colour[1:], 16))
                for index, colour in summary.colours.items()
            }, Note(NoteCode.COLOURS_MATCHED)
        if self.has_colours and summary.coding is Coding.GREYS:
            greys = (grey for grey in summary.values if SMALL_NUMBER <= grey < 256)
            return {grey: grey * 0x010101 for grey in greys}, None
        if scheme.white and summary.is_grey and not (summary.white or holds_ones(summary)):
            moves = {value: int(2 * value > scheme.white) for value in summary.values}
            return moves, Note(NoteCode.STRAYS) if set(moves) - {scheme.white} else None
        if self.numbers and summary.names:
            labels = {*summary.names, *((1,) if summary.white else summary.values)}
            moves = {label: self.numbers[_make_name_key(summary, label)] for label in labels}
            if summary.white:
                moves[summary.white] = moves[1]
            is_ours = summary.coding is Coding.STRUCTURES
            return moves, None if is_ours else Note(NoteCode.NAMES_MATCHED)
        if role == "prediction" and reference.white in summary.values:
            return {reference.white: 1} if reference.white else {}, None
        if summary.white and not scheme.white:
            return {summary.white: summary.white}, None  # one value among others
        return {}, None


def _find_lone_colour(everyone: Summaries, *schemes: LabelScheme) -> tuple[bool, int | None]:
    """Say whether colours are the labels, or else find the one colour that meets a binary mask."""
    coloured = [each for each in everyone if each.coding is Coding.COLOURS]
    plain = [each for each in everyone if each.coding is not Coding.COLOURS]
    colours = {value for each in coloured for value in each.values}
    colours -= {scheme.background for scheme in schemes}
    is_binary = all((each.white or each.values <= (1,)) and not each.colours for each in plain)
    if len(colours) == 1 and plain and is_binary:
        return False, min(colours)
    return bool(colours) and not any(each.colours for each in plain), None


def _colours_decide(references: Summaries, predictions: Summaries, options: ReadOptions) -> bool:
    """Indices are the labels, unless the same colours come in another order."""
    palettes = [each for each in (*references, *predictions) if each.colours]
    if options.get_values("prediction") == "colours":
        return True
    has_twins = any(len(set(each.colours.values())) < len(each.colours) for each in palettes)
    if options.get_values("prediction") == "labels" or options.protocol or has_twins:
        return False
    places = {place for each in palettes for place in each.colours.items()}
    _require_no_stored_greys(palettes, [*references, *predictions])
    if not any(each.colours for each in references):
        # The predictions' palettes may still differ among themselves.
        return any(each.coding is Coding.COLOURS for each in references)
    is_reordered = len({colour for _, colour in places}) < len(places)
    if len({index for index, _ in places}) == len(places) and not is_reordered:
        return False
    ours, theirs = _list_colours(*references), _list_colours(*predictions)
    if is_reordered and (theirs <= ours or ours <= theirs):
        return True
    lone = [
        (first, second)
        for first, second in zip(references, predictions, strict=True)
        if len(_list_colours(first)) == len(_list_colours(second)) == 1
        and first.values == second.values
        and _list_colours(first) != _list_colours(second)
    ]
    if is_reordered or lone:
        first, second = lone[0] if lone else (palettes[0], palettes[-1])
        raise AmbiguityError(
            f"{first.source} and {second.source} have different palettes. "
            "If equal indices are the same class, give ",
            Option("values", "labels"),
            ". If equal colours are, give ",
            Option("values", "colours"),
            ".",
        )
    return False


def _require_no_stored_greys(palettes: Summaries, everyone: Summaries) -> None:
    """Programs that shrink pictures store a few grey levels as a palette."""
    shown = {(index, int(x[1:], 16)) for each in palettes for index, x in each.colours.items()}
    levels = {colour / 0x010101 for _, colour in shown}
    moved = {colour / 0x010101 for index, colour in shown if colour != index * 0x010101}
    is_grey = all(level.is_integer() for level in levels) and bool(levels - {0, VOID})
    for each in everyone:
        # White may be a class's colour in one file, and void or the only object in the other.
        is_alike = is_grey and levels >= set(each.values)
        if each.is_grey and (moved & set(each.values)) - (set() if is_alike else {VOID}):
            raise AmbiguityError(
                f"{palettes[0].source} has a palette with the grey levels that {each.source} "
                "stores as numbers. If equal greys are the same class, give ",
                Option("values", "colours"),
                ". If the palette's indices are the labels, give ",
                Option("values", "labels"),
                ".",
            )


def _list_colours(*summaries: ValueSummary) -> set[str]:
    return {colour for each in summaries for colour in each.colours.values()} - {"#000000"}


def _list_options(
    cases: Sequence[Interpretation],
    reference: LabelScheme,
    prediction: LabelScheme,
    given: ReadOptions,
) -> tuple[Option, ...]:
    """List what one case may need to be read as its source was."""
    values = {role: meaning for case in cases for role, meaning in case.values.items()}
    for role, scheme in zip(ROLES, (reference, prediction), strict=True):
        if scheme.has_strays:
            values[role] = "probability"
    if any(case.values.get("prediction") == "grey" for case in cases):
        values["prediction"] = "grey"
    options = [Option("ignore", str(VOID))] if reference.has_void else []
    # Alone, a blank page would be taken for an object that fills it.
    backgrounds = [
        f"{role}={VOID if scheme.background == WHITE else scheme.background}"
        for role, scheme in zip(ROLES, (reference, prediction), strict=True)
        if not given.states_background(role) and scheme.background is not None
    ]
    if backgrounds and {reference.background, prediction.background} & {VOID, WHITE}:
        options.append(Option("background", ",".join(backgrounds)))
    # Alone, a mask that holds only 255 would be taken for a binary one.
    if not reference.white and VOID in reference.classes:
        options += [Option("ignore", "none"), Option("map_reference", "255=255")]
    if prediction.has_void and VOID in prediction.classes:
        options.append(Option("map", "255=0"))
    elif not prediction.white and VOID in prediction.classes:
        options.append(Option("map", "255=1" if reference.white == VOID else "255=255"))
        values.setdefault("prediction", "labels")
    if values:
        options.append(Option("values", ",".join(map("=".join, sorted(values.items())))))
    return tuple(options)


def _find_named_labels(
    references: Summaries, numbers: Mapping[str, int], options: ReadOptions
) -> tuple[tuple[int, str], ...]:
    keys = [new for role in ROLES for new in options.get_map(role).values()]
    keys += [key for _, members in options.parse_labels() or () for key in members]
    wanted = {make_structure_key(key) for key in keys if isinstance(key, str)}
    found: dict[str, tuple[int, str]] = {}
    for summary in references if wanted else ():
        for label, name in summary.names.items():
            if (key := make_structure_key(name)) in wanted:
                found.setdefault(key, (numbers.get(key, label), name))
    return tuple(sorted(found.values()))


def number_names(references: Summaries, predictions: Summaries) -> dict[str, int]:
    """Give each name a number: the first that a file gives it, unless another name has that."""
    everyone = [*references, *predictions]
    is_named = all(any(each.names for each in side) for side in (references, predictions))
    # Equal tables say that the numbers agree, even where a name occurs twice.
    if not is_named or all(
        each.names == everyone[0].names and each.coding is not Coding.STRUCTURES
        for each in everyone
    ):
        return {}
    numbers: dict[str, int] = {}
    taken: set[int] = set()
    waiting = set()
    for summary in everyone:
        for label in sorted({*summary.names, *((1,) if summary.white else summary.values)}):
            key = _make_name_key(summary, label)
            if summary.coding is Coding.STRUCTURES or label in taken:
                waiting.add(key)
            elif key not in numbers:
                numbers[key] = label
                taken.add(label)
    fresh = count(max(taken, default=0) + 1)
    return numbers | {key: next(fresh) for key in sorted(waiting - set(numbers))}


def keep_numbers(numbers: Mapping[str, int], cases: Iterable[Interpretation]) -> dict[str, int]:
    """Leave each name of these cases its number, and move the names that are in the way."""
    kept: dict[str, int] = {}
    for case in cases:
        for summary, renumbering in zip(case.summaries, case.renumberings, strict=False):
            values = (1,) if summary.white else summary.values
            for label in sorted({*summary.names, *values}) if summary.names else ():
                key, number = _make_name_key(summary, label), renumbering.labels.get(label, label)
                if key in numbers and number > 0 and number not in kept.values():
                    kept.setdefault(key, number)
    taken = set(kept.values())
    kept |= {key: x for key, x in numbers.items() if key not in kept and x not in taken}
    fresh = count(max(kept.values(), default=0) + 1)
    return {key: kept[key] if key in kept else next(fresh) for key in numbers}


def _make_name_key(summary: ValueSummary, label: int) -> str:
    return make_structure_key(summary.names[label]) if label in summary.names else f"\0{label}"
