"""Notes on labels that seem to be mixed up, each with the option that would mend it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from segviz.core.case import Case
from segviz.core.errors import UnknownNameError
from segviz.core.label_names import LabelKey, make_structure_key
from segviz.core.label_overlap import is_lost
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.segmentation import BACKGROUND, Coding, Segmentation
from segviz.io.label_options import quote_name
from segviz.io.match.label_selection import find_label
from segviz.io.options import ReadOptions


def note_mix_ups(
    case: Case, stored: Segmentation, moves: Mapping[int, int], options: ReadOptions
) -> Iterator[Note]:
    """Note the labels that seem to be one class under two codes, swapped or inverted.

    Remedies speak of the prediction as it is ``stored``, before its ``moves`` renumbered it.
    """
    if not (case.is_inverted or case.stand_ins):
        return
    origins = _trace_labels(stored, moves, options, case.reference)
    names = {x: case.name(x) for x in case.classes if case.name(x) and case.has_own_numbers}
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
        remedy = _make_map_option({old: names.get(x, x) for old, x in changes.items()}, origins)
        facts = {"label": names.get(label, label), "other": names.get(other, other)}
        yield Note(code, facts, remedy, (label, other))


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
        name = stored.names.get(label, "")
        alike = [x for x in typed if make_structure_key(str(x)) == make_structure_key(name)]
        is_named = name and stored.storage.coding is Coding.STRUCTURES
        keys = (value, label, name, *alike)
        key = next((each for each in keys if each in typed), name if is_named else value)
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
    changes: Mapping[int, LabelKey], origins: Mapping[int, Sequence[LabelKey]]
) -> Option:
    def spell(key: LabelKey) -> str:
        return quote_name(key) if isinstance(key, str) else str(key)

    pairs = ((key, new) for old, new in changes.items() for key in origins.get(old, [old]))
    return Option("map", ",".join(f"{spell(key)}={spell(new)}" for key, new in pairs))
