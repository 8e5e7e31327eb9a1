"""Reading one mask, or a reference and a prediction that belong together."""

import math
from dataclasses import replace
from itertools import compress
from typing import Unpack

from segviz.core import boxes
from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.grid import Grid, shape_text
from segviz.core.pair import Both
from segviz.core.region import Region
from segviz.core.segmentation import Note, Segmentation
from segviz.core.threads import for_both
from segviz.io import sources
from segviz.io.decode.masks import flattened, spatial_shape, to_segmentation, with_stated_axes
from segviz.io.file import File, Folder
from segviz.io.match import geometry, label_selection
from segviz.io.match.label_encoding import Codebook, Survey
from segviz.io.match.structures import read_structures
from segviz.io.options import ROLES, Reading, ReadingOptions, Role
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
    reading = Reading(**options)
    for option in ("values", "axes"):
        if isinstance(text := getattr(reading, option), str) and "=" not in text:
            reading = replace(reading, **{option: {"reference": text}})  # type: ignore[arg-type]
    mask = read_reference(sources.snapshot(source), reading)
    return replace(mask, grid=_spaced(mask, reading), storage=replace(mask.storage, doubt=""))


def read_reference(source: Source, reading: Reading) -> Segmentation:
    content = _content(source, "reference", reading, "the array")
    content = with_stated_axes(content, "reference", reading)
    return label_selection.named(to_segmentation(content, "reference", reading), reading)


def load_case(reference: Source, prediction: Source, reading: Reading) -> Case:
    masks = read_masks(reference, prediction, reading)
    surveys = [[Survey.of(mask)] for mask in masks]
    return assemble(masks, Codebook.of(surveys[0], surveys[1], reading), reading)


def read_masks(reference: Source, prediction: Source, reading: Reading) -> Both[Segmentation]:
    """Each mask by itself. Only the other's shape is consulted, to tell classes from space."""
    given = [sources.located(reference), sources.located(prediction)]
    stored = list(
        for_both(
            lambda side: _content(given[side], ROLES[side], reading, f"the {ROLES[side]}"),
            is_large=all(isinstance(each, File | Folder) for each in given),
        )
    )
    contents = [
        with_stated_axes(each, role, reading) for each, role in zip(stored, ROLES, strict=True)
    ]
    if any(reading.axes_of(role)[0] for role in ROLES) and contents == stored:
        shapes = (
            each.array.shape if isinstance(each, Raster) else each.grid.shape for each in stored
        )
        raise InputError(
            f"axes {reading.axes!r} fits neither mask ({' and '.join(map(shape_text, shapes))}). "
            "Give one letter per axis. For a file that names its own, write prediction=xyz."
        )
    extents = [spatial_shape(content) for content in contents]

    def mask(side: int) -> Segmentation:
        found = to_segmentation(contents[side], ROLES[side], reading, extents[1 - side])
        return label_selection.named(found, reading)

    return Both(*for_both(mask, is_large=math.prod(extents[0]) > _MANY_VOXELS))


def _content(source: Source, role: Role, reading: Reading, called: str) -> sources.Content:
    source = sources.located(source)
    if reading.structures and isinstance(source, Folder):
        return read_structures(source, role, reading)
    return sources.read(source, called)


def assemble(masks: Both[Segmentation], codebook: Codebook, reading: Reading) -> Case:
    """Give two masks one grid, one numbering and one set of ignored voxels."""
    if masks.prediction.maps and reading.resample and reading.mapping():
        # Classes compete for each voxel before any are merged.
        masks = masks._replace(
            prediction=geometry.aligned(
                masks.prediction, masks.reference.grid, masks.reference.source, reading
            )
        )
    reference, prediction = label_selection.harmonised(masks, codebook, reading)
    reference, prediction = _on_one_grid(replace(reference, maps={}), prediction, reading)
    prediction = _thresholded(prediction, reading)
    if prediction.ignored:
        prediction = replace(prediction, ignored=None)
        if not reference.ignored or masks.prediction.ignored:
            prediction = prediction.noting(
                "has ignored values. They count as background, as only the reference can exclude."
            )
    if reading.roi is not None:
        reference = reference.ignoring(_outside(reading, reference))
    if reference.ignored:
        prediction = prediction.ignoring(reference.ignored)
    notes = [*_notes(reference, "reference"), *_notes(prediction, "prediction")]
    case = label_selection.selected(reference, prediction, reading)
    return replace(
        case, grid=_spaced(reference, reading), notes=(*notes, *label_selection.mix_ups(case))
    )


