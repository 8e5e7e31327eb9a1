"""Which labels a case has: their numbers, their names, and which are scored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

from segviz.core.both import Both
from segviz.core.case import Case
from segviz.core.errors import AmbiguityError, InputError, UnknownNameError
from segviz.core.label_names import LabelKey, find_names, make_structure_key
from segviz.core.messages import Option
from segviz.core.notes import Fact, Note, NoteCode
from segviz.core.probability import ProbabilityMap
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND, SURE_BACKGROUND, Segmentation
from segviz.formatting.text import join_with_and, list_first
from segviz.io.label_options import Selection, join_members, list_chosen_names
from segviz.io.match.label_encoding import CLASS_ZERO, IGNORED, Interpretation
from segviz.io.match.label_scheme import VOID
from segviz.io.match.nnunet import pick_regions
from segviz.io.match.value_summary import MISSING, list_own_names
from segviz.io.options import ROLES, ReadOptions, Role

T = TypeVar("T")


def apply_names(mask: Segmentation, options: ReadOptions) -> Segmentation:
    """Apply the ``names`` option. A file's own names stand, since they decide what pairs."""
    table = options.label_table
    if not table.names or list_own_names(mask):
        return mask
    # A binary mask's white was read as label 1.
    white = table.names.get(mask.storage.white or 0)
    names = {1: white} if white else {}
    return replace(
        mask,
        names={**mask.names, **names, **table.names},
        colours={**mask.colours, **table.colours},
    )


def rename_labels(masks: Both[Segmentation], interpretation: Interpretation) -> Both[Segmentation]:
    """Give the structures the names that they are scored under, while they keep their numbers."""
    reference, prediction = (
        replace(mask, names={**mask.names, **each.names}) if each.names else mask
        for mask, each in zip(masks, interpretation.renumberings, strict=True)
    )
    if prediction.storage.form == MISSING:
        moves = interpretation.renumberings[0].labels
        prediction = replace(
            prediction, names={moves.get(x, x): y for x, y in reference.names.items()}
        )
    return Both(reference, prediction)


def renumber_labels(
    masks: Both[Segmentation], interpretation: Interpretation, options: ReadOptions
) -> Both[Segmentation]:
    """Give both masks the numbers that they share. ``map`` and ``map_reference`` overrule those."""
    has_zero = interpretation.zero == "class"
    known = _list_known_names(masks.prediction, interpretation, options)
    renumbered: dict[Role, Segmentation] = {}
    for role, mask, renumbering in zip(ROLES, masks, interpretation.renumberings, strict=True):
        moves = dict(renumbering.labels)
        given = options.get_map(role) if mask.storage.form != MISSING else {}
        named = _add_names(renumbered.get("reference", mask), given.values(), known)
        if role == "reference":
            mask = named
        else:
            renumbered["reference"] = named
        for old, new in given.items():
            if classes := _list_protocol_classes(options):
                new = _find_class(new, classes) if isinstance(new, str) else new
                if isinstance(old, str):
                    own = _find_class(old, classes)
                    sent = [x for x in (0, *mask.regions) if renumbering.labels.get(x, x) == own]
                    moves |= dict.fromkeys(sent, new or CLASS_ZERO)
                    continue
            label = find_label(new, named) if role == "prediction" or isinstance(new, str) else new
            if (
                isinstance(old, str)
                and (mask.names or not mask.labels)
                and not _has_name(mask, old)
            ):
                continue  # as one case of a cohort may well not
            # A number is one of the file's, or else the one that a label has in the table.
            stored = find_label(old, mask)
            listed = [each for each, new in renumbering.labels.items() if new == stored]
            target = _resolve_target(label, role, options, has_zero=has_zero)
            is_stored = stored == BACKGROUND or stored in mask.regions
            moves |= dict.fromkeys([stored] if is_stored else listed, target)
        mask = _apply_moves(mask, moves, role, options) if moves else mask
        if renumbering.note:
            mask = mask.add_note(renumbering.note.code, None, **renumbering.note.facts)
        renumbered[role] = _name_by_protocol(mask, options)
    reference, prediction = renumbered.values()
    lacking = [x for x in list_chosen_names(options.parse_labels()) if not _has_name(prediction, x)]
    return Both(_add_names(reference, lacking, known, prediction), prediction)


def _list_known_names(
    prediction: Segmentation, interpretation: Interpretation, options: ReadOptions
) -> list[tuple[int, str]]:
    """List the numbers that names have outside this case's reference, the surest first."""
    moves = interpretation.renumberings[1].labels
    predicted = [(moves.get(label, label), name) for label, name in prediction.names.items()]
    return [*interpretation.names, *predicted, *options.label_table.names.items()]


