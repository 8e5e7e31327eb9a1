"""What the readers of COCO, labelme, YOLO and GeoJSON hand over: one picture's objects."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from segviz.core import boxes
from segviz.core.drawing import ClassTable, Drawing, DrawnObject, Numbering
from segviz.core.errors import InputError
from segviz.core.grid import Grid, format_shape
from segviz.core.notes import Note, NoteCode
from segviz.core.region import Region
from segviz.core.segmentation import Coding, Segmentation, Storage
from segviz.io.contours import Canvas, Contours
from segviz.io.raster import MAX_VOXELS, check_size
from segviz.io.shapes import Shape, Size

UNCLASSIFIED = "Unclassified"
_OVERHANG = 2  # pixels by which an outline that follows the picture's edge may pass it


@dataclass(frozen=True, eq=False)
class Annotation:
    """One object: the union of its ``parts``."""

    category: int
    parts: tuple[Shape, ...]
    score: float | None = None
    is_crowd: bool = False
    may_be_frame: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Annotations(Contours):
    """``void`` marks what nobody labelled. ``open_shapes`` counts those that enclose nothing."""

    objects: Sequence[Annotation]
    classes: ClassTable
    void: tuple[Shape, ...] = ()
    open_shapes: int = 0
    notes: tuple[Note, ...] = ()

    def rasterise(self, canvas: Canvas) -> Segmentation:
        grid = canvas.grid
        if grid.axes == "xy":
            return self._draw_on(grid.reorient((1, 0), ()), order=(1, 0))
        return self._draw_on(grid, order=(0, 1))

    def _draw_on(self, grid: Grid, order: tuple[int, int]) -> Segmentation:
        """``grid`` runs down and then across. The result has its axes in ``order``."""
        size, grid = grid.shape, grid.reorient(order, ())

        def turn(region: Region) -> Region:
            return region if order == (0, 1) else region.reorient(order, (), grid.shape)

        objects = [
            DrawnObject(
                each.category,
                turn(region),
                tuple(ring[:, order] for part in each.parts for ring in part.trace(size)),
                each.score,
                each.is_crowd,
                each.may_be_frame,
            )
            for each, region in zip(self.objects, self._fill_objects(size), strict=True)
        ]
        drawing = Drawing(tuple(each for each in objects if each.region.size), self.classes)
        mask = Segmentation(
            {},
            grid,
            self.source,
            reading_notes=self.notes,
            ignored=turn(_fill(self.void, size)) if self.void else None,
            storage=Storage(Coding.ANNOTATIONS, form=self.classes.numbering.value, grid=grid),
        )
        if self.open_shapes:
            mask = mask.add_note(NoteCode.OPEN_SHAPES, count=self.open_shapes)
        if blank := len(objects) - len(drawing.objects):
            mask = mask.add_note(NoteCode.BLANK_OBJECTS, count=blank)
        if self.grid is None:
            mask = _check_reach(mask, objects)
        return unite_objects(mask, drawing)

    def _fill_objects(self, size: Size) -> Iterator[Region]:
        """A few bytes can describe a huge object, so the memory of all objects has a limit."""
        room = MAX_VOXELS
        for each in self.objects:
            region = _fill(each.parts, size)
            if (room := room - math.prod(boxes.shape(region.box))) < 0:
                raise InputError(
                    f"has objects whose boxes together cover more than {MAX_VOXELS:,} pixels, "
                    "which is the limit. Cut the picture into tiles."
                )
            yield region


def _check_reach(mask: Segmentation, objects: Sequence[DrawnObject]) -> Segmentation:
    """A file that states no size may have been drawn on a larger picture, such as a whole slide."""
    limit = np.add(mask.grid.shape, _OVERHANG)
    beyond = [
        each
        for each in objects
        if any((ring < -_OVERHANG).any() or (ring > limit).any() for ring in each.outlines)
    ]
    if beyond and not any(each.region.size for each in objects):
        raise InputError(
            f"has all its objects outside the picture of {format_shape(mask.grid.shape)} pixels. "
            "Give the picture on which they were drawn, at its full size."
        )
    if not beyond:
        return mask
    return mask.add_note(NoteCode.CUT_OBJECTS, count=len(beyond), total=len(objects))


def _fill(shapes: Sequence[Shape], size: Size) -> Region:
    return _unite([shape.fill(size) for shape in shapes])


def _unite(regions: Sequence[Region]) -> Region:
    filled = [region for region in regions if region.size]
    return Region.union(filled) if filled else Region.empty(2)


def unite_objects(
    mask: Segmentation, drawing: Drawing, threshold: float = 0, *, keeps_objects: bool = False
) -> Segmentation:
    """Give a mask the classes of a drawing, without the detections below the threshold.

    A class keeps its label when all its detections are cut, as that of a map does. An object's
    number is its place in the file, and is negative for a crowd.
    """
    table, labels = drawing.classes, {}
    kept: dict[int, dict[int, DrawnObject]] = defaultdict(dict)
    for place, each in enumerate(drawing.objects, 1):
        label = labels[each.category] = table.to_label(each.category)
        if not threshold or each.score is None or each.score >= threshold:
            kept[label][-place if each.is_crowd else place] = each
    instances = {
        label: {number: each.region for number, each in kept[label].items()}
        for label in sorted(labels.values())
    }
    united = replace(
        mask,
        regions={label: _unite(list(own.values())) for label, own in instances.items()},
        instances=instances if keeps_objects else {},
        names={labels[x]: table.names[x] for x in sorted(labels) if table.names.get(x)},
        colours={labels[x]: table.colours[x] for x in labels if x in table.colours},
        outlines={
            label: rings
            for label, own in kept.items()
            if (rings := tuple(ring for each in own.values() for ring in each.outlines))
        },
        drawing=drawing,
        storage=replace(
            mask.storage,
            declared=table.list_declared(),
            has_scores=drawing.has_scores,
        ),
    )
    return united.ignore(mask.ignored) if mask.ignored else united


def make_picture_grid(height: int | None, width: int | None) -> Grid | None:
    if not (height and width):
        return None
    check_size((height, width))
    return Grid.of_pixels((height, width), "yx")


def number_classes(names: Sequence[str]) -> tuple[dict[str, int], ClassTable]:
    """Number the classes of a file that only names them, in alphabetical order.

    Names are typed for each shape, so capitals and spaces around them make no other class.
    """
    tidy = {name: unicodedata.normalize("NFKC", name).strip() or UNCLASSIFIED for name in names}
    spellings = {name.casefold(): name for name in sorted(tidy.values())}
    numbers = {key: number for number, key in enumerate(sorted(spellings), 1)}
    table = ClassTable(Numbering.NAMES, {numbers[key]: spellings[key] for key in numbers})
    return {name: numbers[tidy[name].casefold()] for name in tidy}, table
