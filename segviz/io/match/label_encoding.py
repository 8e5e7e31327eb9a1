"""From the schemes of two sources to the numbers that each case's two masks share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from segviz.core.both import Both
from segviz.core.errors import AmbiguityError, InputError
from segviz.core.label_names import make_structure_key, strip_repeat
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.segmentation import BACKGROUND, Coding
from segviz.io.decode.colours import SMALL_NUMBER, VIRIDIS_ZERO, WHITE
from segviz.io.label_options import SHARED, list_chosen_names, quote_name
from segviz.io.match.annotation_classes import pair_classes
from segviz.io.match.label_scheme import VOID, LabelScheme, Summaries, holds_ones, number_colours
from segviz.io.match.name_pairing import NamedMask, Pairing, is_bare_mask, pair_names
from segviz.io.match.numbering import choose_numberings
from segviz.io.match.structure_choice import CaseLabels, find_shared
from segviz.io.match.value_summary import MISSING, ValueSummary
from segviz.io.options import ROLES, ReadOptions, Role

CLASS_ZERO, IGNORED = -1, -2
"""While masks are renumbered, 0 is the background. These stand for a class 0, and for void."""


@dataclass(frozen=True)
class Renumbering:
    """How to renumber one mask, and why. ``void`` has the labels that stand for no class.

    ``names`` has the stored labels that are scored under another name than the file gives them.
    """

    labels: Mapping[int, int] = field(default_factory=dict)
    note: Note | None = field(default=None, compare=False)
    void: tuple[int, ...] = field(default=(), compare=False)
    names: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Interpretation:
    """How the two masks of a case were read. A run keeps it, to read them the same way again.

    ``evidence`` is what the files held when read by themselves. ``values`` overrules the option
    of that name, by role, and ``summaries`` is what the files held then. All tuples have the
    reference's entry first. ``zero`` is ``class`` or ``unsure`` if 0 gets a row. ``options``
    would give the same reading for this case alone. ``names`` has the numbers of the labels that
    options name, since the reference of one case may lack them. ``voters`` says, by observer, how
    each mask of a consensus was read. ``shared`` has the labels that count under that word.
    """

    values: Mapping[str, str] = field(default_factory=dict)
    summaries: tuple[ValueSummary, ...] = ()
    renumberings: tuple[Renumbering, ...] = ()
    zero: str = ""
    evidence: tuple[ValueSummary, ...] = field(default=(), compare=False)
    options: tuple[Option, ...] = field(default=(), compare=False)
    names: tuple[tuple[int, str], ...] = ()
    voters: Mapping[str, "Interpretation"] = field(default_factory=dict)
    shared: tuple[int, ...] = ()

    def list_labels(self, options: ReadOptions) -> CaseLabels:
        moves = [each.labels for each in self.renumberings]
        return CaseLabels.of(pair_names(self.summaries, options), moves, options)


def has_choice(cases: Iterable[Interpretation], options: ReadOptions) -> bool:
    """Whether names decide what pairs in these cases, or what counts."""
    return options.get_scope() == SHARED or any(
        ours.names != theirs.names or Coding.STRUCTURES in (ours.coding, theirs.coding)
        for ours, theirs in (case.summaries for case in cases)
    )


def renumber_cases(
    cases: Sequence[Interpretation], options: ReadOptions, numbers: Mapping[str, int] | None = None
) -> list[Interpretation]:
    """Settle one model's cases. ``numbers`` are those of the names, if models share them."""
    references, predictions = ([case.summaries[side] for case in cases] for side in (0, 1))
    pairings = [pair_names(case.summaries, options) for case in cases]
    if numbers is None:
        numbers = number_names(pairings)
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
    names = _find_named_labels(pairings, numbers, options)
    shown = _list_options(cases, reference, prediction, options)
    settled = [
        replace(
            case,
            renumberings=encoding.renumber(pairing),
            zero=zero,
            options=shown,
            names=names,
        )
        for case, pairing in zip(cases, pairings, strict=True)
    ]
    return _choose_shared(settled, options) if options.get_scope() == SHARED else settled


