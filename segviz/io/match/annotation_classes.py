"""The classes of annotation files: which objects they hold, and what their numbers mean.

Each format numbers its classes in its own way. So they pair by name, or by number within one
format, and otherwise segviz asks.
"""

from collections.abc import Set
from dataclasses import replace

from segviz.core.both import Both
from segviz.core.drawing import UNLISTED_ZERO, ClassTable, Numbering
from segviz.core.errors import AmbiguityError, InputError
from segviz.core.label_names import make_structure_key
from segviz.core.messages import Message, Option
from segviz.core.notes import NoteCode
from segviz.core.probability import format_threshold
from segviz.core.segmentation import BACKGROUND, Coding, Segmentation
from segviz.io.annotations import unite_objects
from segviz.io.match.label_scheme import VOID, LabelScheme, Summaries
from segviz.io.match.value_summary import ValueSummary
from segviz.io.options import ROLES, ReadOptions, Role

_NUMBERS = {
    Numbering.COCO.value: "has COCO's category ids",
    Numbering.YOLO.value: "has YOLO's class numbers",
    Numbering.NAMES.value: "has named classes",
}


def select_objects(mask: Segmentation, role: Role, options: ReadOptions) -> Segmentation:
    """Apply ``threshold`` to a prediction's detections, and ``instances`` to any annotations."""
    if mask.drawing is None:
        return mask
    table = mask.drawing.classes
    if not table.names and mask.regions and BACKGROUND in options.label_table.names:
        raise InputError(
            Option("names"),
            f" has a class 0, but in {mask.source} label 0 is the background. Number the names "
            "from 1, which is YOLO's class 0, or give the data.yaml.",
        )
    # The ignore option may have taken some classes away.
    objects = (x for x in mask.drawing.objects if table.to_label(x.category) in mask.regions)
    drawing = replace(mask.drawing, objects=tuple(objects))
    if options.instances:
        before, drawing = len(drawing.objects), drawing.drop_frames()
        if count := before - len(drawing.objects):
            mask = mask.add_note(NoteCode.FRAMING_ANNOTATIONS, count=count)
    least = options.parse_least_score() if role == "prediction" else 0
    united = unite_objects(mask, drawing, least, keeps_objects=options.instances)
    mask = united if table.names else replace(united, names=mask.names)
    if role == "prediction" and drawing.has_scores and least:
        mask = mask.add_note(NoteCode.CUT_DETECTIONS, threshold=format_threshold(least))
    elif role == "prediction" and drawing.has_scores:
        mask = mask.add_note(NoteCode.ALL_DETECTIONS, Option("threshold"))
    return mask


def borrow_classes(
    prediction: Segmentation, reference: Segmentation, options: ReadOptions
) -> Segmentation:
    """A model's output lists no classes: it has those of a reference in the same format."""
    ours, theirs = prediction.drawing, reference.drawing
    if not (ours and theirs) or ours.classes.names or options.names is not None:
        return prediction
    if ours.classes.numbering is not theirs.classes.numbering:
        return prediction
    objects = (x for x in ours.objects if ours.classes.to_label(x.category) in prediction.regions)
    return unite_objects(prediction, replace(theirs, objects=tuple(objects)))


def finish_annotations(
    reference: Segmentation, prediction: Segmentation, options: ReadOptions
) -> Both[Segmentation]:
    """Let go of the drawings, which would not follow the masks onto other grids and numbers."""
    if reference.drawing:
        chosen = [str(key) for _, keys in options.parse_labels() or () for key in keys]
        wanted = {*chosen, *prediction.names.values()} - set(reference.names.values())
        listed = _find_listed(reference.drawing.classes, wanted)
        reference = replace(reference, names={**listed, **reference.names})
    if reference.storage.form == Numbering.NAMES and not (prediction.regions or prediction.names):
        # Names get the numbers of their cohort only if both sides have some.
        prediction = replace(prediction, names=reference.names)
    return Both(*(replace(x, drawing=None) if x.drawing else x for x in (reference, prediction)))


def _find_listed(table: ClassTable, names: Set[str]) -> dict[int, str]:
    """A mask names only the classes that it has. The others keep their numbers too."""
    keys = set(map(make_structure_key, names))
    listed = table.names.items() if keys else ()
    return {table.to_label(x): name for x, name in listed if make_structure_key(name) in keys}


