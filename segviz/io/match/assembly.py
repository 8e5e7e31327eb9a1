"""From two masks to one case: one grid, one numbering and one set of ignored voxels."""

from dataclasses import replace
from itertools import compress

from segviz.core import boxes
from segviz.core.both import Both
from segviz.core.case import Case
from segviz.core.connectivity import Connectivity
from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.object_finding import ObjectRules
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND, UNSURE_BACKGROUND, Coding, Segmentation
from segviz.io.arrays import Content
from segviz.io.decode.masks import (
    decode_mask,
    flatten_single_slice,
)
from segviz.io.match import geometry, label_selection
from segviz.io.match.canvas import require_one_frame, require_placed
from segviz.io.match.correspondence import is_crowded, require_correspondence_alone
from segviz.io.match.label_encoding import CLASS_ZERO, Interpretation
from segviz.io.match.label_hints import note_mix_ups
from segviz.io.match.name_pairing import list_roster, pair_names
from segviz.io.match.protocol_structures import find_cropped_labels, require_protocol_numbers
from segviz.io.match.value_summary import MISSING
from segviz.io.options import ROLES, ReadOptions, Role
from segviz.io.raster import check_size


def assemble_case(
    masks: Both[Segmentation],
    interpretation: Interpretation,
    roi: Content | None,
    options: ReadOptions,
    *,
    may_ask: bool = False,
    keeps_void: bool = False,
) -> Case:
    """The case is not yet cleaned. A prediction that ``keeps_void`` is an observer's.

    If it ``may_ask``, it asks at once whether hundreds of numbers that disagree are objects.
    """
    require_one_frame(*masks, options)
    masks = label_selection.rename_labels(masks, interpretation)
    if keeps_void and (void := interpretation.renumberings[1].void):
        region = Region.union([masks.prediction.region(label) for label in void])
        masks = masks._replace(prediction=masks.prediction.ignore(region))
    if masks.prediction.maps and options.resample and options.get_map("prediction"):
        # Classes compete for each voxel before any are merged.
        masks = masks._replace(
            prediction=geometry.align(
                masks.prediction, masks.reference.grid, masks.reference.source, options
            )
        )
    reference, prediction = label_selection.renumber_labels(masks, interpretation, options)
    reference, prediction = _put_on_one_grid(replace(reference, maps={}), prediction, options)
    prediction = _apply_threshold(prediction, options)
    if prediction.ignored and not keeps_void:
        prediction = replace(prediction, ignored=None)
        if not reference.ignored or masks.prediction.ignored:
            prediction = prediction.add_note(NoteCode.IGNORED_IN_PREDICTION)
    if roi is not None:
        reference = reference.ignore(_find_outside(roi, reference, options))
    if reference.ignored:
        prediction = prediction.ignore(reference.ignored)
    if interpretation.zero == "class" or CLASS_ZERO in prediction.regions:
        reference, prediction = map(label_selection.place_class_zero, (reference, prediction))
    elif interpretation.zero == "unsure" and prediction.storage.form == MISSING:
        prediction = label_selection.place_class_zero(prediction)  # which may be missed too
    require_protocol_numbers(reference, options)
    case = label_selection.select_labels(reference, prediction, interpretation.shared, options)
    notes = list(case.notes)
    for mask, role in zip((case.reference, case.prediction), ROLES, strict=True):
        require_placed(mask, case.labels)
        notes += _list_scored_notes(mask, role, case.labels)
    if interpretation.zero == "unsure":
        case = replace(case, labels=(BACKGROUND, *case.classes), background_name=UNSURE_BACKGROUND)
        notes.append(Note(NoteCode.ZERO_MAY_BE_CLASS, {}, Option("background", "none")))
    if may_ask and is_crowded(interpretation.summaries[0]):
        require_correspondence_alone(case, interpretation.summaries, options)
    moves = interpretation.renumberings[1].labels
    notes += note_mix_ups(case, masks.prediction, moves, options)
    if case.left_out is not None:
        case = replace(case, roster=list_roster([pair_names(interpretation.summaries, options)]))
    return replace(case, grid=apply_spacing(reference, options), notes=tuple(notes))


def _list_scored_notes(mask: Segmentation, role: Role, scored: tuple[int, ...]) -> list[Note]:
    """Leave out the notes on structures that are not scored, such as a couch beyond the scan."""
    notes = (replace(note, role=role) for note in mask.reading_notes)
    if mask.unions:  # whose members have no row of their own
        return [replace(note, labels=()) for note in notes]
    return [note for note in notes if not note.labels or set(note.labels) & set(scored)]


