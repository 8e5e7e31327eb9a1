"""One reading of the label values for all masks of a model and its references."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

from segviz.core.errors import InputError
from segviz.core.label_names import make_structure_key
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import Both
from segviz.core.segmentation import Coding, Segmentation
from segviz.io.decode.colours import CANVAS_COLOURS, SMALL_NUMBER, WHITE
from segviz.io.options import ROLES, ReadOptions, Role

VOID = 255
_SMALL_GAP = 10


@dataclass(frozen=True)
class ValueSummary:
    """The little that the encoding needs to know of one mask."""

    coding: Coding
    values: tuple[int, ...]
    names: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, str] = field(default_factory=dict)
    white: int | None = None
    is_full: bool = False
    form: str = ""

    @classmethod
    def of(cls, mask: Segmentation) -> "ValueSummary":
        white, coding = mask.storage.white, mask.storage.coding
        # Slicer's "Segment_1" only repeats the number, and a colour is its own number.
        names = {
            label: name
            for label, name in mask.names.items()
            if name and coding is not Coding.COLOURS and not re.fullmatch(r"Segment[_ ]\d+", name)
        }
        palette = dict(mask.colours) if coding is Coding.PALETTE else {}
        return cls(
            coding,
            (white,) if white else tuple(sorted(mask.regions)),
            names,
            palette,
            white,
            sum(region.size for region in mask.regions.values()) == mask.grid.size,
            mask.storage.form,
        )


@dataclass(frozen=True)
class Renumbering:
    """How to renumber one mask, which of its labels is void, and why."""

    labels: Mapping[int, int] = field(default_factory=dict)
    void: int | None = None
    note: Note | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Interpretation:
    """How the two masks of a case were read. A run keeps it, to read them the same way again.

    ``values`` overrules the option of that name, by role. The other fields have the reference's
    entry first, and are empty until the masks have been read.
    """

    values: Mapping[str, str] = field(default_factory=dict)
    summaries: tuple[ValueSummary, ...] = ()
    renumberings: tuple[Renumbering, ...] = ()


@dataclass(frozen=True)
class LabelEncoding:
    has_void: bool
    white_is_class: bool
    has_colours: bool
    lone_colour: int | None
    canvas: int
    palette: Mapping[int, int]
    numbers: Mapping[str, int]

    @classmethod
    def of(
        cls,
        references: Sequence[ValueSummary],
        predictions: Sequence[ValueSummary],
        options: ReadOptions,
    ) -> "LabelEncoding":
        everyone = [*references, *predictions]
        has_void = options.parse_ignore() != () and _is_void(references, predictions)
        coloured = [summary for summary in everyone if summary.coding is Coding.COLOURS]
        colours = _collect_values(coloured)
        has_black = not all(summary.is_full for summary in coloured)
        canvas = next(
            (colour for colour in CANVAS_COLOURS if colour in colours and not has_black), 0
        )
        colours -= {canvas}
        plain = [summary for summary in everyone if summary.coding is not Coding.COLOURS]
        palette = {
            int(colour[1:], 16): label
            for summary in plain
            for label, colour in summary.colours.items()
        }
        is_binary = len(colours) == 1 and plain and all(s.white or s.values <= (1,) for s in plain)
        named = all(any(summary.names for summary in side) for side in (references, predictions))
        # Equal tables say that the numbers agree, even where a name occurs twice.
        is_settled = all(
            s.names == everyone[0].names and s.coding is not Coding.STRUCTURES for s in everyone
        )
        return cls(
            has_void=has_void,
            white_is_class=not has_void and _is_white_a_class(plain),
            has_colours=bool(colours) and not is_binary and not palette,
            lone_colour=min(colours) if is_binary else None,
            canvas=canvas,
            palette=palette,
            numbers=_number_names(everyone) if named and not is_settled else {},
        )

    def interpret(self, read: Interpretation) -> Interpretation:
        return replace(read, renumberings=tuple(map(self._renumber, read.summaries, ROLES)))

    def _renumber(self, summary: ValueSummary, role: Role) -> Renumbering:
        renumbering = self._renumber_labels(summary)
        moves = {old: new for old, new in renumbering.labels.items() if old != new}
        is_void = self.has_void and VOID in summary.values
        if is_void and (role == "reference" or summary.coding is Coding.PALETTE):
            return Renumbering(moves, 1 if summary.white else VOID, renumbering.note)
        return replace(renumbering, labels=moves, note=renumbering.note if moves else None)

    def _renumber_labels(self, summary: ValueSummary) -> Renumbering:
        if summary.coding is Coding.COLOURS:
            moves = {colour: self.palette.get(colour, colour) for colour in summary.values}
            moves |= {self.lone_colour: 1} if self.lone_colour else {}
            note = (
                Note(NoteCode.CANVAS_COLOUR, {"colour": self.canvas})
                if self.canvas
                else Note(NoteCode.COLOURS_MATCHED)
            )
            return Renumbering(moves | {self.canvas: 0}, note=note)
        if self.has_colours and summary.coding is Coding.GREYS:
            if summary.white:
                return Renumbering({1: WHITE})
            return Renumbering(
                {grey: grey * 0x010101 for grey in summary.values if SMALL_NUMBER <= grey < 256}
            )
        if summary.white and self.white_is_class:
            return Renumbering({1: summary.white})
        if self.numbers and summary.names:
            numbers = {
                label: self.numbers[_make_name_key(summary, label)]
                for label in {*summary.names, *_list_labels(summary)}
            }
            is_ours = summary.coding is Coding.STRUCTURES
            return Renumbering(numbers, note=None if is_ours else Note(NoteCode.NAMES_MATCHED))
        return Renumbering()


def interpret_alone(
    masks: Both[Segmentation], settled: Interpretation, options: ReadOptions
) -> Interpretation:
    """Interpret two masks by themselves, unless ``settled`` was decided for these very values."""
    summaries = tuple(map(ValueSummary.of, masks))
    if summaries == settled.summaries:
        return settled
    encoding = LabelEncoding.of(summaries[:1], summaries[1:], options)
    unnamed = [mask for mask in masks if mask.storage.coding is not Coding.STRUCTURES]
    if len(unnamed) == 1 and not encoding.numbers:
        raise InputError(
            f"{unnamed[0].source} does not name its labels, so they cannot be matched with a "
            "folder of structures. Give the names with ",
            Option("names"),
            ".",
        )
    return encoding.interpret(Interpretation(settled.values, summaries))


def _collect_values(summaries: Iterable[ValueSummary]) -> set[int]:
    return {value for summary in summaries for value in summary.values}


def _is_void(references: Sequence[ValueSummary], predictions: Sequence[ValueSummary]) -> bool:
    holders = [summary for summary in references if VOID in summary.values]
    if any(s.coding is Coding.PALETTE and VOID in s.values for s in references):
        return True
    predicted = _collect_values(summary for summary in predictions if not summary.white)
    if VOID in predicted or any(s.coding is not Coding.GREYS for s in holders):
        return False
    classes = sorted(_collect_values(references) - {VOID})
    if all(summary.white for summary in holders) and len(holders) * 2 >= len(references):
        return False
    if not classes or classes[-1] >= VOID - 1:
        return False
    gaps = [high - low for low, high in pairwise([0, *classes])]
    return classes[-1] < SMALL_NUMBER or min(gaps) < _SMALL_GAP


def _is_white_a_class(summaries: Sequence[ValueSummary]) -> bool:
    """Whether some mask shows that white is one grey level among others."""
    whites = {summary.white for summary in summaries if summary.white}
    others = _collect_values(summary for summary in summaries if not summary.white)
    return bool(whites & others) or (bool(others) and min(others) >= SMALL_NUMBER)


def _list_labels(summary: ValueSummary) -> tuple[int, ...]:
    return (1,) if summary.white else summary.values


def _make_name_key(summary: ValueSummary, label: int) -> str:
    return make_structure_key(summary.names[label]) if label in summary.names else f"\0{label}"


def _number_names(summaries: Sequence[ValueSummary]) -> dict[str, int]:
    """A number per name: the first that a file gives it, unless another name has that."""
    numbers: dict[str, int] = {}
    taken: set[int] = set()
    waiting = set()
    for summary in summaries:
        for label in sorted({*summary.names, *_list_labels(summary)}):
            key = _make_name_key(summary, label)
            if summary.coding is Coding.STRUCTURES or label in taken:
                waiting.add(key)
            elif key not in numbers:
                numbers[key] = label
                taken.add(label)
    fresh = count(max(taken, default=0) + 1)
    return numbers | {key: next(fresh) for key in sorted(waiting - set(numbers))}


def vote_on_values(summaries: Sequence[ValueSummary], role: Role) -> list[str | None]:
    """For each mask that was read unlike most, give the ``values`` that it should have had."""
    kinds = list(map(_classify_values, summaries))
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


def _classify_values(summary: ValueSummary) -> str:
    if summary.form or summary.coding is Coding.PROBABILITY:
        return summary.form or "map"
    if summary.coding not in (Coding.GREYS, Coding.NUMBERS) or summary.white or not summary.values:
        return ""
    return "labels" if summary.values > (1,) else "ones"
