"""GeoJSON in pixel coordinates, as QuPath exports its objects."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from segviz.core.errors import InputError
from segviz.core.notes import Note, NoteCode
from segviz.io.annotations import UNCLASSIFIED, Annotation, Annotations, number_classes
from segviz.io.file import File
from segviz.io.formats.json_files import parse_json, read_json
from segviz.io.raster import format_colour
from segviz.io.shapes import Polygon, Shape, parse_points

_KIND = "GeoJSON"
_IGNORE, _REGION = "Ignore*", "Region*"
_OPEN = ("Point", "MultiPoint", "LineString", "MultiLineString")
_Rings = list[list[list[float]]]


class _Class(msgspec.Struct):
    name: str = ""
    names: list[str] = []  # of a derived class, such as Tumor: Positive
    color: list[int] | int | None = None


class _Properties(msgspec.Struct, rename={"kind": "objectType", "children": "childObjects"}):
    name: str | int | None = None
    classification: _Class | list[str] | str | None = None
    kind: str = ""
    object_type: str = ""  # until QuPath 0.3
    children: list["_Node"] = []


class _Node(msgspec.Struct):
    """A collection, a feature or a geometry."""

    type: str
    id: Any = None
    features: list["_Node"] = []
    geometry: "_Node | None" = None
    properties: _Properties | None = None
    geometries: list["_Node"] = []
    coordinates: msgspec.Raw = msgspec.Raw(b"[]")
    plane: dict[str, int] = {}
    crs: Any = None


_Content: Any = _Node | list[_Node]


def read(file: File) -> Annotations:
    content = read_json(file, _Content, _KIND)
    roots = content if isinstance(content, list) else [content]
    if any(root.crs for root in roots):
        raise InputError("has map coordinates (a crs), but segviz needs them in pixels.")
    features = list(_list_features(roots))
    if len({_find_plane(each) for each in features}) > 1:
        raise InputError("has objects on several planes or time points. Export one at a time.")
    has_detections = any(map(_is_detection, features))
    void: list[Shape] = []
    colours: dict[str, str] = {}
    drawn, open_shapes, frames = [], 0, 0
    for feature in features:
        shapes = list(_make_shapes(feature.geometry or feature))
        parts = tuple(filter(None, shapes))
        open_shapes += len(shapes) - len(parts)
        name, colour = _find_class(feature)
        # Cells are detected within an annotation, which is exported with them.
        may_be_frame = has_detections and not _is_detection(feature)
        if name == _REGION or (may_be_frame and not name):
            frames += 1
        elif name == _IGNORE:
            void += parts
        elif parts:
            drawn.append((name or _name_unclassified(feature), parts, may_be_frame))
            colours |= {name: colour} if colour else {}
    numbers, classes = number_classes([name for name, *_ in drawn])
    return Annotations(
        source=file.name,
        grid=None,
        objects=[Annotation(numbers[name], parts, may_be_frame=x) for name, parts, x in drawn],
        classes=replace(classes, colours={numbers[x]: colours[x] for x in numbers if x in colours}),
        void=tuple(void),
        open_shapes=open_shapes,
        notes=(Note(NoteCode.FRAMING_ANNOTATIONS, {"count": frames}),) if frames else (),
    )


def _list_features(nodes: list[_Node]) -> Iterator[_Node]:
    for node in nodes:
        if node.type == "FeatureCollection":
            yield from _list_features(node.features)
            continue
        if node.type != "Feature" or (node.geometry and _get_kind(node) != "root"):
            yield node
        yield from _list_features(node.properties.children if node.properties else [])


def _get_kind(feature: _Node) -> str:
    """QuPath 0.2 wrote the kind as the id, such as PathCellObject."""
    own = feature.properties or _Properties()
    return own.kind or own.object_type or str(feature.id)[4:].removesuffix("Object").lower()


def _is_detection(feature: _Node) -> bool:
    return _get_kind(feature) in ("cell", "detection", "tile")


def _find_plane(feature: _Node) -> tuple[int, int]:
    plane = (feature.geometry or feature).plane
    return plane.get("z", 0), plane.get("t", 0)


def _find_class(feature: _Node) -> tuple[str, str]:
    """Give the name and the colour of a feature's classification, where it has them."""
    given = feature.properties and feature.properties.classification
    if not isinstance(given, _Class):
        return ": ".join(given) if isinstance(given, list) else given or "", ""
    is_rgb = isinstance(given.color, list) and len(given.color) == 3
    colour = format_colour(given.color) if is_rgb and isinstance(given.color, list) else ""
    return given.name or ": ".join(given.names), colour


def _name_unclassified(feature: _Node) -> str:
    """People often name an annotation instead of classifying it. A cell's name is its own."""
    name = feature.properties and feature.properties.name
    return str(name) if name and not _is_detection(feature) else UNCLASSIFIED


def _make_shapes(geometry: _Node) -> Iterator[Shape | None]:
    """Give nothing in the place of a shape that encloses no area."""
    polygons: list[_Rings] = []
    if geometry.type == "Polygon":
        polygons = [parse_json(geometry.coordinates, _Rings, f"{_KIND} in a Polygon")]
    elif geometry.type == "MultiPolygon":
        polygons = parse_json(geometry.coordinates, list[_Rings], f"{_KIND} in a MultiPolygon")
    elif geometry.type == "GeometryCollection":
        yield from (shape for each in geometry.geometries for shape in _make_shapes(each))
    elif geometry.type in _OPEN:
        yield None
    else:
        raise InputError(f"has a geometry of the type {geometry.type!r}, which is not GeoJSON.")
    for polygon in polygons:
        rings = [parse_points(ring) for ring in polygon]
        # A ring repeats its first point at its end.
        rings = [x[:-1] if len(x) and (x[0] == x[-1]).all() else x for x in rings]
        is_closed = bool(rings) and len(rings[0]) > 2
        yield Polygon(tuple(ring for ring in rings if len(ring) > 2)) if is_closed else None
