"""Reading one mask, or a reference and a prediction that belong together."""

import math
from dataclasses import replace
from itertools import compress
from typing import Unpack

from segviz.core import boxes
from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.grid import Grid, format_shape
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import Both
from segviz.core.region import Region
from segviz.core.segmentation import Segmentation
from segviz.core.threads import run_for_both
from segviz.io import sources
from segviz.io.decode.masks import (
    apply_axes_option,
    decode_mask,
    flatten_single_slice,
    get_spatial_shape,
)
from segviz.io.file import File, Folder
from segviz.io.match import geometry, label_selection
from segviz.io.match.label_encoding import LabelEncoding, ValueSummary
from segviz.io.match.structures import read_structures
from segviz.io.options import ROLES, ReadingOptions, ReadOptions, Role
from segviz.io.raster import Raster, check_size
from segviz.io.sources import Source

_MANY_VOXELS = 4_000_000


def load(source: Source, **options: Unpack[ReadingOptions]) -> Segmentation:
    """Read one mask from a path, an array or a tensor.

    It takes the options that concern a single file: ``spacing``, ``values``, ``axes``,
    ``ignore``, ``names`` and ``structures``. Give ``values="probability"`` for a probability map;
    its mask is cut at half here, and at ``threshold`` when it is scored.
    """
    if paired := {"roi", "map", "resample", "labels", "threshold"} & set(options):
        raise TypeError(f"{min(paired)} concerns a pair; give it to score() or Pair()")
    read_options = ReadOptions(**options)
    for option in ("values", "axes"):
        if isinstance(text := getattr(read_options, option), str) and "=" not in text:
            read_options = replace(read_options, **{option: {"reference": text}})  # type: ignore[arg-type]
    mask = read_reference(sources.snapshot(source), read_options)
    return replace(
        mask, grid=_apply_spacing(mask, read_options), storage=replace(mask.storage, doubt="")
    )


def read_reference(source: Source, read_options: ReadOptions) -> Segmentation:
    content = _read_content(source, "reference", read_options, "the array")
    content = apply_axes_option(content, "reference", read_options)
    return label_selection.apply_names(
        decode_mask(content, "reference", read_options), read_options
    )


def load_case(reference: Source, prediction: Source, read_options: ReadOptions) -> Case:
    masks = read_masks(reference, prediction, read_options)
    summaries = [[ValueSummary.of(mask)] for mask in masks]
    return assemble(masks, LabelEncoding.of(summaries[0], summaries[1], read_options), read_options)


def read_masks(
    reference: Source, prediction: Source, read_options: ReadOptions
) -> Both[Segmentation]:
    """Each mask by itself. Only the other's shape is consulted, to tell classes from space."""
    given = [sources.located(reference), sources.located(prediction)]
    stored = list(
        run_for_both(
            lambda side: _read_content(
                given[side], ROLES[side], read_options, f"the {ROLES[side]}"
            ),
            is_large=all(isinstance(each, File | Folder) for each in given),
        )
    )
    contents = [
        apply_axes_option(each, role, read_options)
        for each, role in zip(stored, ROLES, strict=True)
    ]
    if any(read_options.get_axes(role)[0] for role in ROLES) and contents == stored:
        shapes = (
            each.array.shape if isinstance(each, Raster) else each.grid.shape for each in stored
        )
        raise InputError(
            f"axes {read_options.axes!r} fits neither mask "
            f"({' and '.join(map(format_shape, shapes))}). "
            "Give one letter per axis. For a file that names its own, write prediction=xyz."
        )
    extents = [get_spatial_shape(content) for content in contents]

    def mask(side: int) -> Segmentation:
        found = decode_mask(contents[side], ROLES[side], read_options, extents[1 - side])
        return label_selection.apply_names(found, read_options)

    return Both(*run_for_both(mask, is_large=math.prod(extents[0]) > _MANY_VOXELS))


def _read_content(
    source: Source, role: Role, read_options: ReadOptions, called: str
) -> sources.Content:
    source = sources.located(source)
    if read_options.structures and isinstance(source, Folder):
        return read_structures(source, role, read_options)
    return sources.read(source, called)