def _add_names(
    reference: Segmentation,
    wanted: Iterable[LabelKey],
    known: Sequence[tuple[int, str]],
    *others: Segmentation,
) -> Segmentation:
    """Name the ``wanted`` labels that a reference lacks, as one case of a cohort may well do."""
    keys = {make_structure_key(key) for key in wanted if isinstance(key, str)}
    for label, name in known if keys else ():
        if label > 0 and make_structure_key(name) in keys and not _has_name(reference, name):
            taken = {x for mask in (reference, *others) for x in mask.names}
            taken.update(reference.regions if reference.names else ())
            # This file may use the number for another structure.
            free = max(*taken, *(x for x, _ in known)) + 1 if label in taken else label
            reference = replace(reference, names={**reference.names, free: name})
    return reference


def _list_protocol_classes(options: ReadOptions) -> dict[int, str]:
    protocol = options.get_protocol()
    names = dict(enumerate(protocol.names)) if protocol else {}
    named = names | dict(options.label_table.names) if names else {}
    return {label or CLASS_ZERO: name for label, name in named.items()}


def _find_class(name: str, classes: Mapping[int, str]) -> int:
    if labels := find_names(name, classes):
        return labels[0]
    names = list_first(list(classes.values()), 40)
    raise UnknownNameError(f"No label is called {name!r}. The names are: {names}.")


def _has_name(mask: Segmentation, name: str) -> bool:
    names = (SURE_BACKGROUND, *mask.names.values())
    return make_structure_key(name) in map(make_structure_key, names)


def _resolve_target(label: int, role: Role, options: ReadOptions, *, has_zero: bool) -> int:
    ignored = options.parse_ignore()
    if label in (ignored or ()) or (label == VOID and ignored is None and role == "reference"):
        return IGNORED if role == "reference" else BACKGROUND
    return CLASS_ZERO if has_zero and label == BACKGROUND else label


def _apply_moves(
    mask: Segmentation, moves: Mapping[int, int], role: Role, options: ReadOptions
) -> Segmentation:
    if moves.get(BACKGROUND) and mask.storage.cropped:
        raise InputError(
            f"{mask.source} leaves out empty space, so its background cannot become a label."
        )
    white, mask = mask.storage.white, mask.relabel(moves)
    if IGNORED not in mask.regions:
        return mask
    void = mask.region(IGNORED)
    mask = mask.relabel({IGNORED: BACKGROUND}).ignore(void)
    if options.protocol or options.get_map(role) or not void.size:
        return mask
    facts: dict[str, Fact] = {
        "count": void.size,
        "element": mask.grid.element,
        "value": white or VOID,
    }
    return mask.add_note(NoteCode.VOID, Option("ignore", "none"), **facts)


def _name_by_protocol(mask: Segmentation, options: ReadOptions) -> Segmentation:
    protocol, names = options.get_protocol(), _list_protocol_classes(options)
    if not (protocol and names):
        return mask
    colours = {x or CLASS_ZERO: f"#{colour:06x}" for x, colour in enumerate(protocol.colours)}
    return replace(mask, names=names, colours=colours)


def place_class_zero(mask: Segmentation) -> Segmentation:
    """Give class 0 its own number, once nothing more is renumbered."""

    def move(by_label: Mapping[int, T]) -> dict[int, T]:
        return {max(label, 0): each for label, each in by_label.items()}

    regions = {BACKGROUND: Region.empty(mask.grid.ndim)} | move(mask.regions)
    return replace(
        mask,
        regions=regions,
        names=move(mask.names),
        colours=move(mask.colours),
        maps=move(mask.maps),
    )


def find_label(key: LabelKey, *masks: Segmentation) -> int:
    """Find the number of a label that the user gave by number or by name."""
    if isinstance(key, int):
        is_white = any(key == mask.storage.white for mask in masks)
        return 1 if is_white and not any(key in mask.regions for mask in masks) else key
    names = {label: name for mask in reversed(masks) for label, name in mask.names.items()}
    if not names and make_structure_key(key) != SURE_BACKGROUND:
        raise UnknownNameError(
            f"No label is called {key!r}. The labels have no names; give them with ",
            Option("names"),
            ".",
        )
    for mask in masks:
        found = find_names(key, mask.names)
        # Of twins, the one that has a partner is meant.
        found = [x for x in found if all(x in each.names for each in masks)] or found
        if len(twins := list(dict.fromkeys(mask.names[x] for x in found))) > 1:
            raise AmbiguityError(
                f"{key!r} may mean {join_with_and(twins)} in {mask.source}. Write one of those."
            )
        if found:
            return found[0]
    return _find_class(key, names | {BACKGROUND: names.get(BACKGROUND, SURE_BACKGROUND)})


