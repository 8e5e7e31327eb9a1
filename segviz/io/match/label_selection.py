"""Which labels a case has: their numbers, their names, and which are scored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TypeVar

from segviz.core.both import Both
from segviz.core.case import Case
from segviz.core.errors import InputError, UnknownNameError
from segviz.core.label_names import LabelKey, make_structure_key
from segviz.core.label_overlap import is_lost
from segviz.core.messages import Option
from segviz.core.notes import Fact, Note, NoteCode
from segviz.core.probability import ProbabilityMap
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND, SURE_BACKGROUND, Segmentation
from segviz.formatting.text import list_first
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
    chosen = [key for _, keys in options.parse_labels() or () for key in keys]
    lacking = [key for key in chosen if isinstance(key, str) and not _has_name(prediction, key)]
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
    for label, known in classes.items():
        if make_structure_key(known) == make_structure_key(name):
            return label
    names = list_first(list(classes.values()), 12)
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
    return _find_class(key, names | {BACKGROUND: names.get(BACKGROUND, SURE_BACKGROUND)})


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
                names[label] = name or "+".join(map(str, members))
        unions = frozenset(label for label, (_, members) in chosen.items() if members != [label])
        mask = replace(mask, regions=regions, names=names, unions=unions, instances=instances)
        return replace(mask, outlines=outlines).with_maps(maps) if unions else mask

    return Case(add_unions(reference), add_unions(prediction), tuple(chosen), reference.grid)


def note_mix_ups(
    case: Case, stored: Segmentation, moves: Mapping[int, int], options: ReadOptions
) -> Iterator[Note]:
    """Note the labels that seem to be one class under two codes, swapped or inverted.

    Remedies speak of the prediction as it is ``stored``, before its ``moves`` renumbered it.
    """
    if not (case.is_inverted or case.stand_ins):
        return
    origins = _trace_labels(stored, moves, options, case.reference)
    if case.is_inverted:
        remedy = _advise_turning(case.labels[0], stored, origins, options)
        yield Note(NoteCode.INVERTED, {}, remedy, case.labels)
    for label, other in case.stand_ins.items():
        if case.stand_ins.get(other) != label:
            if _loses_other_classes(case, label):
                continue
            code, changes = NoteCode.LABEL_IN_OTHERS_PLACE, {other: label}
        elif label < other:
            code, changes = NoteCode.LABELS_SWAPPED, {label: other, other: label}
        else:
            continue
        remedy = _make_map_option(changes, origins)
        yield Note(code, {"label": label, "other": other}, remedy, (label, other))


def _loses_other_classes(case: Case, label: int) -> bool:
    """Whether a sizeable class is lost in a way that no renumbering would mend.

    A prediction that does so mistakes classes, and has most likely mistaken this one too.
    """
    least = case.reference.region(label).size / 10
    others = (x for x in case.classes if x not in case.stand_ins)
    return any(
        case.reference.region(x).size > least and is_lost(case.reference, case.prediction, x)
        for x in others
    )


def _trace_labels(
    stored: Segmentation, moves: Mapping[int, int], options: ReadOptions, reference: Segmentation
) -> dict[int, list[LabelKey]]:
    """List for each label the stored values that became it, the largest region first."""
    typed = options.get_map("prediction")
    origins = defaultdict(list)
    for label in sorted({*stored.labels, 0}, key=lambda x: -stored.region(x).size):
        value = (stored.storage.white or label) if label else 0
        keys = (value, label, stored.names.get(label, ""))
        key = next((each for each in keys if each in typed), value)
        new = typed.get(key, moves.get(label, label))
        if key not in typed and new == BACKGROUND and BACKGROUND in reference.regions:
            continue  # void or the canvas, where 0 is a class
        with suppress(UnknownNameError):
            origins[max(0, find_label(new, reference))].append(key)
    return dict(origins)


def _advise_turning(
    label: int,
    stored: Segmentation,
    origins: Mapping[int, Sequence[LabelKey]],
    options: ReadOptions,
) -> Option:
    """Make the background of what was read as the object.

    ``background`` only exchanges black and label 1, and a typed map would overrule it.
    """
    if options.instances and options.get_instance_background("prediction")[0]:
        kept = options.get_instance_background("reference")[0] or 0
        return Option("background", f"reference={kept},prediction=0")
    is_black = 0 in (origins.get(each, [0])[0] for each in (BACKGROUND, label))
    if options.map or label != 1 or not is_black:
        return _make_map_option({BACKGROUND: label, label: BACKGROUND}, origins)
    value = origins.get(1, [1])[0]
    if value and stored.storage.form == "grey":
        value = int(stored.maps[1].high)
    return Option("background", f"prediction={value}")


def _make_map_option(
    changes: Mapping[int, int], origins: Mapping[int, Sequence[LabelKey]]
) -> Option:
    entries = (f"{key}={new}" for old, new in changes.items() for key in origins.get(old, [old]))
    return Option("map", ",".join(entries))
