"""The JSON file that labelme saves for each picture."""

import base64
import math
from dataclasses import replace

import msgspec
import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.io.annotations import Annotation, Annotations, make_picture_grid, number_classes
from segviz.io.file import File
from segviz.io.formats import picture
from segviz.io.formats.json_files import read_json
from segviz.io.shapes import Circle, Erased, Patch, Polygon, Shape, parse_points

_BACKGROUND, _IGNORE = "_background_", "__ignore__"
_OPEN = ("point", "points", "line", "linestrip")
_POLYGONS = ("polygon", "oriented_rectangle", "rotation", "rectangle")


class _Shape(msgspec.Struct):
    label: str | int
    points: list[list[float]]
    shape_type: str | None = None
    group_id: int | str | None = None
    mask: str | None = None
    score: float | None = None


class _Document(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_height: int | None = None
    image_width: int | None = None
    image_data: msgspec.Raw = msgspec.Raw(b"null")


def read(file: File) -> Annotations:
    document = read_json(file, _Document, "labelme JSON")
    made = [(each, _make_shape(each)) for each in document.shapes]
    closed = [(each, shape) for each, shape in made if shape]
    names = {str(each.label) for each, _ in closed} - {_BACKGROUND, _IGNORE}
    numbers, classes = number_classes(list(names))
    objects: dict[object, Annotation] = {}
    # labelme paints in order, so a shape of the background cuts holes in the shapes before it.
    erasers: tuple[Shape, ...] = ()
    for place, (each, shape) in reversed(list(enumerate(closed))):
        if each.label == _BACKGROUND:
            erasers += (shape,)
        elif category := numbers.get(str(each.label)):
            key = place if each.group_id is None else (category, each.group_id)
            own = objects.get(key) or Annotation(category, (), each.score)
            objects[key] = replace(own, parts=(Erased(shape, erasers), *own.parts))
    return Annotations(
        source=file.name,
        grid=make_picture_grid(*_find_size(document)),
        objects=list(objects.values())[::-1],
        classes=classes,
        void=tuple(shape for each, shape in closed if each.label == _IGNORE),
        open_shapes=len(made) - len(closed),
    )


def _make_shape(shape: _Shape) -> Shape | None:
    """Give nothing for a shape that encloses no area."""
    kind, points = shape.shape_type or "polygon", parse_points(shape.points)
    if kind in ("circle", "mask") and len(points) != 2:
        raise InputError(f"has a {kind} with {len(points)} points, where labelme writes two.")
    if kind == "circle":
        return Circle(points[0, 0], points[0, 1], math.dist(points[0], points[1]))
    if kind == "mask":
        left, top = points.min(axis=0).astype(int).tolist()
        values = np.atleast_3d(_decode_picture(shape.mask or ""))
        return Patch(values[..., 0] > 0, left, top)
    if kind == "rectangle" and len(points) == 2:
        (x0, y0), (x1, y1) = points
        points = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])
    if kind in _POLYGONS and len(points) > 2:
        return Polygon((points,))
    if kind not in (*_POLYGONS, *_OPEN):
        raise InputError(f"has a shape of the type {kind!r}, which segviz does not know.")
    return None


def _find_size(document: _Document) -> tuple[int | None, int | None]:
    """Early versions state no size, but hold the picture itself."""
    if not document.image_height and (data := msgspec.json.decode(document.image_data)):
        height, width = _decode_picture(data).shape[:2]
        return height, width
    return document.image_height, document.image_width


def _decode_picture(text: str) -> Array:
    return picture.read(File("", content=base64.b64decode(text))).array