def clean_case(case: Case, options: ReadOptions) -> Case:
    """This comes last, so that a union of labels is cleaned as a whole."""
    connectivity, notes = options.parse_connectivity(), case.notes
    if connectivity is Connectivity.EDGES and case.grid.ndim == 2:
        notes += (Note(NoteCode.EDGES_IN_2D, {}, Option("connectivity", Connectivity.FACES.value)),)
    return replace(
        case,
        reference=case.reference.clean(options.get_cleaning("reference")),
        prediction=case.prediction.clean(options.get_cleaning("prediction")),
        connectivity=connectivity,
        cropped=find_cropped_labels(case.reference, options),
        object_rules=ObjectRules(options.instances, options.drop_edge_objects),
        notes=notes,
    )


def _apply_threshold(prediction: Segmentation, options: ReadOptions) -> Segmentation:
    if prediction.storage.coding is Coding.ANNOTATIONS and prediction.storage.form != MISSING:
        if prediction.storage.has_scores or not (prediction.labels and options.parse_least_score()):
            return prediction  # Detections were cut as they were read.
        return prediction.add_note(NoteCode.NO_SCORES)
    if options.parse_threshold() == prediction.threshold:
        return prediction
    if prediction.maps or not prediction.labels:
        return prediction.cut(options.parse_threshold())
    return prediction.add_note(NoteCode.UNUSED_THRESHOLD, Option("values", "probability"))


def _put_on_one_grid(
    reference: Segmentation, prediction: Segmentation, options: ReadOptions
) -> Both[Segmentation]:
    if reference.storage.cropped or prediction.storage.cropped:
        reference, prediction = _undo_cropping(reference, prediction, options)
    prediction = geometry.align(prediction, reference.grid, reference.source, options)
    grid = max(reference.grid, prediction.grid, key=_rate_geometry)
    if grid is not reference.grid:
        reference = replace(
            reference, storage=replace(reference.storage, doubt=prediction.storage.doubt)
        )
    if grid.is_physical and not options.parse_spacing():
        if not reference.grid.is_physical:
            reference = reference.add_note(NoteCode.BORROWED_SPACING, other="prediction")
        if not prediction.grid.is_physical:
            prediction = prediction.add_note(NoteCode.BORROWED_SPACING, other="reference")
    return Both(replace(reference, grid=grid), replace(prediction, grid=grid))


def _rate_geometry(grid: Grid) -> int:
    return grid.is_physical + (grid.affine is not None)


def _undo_cropping(
    reference: Segmentation, prediction: Segmentation, options: ReadOptions
) -> Both[Segmentation]:
    """Restore the empty space that a format left out, as far as the other mask reaches."""
    # With nothing in it, a cropped file has no extent to go by.
    if prediction.storage.cropped and not prediction.labels:
        prediction = prediction.move_to(reference.grid, lambda _: Region.empty(reference.grid.ndim))
    elif reference.storage.cropped and not reference.labels:
        reference = reference.move_to(prediction.grid, lambda _: Region.empty(prediction.grid.ndim))
    turned = geometry.turn_like(prediction, reference.grid, options)
    offset = geometry.find_lattice_offset(turned.grid, reference.grid)
    if offset is not None and not options.as_stored:
        extent = boxes.between(offset, map(sum, zip(offset, turned.grid.shape, strict=True)))
        view = boxes.enclose(boxes.whole(reference.grid.shape), extent)
        check_size(boxes.shape(view))
        reference = geometry.pad_to_box(reference, view)
        prediction = geometry.pad_to_box(turned, boxes.relative_to(view, extent))
    return Both(flatten_single_slice(reference), flatten_single_slice(prediction))


def apply_spacing(mask: Segmentation, options: ReadOptions) -> Grid:
    """Return a mask's grid under the ``spacing`` option."""
    if (stated := options.parse_spacing()) is None:
        if mask.storage.doubt:
            raise InputError(
                f"{mask.source} {mask.storage.doubt}. Give the right one with ",
                Option("spacing"),
                ".",
            )
        return mask.grid
    steps, unit = stated
    if len(steps) == len(mask.storage.kept_axes):
        steps = tuple(compress(steps, mask.storage.kept_axes))
    if len(steps) == 1:
        steps *= mask.grid.ndim
    return mask.grid.with_spacing(steps, unit)


def _find_outside(content: Content, reference: Segmentation, options: ReadOptions) -> Region:
    roi = decode_mask(content, "reference", ReadOptions(), reference.grid.shape)
    require_placed(roi)
    if not roi.labels:
        raise InputError(f"{roi.source} is empty, so nothing would be scored.")
    return geometry.align(roi, reference.grid, reference.source, options).region(0)