def select_labels(
    reference: Segmentation, prediction: Segmentation, shared: Sequence[int], options: ReadOptions
) -> Case:
    """Apply the ``labels`` option. ``shared`` has the labels that count under that word."""
    listed = sorted({*reference.regions, *prediction.regions})
    if selection := options.parse_labels():
        chosen = _find_members(selection, reference, prediction)
        case = _add_unions(reference, prediction, chosen)
        members = {label: own for label, (_, own) in chosen.items()}
    else:
        labels = [x for x in listed if x in shared or x == BACKGROUND] if shared else listed
        case = Case(reference, prediction, tuple(labels or shared[:1]) or (1,), reference.grid)
        members = {label: [label] for label in case.labels}
    if reference.storage.is_structure_set and (selection or shared):
        undrawn = [x for x, own in members.items() if reference.regions.keys().isdisjoint(own)]
        case = _leave_out(case, undrawn)
    if reference.storage.is_structure_set:
        case = _note_empty_structures(case)
    scored = {member for label in case.labels for member in members[label]}
    left_out = {x: case.name(x) or str(x) for x in listed if x not in scored}
    is_set = reference.storage.is_structure_set or prediction.storage.is_structure_set
    is_counted = is_set or shared or (case.has_own_numbers and left_out)
    return replace(case, left_out=left_out) if is_counted else case


def _leave_out(case: Case, labels: Sequence[int]) -> Case:
    """A clinic draws the organs that a patient's plan needs, so one that it lacks is no error.

    The reference alone decides this, so no model gains by it.
    """
    kept = tuple(label for label in case.labels if label not in labels)
    prediction, notes = case.prediction, case.notes
    if names := [case.name(x) or str(x) for x in labels if prediction.region(x).size]:
        facts = {"names": join_with_and(names)}
        notes += (Note(NoteCode.NOT_IN_REFERENCE, facts, role="reference"),)
    if not kept:  # a case needs a row, which is then absent
        kept = case.labels[:1]
        regions = {x: region for x, region in prediction.regions.items() if x not in kept}
        prediction = replace(prediction, regions=regions, maps={})
    return replace(case, prediction=prediction, labels=kept, notes=notes)


def _note_empty_structures(case: Case) -> Case:
    """The organ may have been removed, or a template's entry may never have been filled."""
    empty = [x for x, own in case.reference.regions.items() if x in case.labels and not own.size]
    if names := [case.name(x) for x in empty if case.prediction.region(x).size]:
        note = Note(NoteCode.EMPTY_IN_REFERENCE, {"names": join_with_and(names)}, role="reference")
        return replace(case, notes=(*case.notes, note))
    return case


def _find_members(selection: Selection, *masks: Segmentation) -> dict[int, tuple[str, list[int]]]:
    """Give each chosen label its number, with the name that it was given and its members."""
    entries = []
    for name, keys in selection:
        whole = join_members(keys)
        is_one = isinstance(keys[0], str) and any(_has_name(mask, whole) for mask in masks)
        entries.append((name, [find_label(key, *masks) for key in ([whole] if is_one else keys)]))
    # Unions are numbered from the option alone, so that each has one number in every case.
    highest = max(label for _, members in entries for label in members)
    fresh = count(10 ** max(3, len(str(highest))) + 1)
    chosen: dict[int, tuple[str, list[int]]] = {}
    for name, members in entries:
        if (name, members) not in chosen.values():
            is_plain = len(members) == 1 and members[0] not in chosen
            chosen[members[0] if is_plain else next(fresh)] = (name, members)
    return chosen


def _add_unions(
    reference: Segmentation, prediction: Segmentation, chosen: Mapping[int, tuple[str, list[int]]]
) -> Case:
    own_names = (
        {**prediction.names, **reference.names} if reference.storage.is_structure_set else {}
    )

    def add_unions(mask: Segmentation) -> Segmentation:
        if mask.storage.regions:
            return pick_regions(mask, chosen)
        regions, names, maps = dict(mask.regions), dict(mask.names), dict(mask.maps)
        instances, outlines = dict(mask.instances), dict(mask.outlines)
        for label, (name, members) in chosen.items():
            if members != [label]:
                if label in regions:  # a stored label with this number still is no background
                    regions[-label] = regions[label]
                regions[label] = Region.union([mask.region(member) for member in members])
                if mask.instances:
                    instances[label] = mask.unite_instances(members)
                if mask.outlines:
                    outlines[label] = mask.unite_outlines(members)
                if parts := [mask.maps[member] for member in members if member in mask.maps]:
                    maps[label] = ProbabilityMap.union(parts)
            if name or len(members) > 1:
                names[label] = name or join_members(own_names.get(x, x) for x in members)
        unions = frozenset(label for label, (_, members) in chosen.items() if members != [label])
        mask = replace(mask, regions=regions, names=names, unions=unions, instances=instances)
        return replace(mask, outlines=outlines).with_maps(maps) if unions else mask

    return Case(add_unions(reference), add_unions(prediction), tuple(chosen), reference.grid)