def _thresholded(prediction: Segmentation, reading: Reading) -> Segmentation:
    if reading.cut() == prediction.threshold:
        return prediction
    if prediction.maps or not prediction.labels:
        return prediction.cut(reading.cut())
    return prediction.noting(
        "holds labels, so the threshold has no effect.", ("values", "probability")
    )


def _notes(mask: Segmentation, role: Role) -> list[Note]:
    return [Note(f"The {role} {note}", *note.remedies) for note in mask.notes]


def _on_one_grid(
    reference: Segmentation, prediction: Segmentation, reading: Reading
) -> Both[Segmentation]:
    if reference.storage.cropped or prediction.storage.cropped:
        reference, prediction = _uncropped(reference, prediction, reading)
    prediction = geometry.aligned(prediction, reference.grid, reference.source, reading)
    grid = max(reference.grid, prediction.grid, key=_knowledge)
    if grid is not reference.grid:
        reference = replace(
            reference, storage=replace(reference.storage, doubt=prediction.storage.doubt)
        )
    if grid.is_physical and not reading.steps():
        if not reference.grid.is_physical:
            reference = reference.noting("has no spacing, so the prediction's was used.")
        if not prediction.grid.is_physical:
            prediction = prediction.noting("has no spacing, so the reference's was used.")
    return Both(replace(reference, grid=grid), replace(prediction, grid=grid))


def _knowledge(grid: Grid) -> int:
    return grid.is_physical + (grid.affine is not None)


def _uncropped(
    reference: Segmentation, prediction: Segmentation, reading: Reading
) -> Both[Segmentation]:
    """Restore the empty space that a format left out, as far as the other mask reaches."""
    # With nothing in it, a cropped file has no extent to go by.
    if prediction.storage.cropped and not prediction.labels:
        prediction = prediction.moved(reference.grid, lambda _: Region.empty(reference.grid.ndim))
    elif reference.storage.cropped and not reference.labels:
        reference = reference.moved(prediction.grid, lambda _: Region.empty(prediction.grid.ndim))
    turned = geometry.turned(prediction, reference.grid, reading)
    offset = geometry.lattice_offset(turned.grid, reference.grid)
    if offset is not None and not reading.as_stored:
        extent = boxes.between(offset, map(sum, zip(offset, turned.grid.shape, strict=True)))
        view = boxes.hull(boxes.whole(reference.grid.shape), extent)
        check_size(boxes.shape(view))
        reference = geometry.padded(reference, view)
        prediction = geometry.padded(turned, boxes.within(view, extent))
    return Both(flattened(reference), flattened(prediction))


def _spaced(mask: Segmentation, reading: Reading) -> Grid:
    """A mask's grid under the ``spacing`` option."""
    if (stated := reading.steps()) is None:
        if mask.storage.doubt:
            raise InputError(
                f"{mask.source} {mask.storage.doubt}. Give the right one with --spacing."
            )
        return mask.grid
    steps, unit = stated
    if len(steps) == len(mask.storage.kept_axes):
        steps = tuple(compress(steps, mask.storage.kept_axes))
    return mask.grid.with_spacing(steps * mask.grid.ndim if len(steps) == 1 else steps, unit)


def _outside(reading: Reading, reference: Segmentation) -> Region:
    content = sources.read(reading.roi, "the roi")
    roi = to_segmentation(content, "reference", Reading(), reference.grid.shape)
    if not roi.labels:
        raise InputError(f"{roi.source} is empty, so nothing would be scored.")
    return geometry.aligned(roi, reference.grid, reference.source, reading).region(0)
