"""Which labels a case has: their numbers, their names, and which are scored."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, make_structure_key
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import Both
from segviz.core.probability import ProbabilityMap
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND, Segmentation
from segviz.formatting.text import list_first
from segviz.io.match.label_encoding import VOID, Interpretation, Renumbering, ValueSummary
from segviz.io.options import ReadOptions, Role


def apply_names(mask: Segmentation, options: ReadOptions) -> Segmentation:
    """Apply the ``names`` option. A file's own names stand, since they decide what pairs."""
    table = options.label_table
    if not table.names or ValueSummary.of(mask).names:
        return mask
    # A binary mask's white was read as label 1.
    white = table.names.get(mask.storage.white or 0)
    names = {1: white} if white else {}
    return replace(
        mask,
        names={**mask.names, **names, **table.names},
        colours={**mask.colours, **table.colours},
    )


def renumber_labels(
    masks: Both[Segmentation], interpretation: Interpretation, options: ReadOptions
) -> Both[Segmentation]:
    """Give both masks the numbers that they share, and then apply the ``map`` option."""
    renumberings = Both(*interpretation.renumberings)
    reference = _apply_renumbering(masks.reference, "reference", renumberings.reference)
    prediction = _apply_renumbering(masks.prediction, "prediction", renumberings.prediction)
    moves = {}
    for old, new in options.parse_map().items():
        stored = find_label(old, masks.prediction)
        moves[renumberings.prediction.labels.get(stored, stored)] = find_label(new, reference)
    return Both(reference, prediction.relabel(moves) if moves else prediction)


def _apply_renumbering(mask: Segmentation, role: Role, renumbering: Renumbering) -> Segmentation:
    if renumbering.void is not None:
        void = mask.region(renumbering.void)
        mask = mask.relabel({renumbering.void: BACKGROUND}).ignore(void)
        if role == "reference":
            mask = mask.add_note(
                NoteCode.VOID,
                Option("ignore", "none"),
                count=void.size,
                element=mask.grid.element,
                value=VOID,
            )
    mask = mask.relabel(renumbering.labels) if renumbering.labels else mask
    return (
        mask.add_note(renumbering.note.code, None, **renumbering.note.facts)
        if renumbering.note
        else mask
    )


def find_label(key: LabelKey, *masks: Segmentation) -> int:
    """Find the number of a label that the user gave by number or by name."""
    if isinstance(key, int):
        is_white = any(key == mask.storage.white for mask in masks)
        return 1 if is_white and not any(key in mask.regions for mask in masks) else key
    names = {label: name for mask in reversed(masks) for label, name in mask.names.items()}
    for label, name in (names | {BACKGROUND: "background"}).items():
        if make_structure_key(name) == make_structure_key(key):
            return label
    problem = f"No label is called {key!r}."
    if not names:
        raise InputError(
            f"{problem} The labels have no names; give them with ", Option("names"), "."
        )
    raise InputError(f"{problem} The names are: {list_first(list(names.values()), 12)}.")


def select_labels(reference: Segmentation, prediction: Segmentation, options: ReadOptions) -> Case:
    """Apply the ``labels`` option."""
    selection = options.parse_labels()
    if selection is None:
        labels = sorted({*reference.regions, *prediction.regions})
        return Case(reference, prediction, tuple(labels) or (1,), reference.grid)
    entries = [
        (name, [find_label(key, reference, prediction) for key in keys]) for name, keys in selection
    ]
    # Unions are numbered from the option alone, so that each has one number in every case.
    highest = max(label for _, members in entries for label in members)
    fresh = count(10 ** max(3, len(str(highest))) + 1)
    chosen: dict[int, tuple[str, list[int]]] = {}
    for name, members in entries:
        if (name, members) not in chosen.values():
            is_plain = len(members) == 1 and members[0] not in chosen
            chosen[members[0] if is_plain else next(fresh)] = (name, members)

    def add_unions(mask: Segmentation) -> Segmentation:
        regions, names, maps = dict(mask.regions), dict(mask.names), dict(mask.maps)
        for label, (name, members) in chosen.items():
            if members != [label]:
                if label in regions:  # a stored label with this number still is no background
                    regions[-label] = regions[label]
                regions[label] = Region.union([mask.region(member) for member in members])
                if parts := [mask.maps[member] for member in members if member in mask.maps]:
                    maps[label] = ProbabilityMap.union(parts)
            if name or len(members) > 1:
                names[label] = name or "+".join(map(str, members))
        unions = frozenset(label for label, (_, members) in chosen.items() if members != [label])
        mask = replace(mask, regions=regions, names=names, unions=unions)
        return mask.with_maps(maps) if unions else mask

    return Case(add_unions(reference), add_unions(prediction), tuple(chosen), reference.grid)


def note_mix_ups(case: Case) -> Iterator[Note]:
    """Note the labels that seem to be one class under two codes, or swapped."""
    for label, other in case.stand_ins.items():
        if case.stand_ins.get(other) != label:
            code, moves = NoteCode.LABEL_IN_OTHERS_PLACE, f"{other}={label}"
        elif label < other:
            code, moves = NoteCode.LABELS_SWAPPED, f"{label}={other},{other}={label}"
        else:
            continue
        yield Note(code, {"label": label, "other": other}, Option("map", moves), (label, other))
