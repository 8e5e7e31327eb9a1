"""Telling annotation files by their content, since their suffixes say little."""

import re
from enum import Enum
from typing import Any

import msgspec

from segviz.core.errors import InputError
from segviz.io.file import CLASS_LISTS, File
from segviz.io.formats.json_files import read_json

ANNOTATION_SUFFIXES = (".json", ".geojson", ".txt")
_HEAD_BYTES = 1 << 16
_NUMBER = rb"[ \t]+[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_YOLO_LINE = rb"\W*\d+(?:\.0*)?(?:%b){%d}"
_TopLevel: Any = dict[str, msgspec.Raw] | list[dict[str, msgspec.Raw]]


class Kind(Enum):
    """The value is the name of the reader."""

    COCO = "coco"
    LABELME = "labelme"
    GEOJSON = "geojson"
    YOLO = "yolo"


_SIGNS = {
    Kind.LABELME: rb'(?s)^\W*\{(?=.*"(?:shapes|imageData)")(?=.*"(?:image[A-Z]\w+|points)")',
    Kind.GEOJSON: rb'"type"\s*:\s*"(?:Feature|FeatureCollection|Polygon|MultiPolygon)"',
    Kind.COCO: rb'(?s)^(?=.*"(?:image_id|file_name)"\s*:)(?=.*"(?:category_id|images)"\s*:)',
}


def guess_kind(file: File) -> Kind | None:
    """Judge from the start of a file, which is quick enough for every file of a folder."""
    if file.is_coco_image:
        return Kind.COCO
    if file.suffix == ".geojson":
        return Kind.GEOJSON
    if file.suffix == ".txt":
        return Kind.YOLO if _has_yolo_line(file, numbers=1) else None
    head = _read_head(file) if file.suffix == ".json" else b""
    return next((kind for kind, sign in _SIGNS.items() if re.search(sign, head)), None)


def has_yolo_polygon(file: File) -> bool:
    return _has_yolo_line(file, numbers=6)


def identify(file: File) -> Kind | None:
    """Tell what a file is that was given by name. Invalid JSON is an :class:`InputError`."""
    if file.suffix == ".txt":
        return Kind.YOLO
    if kind := guess_kind(file):
        return kind
    content = read_json(file, Any, "JSON") if file.size < _HEAD_BYTES else _read_top_level(file)
    keys = content[0] if isinstance(content, list) and content else content
    if content == [] or (isinstance(keys, dict) and keys.keys() & {"images", "image_id"}):
        return Kind.COCO
    if isinstance(keys, dict) and "features" in keys:
        return Kind.GEOJSON
    return Kind.LABELME if isinstance(keys, dict) and "shapes" in keys else None


def is_blank(file: File) -> bool:
    """Whether a file holds nothing, or just an empty list."""
    return not _read_head(file).strip(b"[] \t\r\n\xef\xbb\xbf\xff\xfe")


def is_broken_json(file: File) -> bool:
    try:
        read_json(file, msgspec.Raw, "JSON")
    except (InputError, OSError, RecursionError):
        return True
    return False


def _read_top_level(file: File) -> Any:
    return read_json(file, _TopLevel, "COCO, labelme or GeoJSON")


def _has_yolo_line(file: File, numbers: int) -> bool:
    is_list = file.stem + file.suffix in CLASS_LISTS
    return not is_list and bool(re.match(_YOLO_LINE % (_NUMBER, numbers), _read_head(file)))


def _read_head(file: File) -> bytes:
    """Without its zeros, ASCII in UTF-16 reads as it does in UTF-8."""
    try:
        with file.open() as stream:
            return stream.read(_HEAD_BYTES).replace(b"\0", b"")
    except OSError:  # which reading the file will report
        return b""