def _choose_shared(cases: Sequence[Interpretation], options: ReadOptions) -> list[Interpretation]:
    """One case cannot show what its model draws elsewhere, so alone it needs the list."""
    labels = [case.list_labels(options) for case in cases]
    shared = find_shared(labels)
    names = (str(x) if name == str(x) else quote_name(name) for x, name in shared.items())
    listing = Option("labels", ",".join(names))
    return [
        replace(
            case,
            shared=tuple(x for x in shared if any(x in side for side in own.listed))
            or tuple(shared)[:1],
            options=(*case.options, listing),
        )
        for case, own in zip(cases, labels, strict=True)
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

    def renumber(self, pairing: Pairing) -> tuple[Renumbering, ...]:
        ours, theirs = (mask.summary for mask in pairing.masks)
        unnamed = [each for each in (ours, theirs) if each.coding is not Coding.STRUCTURES]
        is_binary = is_bare_mask(ours, theirs) or is_bare_mask(theirs, ours)
        if len(unnamed) == 1 and not (self.numbers or is_binary):
            raise InputError(
                f"{unnamed[0].source} does not name its labels, so they cannot be matched with "
                "named structures. Give the names with ",
                Option("names"),
                ".",
            )
        return tuple(map(self._renumber_mask, pairing.masks, ROLES))

    def _renumber_mask(self, mask: NamedMask, role: Role) -> Renumbering:
        scheme, summary = self.schemes[role], mask.summary
        if summary.form == MISSING:
            return Renumbering()
        if scheme.has_white_paper and summary.is_all_white:
            return Renumbering({1: BACKGROUND}, Note(NoteCode.CANVAS_COLOUR, {"colour": WHITE}))
        moves, note = self._match_values(mask, role)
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
        held |= {value: value for value in (0, *mask.names) if not (summary.white and value)}
        changes = {held[old]: moves[old] for old in held if moves.get(old, held[old]) != held[old]}
        numbering = self.numberings.get(role)
        void = [old for old in held if numbering.get(old) is None] if numbering else []
        if scheme.has_void and VOID in held:
            void.append(VOID)
        names = {x: name for x, name in mask.names.items() if name != summary.names.get(x)}
        if not (self.numbers or summary.names):
            names = {}  # no file has the structure that ``labels`` names
        if names and not summary.names:
            note = Note(NoteCode.BINARY_AS_STRUCTURE, {"name": names[1]})
        elif not changes:
            note = None
        return Renumbering(changes, note, tuple(held[old] for old in void), names)

    def _match_values(self, mask: NamedMask, role: Role) -> tuple[dict[int, int], Note | None]:
        """Give the shared number of each stored value that needs one."""
        reference, scheme, summary = self.schemes["reference"], self.schemes[role], mask.summary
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
        if self.numbers and mask.names:
            moves = {label: self.numbers[mask.get_key(label)] for label in mask.labels}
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
    pairings: Sequence[Pairing], numbers: Mapping[str, int], options: ReadOptions
) -> tuple[tuple[int, str], ...]:
    targets = [new for role in ROLES for new in options.get_map(role).values()]
    names = [x for x in targets if isinstance(x, str)] + list_chosen_names(options.parse_labels())
    wanted = set(map(make_structure_key, names))
    masks = [each.reference for each in pairings]
    masks += [each.prediction for each in pairings if numbers]
    found: dict[str, tuple[int, str]] = {}
    for mask in masks if wanted else ():
        for label, key in mask.keys.items():
            if key in wanted:
                found.setdefault(key, (numbers.get(key, label), strip_repeat(mask.names[label])))
    return tuple(sorted(found.values()))


def number_names(pairings: Sequence[Pairing]) -> dict[str, int]:
    """Give each name a number: the first that a file gives it, unless another name has that."""
    sides = [[each.masks[side] for each in pairings] for side in (0, 1)]
    everyone = [mask for side in sides for mask in side]
    is_named = all(any(mask.names for mask in side) for side in sides)
    # Equal tables say that the numbers agree, even where a name occurs twice.
    if not is_named or all(
        mask.names == everyone[0].names and mask.summary.coding is not Coding.STRUCTURES
        for mask in everyone
    ):
        return {}
    numbers: dict[str, int] = {}
    taken: set[int] = set()
    waiting = set()
    for mask in everyone:
        for label in mask.labels:
            key = mask.get_key(label)
            if mask.summary.coding is Coding.STRUCTURES or label in taken:
                waiting.add(key)
            elif key not in numbers:
                numbers[key] = label
                taken.add(label)
    fresh = count(max(taken, default=0) + 1)
    return numbers | {key: next(fresh) for key in sorted(waiting - set(numbers))}


def keep_numbers(
    numbers: Mapping[str, int], cases: Iterable[Interpretation], options: ReadOptions
) -> dict[str, int]:
    """Leave each name of these cases its number, and move the names that are in the way."""
    kept: dict[str, int] = {}
    for case in cases:
        masks = pair_names(case.summaries, options).masks if case.renumberings else ()
        for mask, renumbering in zip(masks, case.renumberings, strict=True):
            for label in mask.labels if mask.names else ():
                key, number = mask.get_key(label), renumbering.labels.get(label, label)
                if key in numbers and number > 0 and number not in kept.values():
                    kept.setdefault(key, number)
    taken = set(kept.values())
    kept |= {key: x for key, x in numbers.items() if key not in kept and x not in taken}
    fresh = count(max(kept.values(), default=0) + 1)
    return {key: kept[key] if key in kept else next(fresh) for key in numbers}