def assemble(masks: Both[Segmentation], encoding: LabelEncoding, read_options: ReadOptions) -> Case:
    """Give two masks one grid, one numbering and one set of ignored voxels."""
    if masks.prediction.maps and read_options.resample and read_options.parse_map():
        # Classes compete for each voxel before any are merged.
        masks = masks._replace(
            prediction=geometry.align(
                masks.prediction, masks.reference.grid, masks.reference.source, read_options
            )
        )
    reference, prediction = label_selection.renumber_labels(masks, encoding, read_options)
    reference, prediction = _put_on_one_grid(replace(reference, maps={}), prediction, read_options)
    prediction = _apply_threshold(prediction, read_options)
    if prediction.ignored:
        prediction = replace(prediction, ignored=None)
        if not reference.ignored or masks.prediction.ignored:
            prediction = prediction.add_note(NoteCode.IGNORED_IN_PREDICTION)
    if read_options.roi is not None:
        reference = reference.ignore(_read_outside_roi(read_options, reference))
    if reference.ignored:
        prediction = prediction.ignore(reference.ignored)
    notes = [*_notes(reference, "reference"), *_notes(prediction, "prediction")]
    case = label_selection.select_labels(reference, prediction, read_options)
    return replace(
        case,
        grid=_apply_spacing(reference, read_options),
        notes=(*notes, *label_selection.note_mix_ups(case)),
    )


def _apply_threshold(prediction: Segmentation, read_options: ReadOptions) -> Segmentation:
    if read_options.parse_threshold() == prediction.threshold:
        return prediction
    if prediction.maps or not prediction.labels:
        return prediction.cut(read_options.parse_threshold())
    return prediction.add_note(NoteCode.UNUSED_THRESHOLD, Option("values", "probability"))


def _notes(mask: Segmentation, role: Role) -> list[Note]:
    return [replace(note, role=role) for note in mask.reading_notes]


def _put_on_one_grid(
    reference: Segmentation, prediction: Segmentation, read_options: ReadOptions
) -> Both[Segmentation]:
    if reference.storage.cropped or prediction.storage.cropped:
        reference, prediction = _undo_cropping(reference, prediction, read_options)
    prediction = geometry.align(prediction, reference.grid, reference.source, read_options)
    grid = max(reference.grid, prediction.grid, key=_rate_geometry)
    if grid is not reference.grid:
        reference = replace(
            reference, storage=replace(reference.storage, doubt=prediction.storage.doubt)
        )
    if grid.is_physical and not read_options.parse_spacing():
        if not reference.grid.is_physical:
            reference = reference.add_note(NoteCode.BORROWED_SPACING, other="prediction")
        if not prediction.grid.is_physical:
            prediction = prediction.add_note(NoteCode.BORROWED_SPACING, other="reference")
    return Both(replace(reference, grid=grid), replace(prediction, grid=grid))


def _rate_geometry(grid: Grid) -> int:
    return grid.is_physical + (grid.affine is not None)


def _undo_cropping(
    reference: Segmentation, prediction: Segmentation, read_options: ReadOptions
) -> Both[Segmentation]:
    """Restore the empty space that a format left out, as far as the other mask reaches."""
    # With nothing in it, a cropped file has no extent to go by.
    if prediction.storage.cropped and not prediction.labels:
        prediction = prediction.move_to(reference.grid, lambda _: Region.empty(reference.grid.ndim))
    elif reference.storage.cropped and not reference.labels:
        reference = reference.move_to(prediction.grid, lambda _: Region.empty(prediction.grid.ndim))
    turned = geometry.turn_like(prediction, reference.grid, read_options)
    offset = geometry.find_lattice_offset(turned.grid, reference.grid)
    if offset is not None and not read_options.as_stored:
        extent = boxes.between(offset, map(sum, zip(offset, turned.grid.shape, strict=True)))
        view = boxes.enclose(boxes.whole(reference.grid.shape), extent)
        check_size(boxes.shape(view))
        reference = geometry.pad_to_box(reference, view)
        prediction = geometry.pad_to_box(turned, boxes.relative_to(view, extent))
    return Both(flatten_single_slice(reference), flatten_single_slice(prediction))


def _apply_spacing(mask: Segmentation, read_options: ReadOptions) -> Grid:
    """A mask's grid under the ``spacing`` option."""
    if (stated := read_options.parse_spacing()) is None:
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
    return mask.grid.with_spacing(steps * mask.grid.ndim if len(steps) == 1 else steps, unit)


def _read_outside_roi(read_options: ReadOptions, reference: Segmentation) -> Region:
    content = sources.read(read_options.roi, "the roi")
    roi = decode_mask(content, "reference", ReadOptions(), reference.grid.shape)
    if not roi.labels:
        raise InputError(f"{roi.source} is empty, so nothing would be scored.")
    return geometry.align(roi, reference.grid, reference.source, read_options).region(0)