def pair_classes(
    sources: Both[Summaries], schemes: Both[LabelScheme], options: ReadOptions
) -> int | None:
    """Ask unless the classes correspond. If each side has just one, give the reference's label."""
    for role, summaries in zip(ROLES, sources, strict=True):
        if any(map(_is_drawn, summaries)) and options.get_background(role)[0] is None:
            raise AmbiguityError(
                f"{summaries[0].source} holds annotations, and what they leave blank is always "
                "the background. Give ",
                Option("background", f"{role}=0"),
                ".",
            )
    filled: Both[Summaries] = Both(*([each for each in side if each.values] for side in sources))
    if not all(filled) or not any(_is_drawn(side[0]) for side in filled):
        return None
    reference, prediction = (side[0] for side in filled)
    is_named = Both(*(any(each.names for each in side) for side in filled))
    has_made_up_numbers = Numbering.NAMES.value in (reference.form, prediction.form)
    if _is_stated(options) and (all(is_named) or options.instances or not has_made_up_numbers):
        return None
    if all(is_named) or reference.form == prediction.form:
        _require_declared(filled)
        return None
    drawn, other = filled if _is_drawn(reference) else filled[::-1]
    if not options.instances and _holds_category_ids(other, drawn):
        return None
    if tuple(map(_count_classes, filled, schemes)) == (1, 1):
        is_binary = schemes.reference.white or not schemes.reference.classes
        return 1 if is_binary else min(schemes.reference.classes)
    raise AmbiguityError(*_ask_for_classes(filled, is_named, options))


def _is_drawn(summary: ValueSummary) -> bool:
    return summary.coding is Coding.ANNOTATIONS


def _is_stated(options: ReadOptions) -> bool:
    """Whether the user has said how the numbers go together."""
    is_united = any(len(members) > 1 for _, members in options.parse_labels() or ())
    if options.instances and is_united:
        return True
    return bool(options.map or options.map_reference) or "labels" in map(options.get_values, ROLES)


def _count_classes(summaries: Summaries, scheme: LabelScheme) -> int:
    if _is_drawn(summaries[0]):
        return len({each.names.get(x, x) for each in summaries for x in each.values})
    if any(each.is_map for each in summaries):
        return len({value for each in summaries for value in each.values})
    return 1 if scheme.white else max(1, len(scheme.classes - {VOID}))


def _require_declared(sources: Both[Summaries]) -> None:
    """A number that the list of classes lacks shows that the model counts in another way."""
    known = {value for each in sources.reference for value in each.values}
    for each in sources.prediction:
        strays = set(each.values) - known - set(each.declared or set(each.values) - {UNLISTED_ZERO})
        if strays and _is_drawn(each):
            number = min(strays) % UNLISTED_ZERO - (each.form == Numbering.YOLO)
            raise AmbiguityError(
                f"{each.source} has the class {number}, which the list of classes lacks, so the "
                "model may number its classes in another way. Renumber them, or name them with ",
                Option("names"),
                ". To score the numbers as they are, give ",
                Option("values", "labels"),
                ".",
            )


def _holds_category_ids(masks: Summaries, drawn: Summaries) -> bool:
    """Masks that were made from a COCO file have its ids, and nothing else but void."""
    if drawn[0].form != Numbering.COCO or any(map(_is_drawn, masks)):
        return False
    values = {value for each in masks for value in each.values}
    ids = {value for each in drawn for value in each.values}
    if any(each.coding is Coding.PROBABILITY for each in masks) or values == {VOID}:
        return False
    # A results file declares no categories, so only its own show what the ids are.
    if not (declared := drawn[0].declared):
        return ids <= values
    return values - {VOID} <= set(declared[:-1] if 0 in declared else declared)


def _ask_for_classes(
    sources: Both[Summaries], is_named: Both[bool], options: ReadOptions
) -> Message:
    reference, prediction = (side[0] for side in sources)
    if options.instances and not (_is_drawn(reference) and _is_drawn(prediction)):
        drawn = sources.reference if _is_drawn(reference) else sources.prediction
        labels = {1} | {value for each in drawn for value in each.values}
        if drawn[0].form == Numbering.NAMES:
            labels = set(range(1, len({x for each in drawn for x in each.names.values()}) + 1))
        return (
            f"{drawn[0].source} has several classes, but the objects of the other mask have none. "
            "To match objects whatever their class, give ",
            Option("labels", f"objects={'+'.join(map(str, sorted(labels)))}"),
            ".",
        )
    facts = [
        f"{each.source} {_NUMBERS.get(each.form, 'has numbers of its own')}"
        for each in (reference, prediction)
    ]
    unnamed = [role for role, named in zip(ROLES, is_named, strict=True) if not named]
    advice: Message = ()
    if len(unnamed) == 1:
        advice = f"Name the classes of the {unnamed[0]} with ", Option("names"), ". "
    if Numbering.NAMES.value not in (reference.form, prediction.form):
        is_yolo = Numbering.YOLO.value in (reference.form, prediction.form)
        advice += (
            f"If equal numbers are the same class{', counting YOLO’s from 1' if is_yolo else ''}",
            ", give ",
            Option("values", "labels"),
            *(() if options.instances else (". Otherwise give ", Option("map"))),
            ". ",
        )
    *advice_parts, _ = advice
    return f"{facts[0]} and {facts[1]}, so their classes cannot be paired. ", *advice_parts, "."
