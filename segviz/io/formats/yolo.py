"""YOLO's segmentation text: a line per object, with its class and its polygon."""

import numpy as np

from segviz.core.arrays import Floats
from segviz.core.drawing import ClassTable, Numbering
from segviz.core.errors import InputError
from segviz.io import tables
from segviz.io.annotations import Annotation, Annotations
from segviz.io.class_list import read_class_list
from segviz.io.file import File
from segviz.io.shapes import Polygon

_BOX = 4
_OVERSHOOT = 0.5  # of the picture. Tools leave points a little outside it.
_LARGEST_CLASS = 65_534


def read(file: File) -> Annotations:
    rows = _read_rows(file)
    if _is_table_of_pixels(list(rows.values())):
        raise InputError("is a table of pixels and not YOLO's labels. Save it as PNG or NPY.")
    # A detector's smallest masks come out with one or two points, among its polygons.
    has_polygons = any(len(row) > _BOX + 2 for row in rows.values())
    objects = []
    for line, row in rows.items():
        points, score = row[1 : len(row) - 1 + len(row) % 2].reshape(-1, 2), _find_score(row)
        if points.size == _BOX and not (has_polygons and score is not None):
            raise InputError(
                f"line {line} is a box and not a polygon. Give the labels of a segmentation "
                "dataset or model."
            )
        if len(far := row[1:][~(np.abs(row[1:] - 0.5) <= 0.5 + _OVERSHOOT)]):
            raise InputError(
                f"line {line} has the number {far[0]:g}, but "
                "YOLO's coordinates and confidences run from 0 to 1. Pixels, keypoints and track "
                "ids cannot be read."
            )
        if len(rows) == 1 and score is None and _ends_in_track_id(points):
            raise InputError(
                f"line {line} seems to end in a confidence and the track id 1. Track ids cannot "
                "be read, so save the labels with predict. If those two numbers are a point, "
                "write the last as 0.9999."
            )
        if len(points) > 2:
            objects.append(Annotation(int(row[0]), (Polygon((points,), is_relative=True),), score))
    if rows and not objects and any(_find_score(row) is None for row in rows.values()):
        raise InputError(f"line {min(rows)} has too few numbers for a polygon.")
    return Annotations(
        source=file.name,
        grid=None,
        objects=objects,
        classes=ClassTable(Numbering.YOLO, _read_names(file)),
        open_shapes=len(rows) - len(objects),
    )


def _is_table_of_pixels(rows: list[Floats]) -> bool:
    """Rows of 0 and 1 would pass for polygons through the picture's corners."""
    is_table = len(rows) > 2 and len(set(map(len, rows))) == 1
    return is_table and all(np.isin(row, (0, 1)).all() for row in rows)


def _ends_in_track_id(points: Floats) -> bool:
    """A confidence and the id 1 pass for a point on the bottom edge. Any other id is out of range.

    A traced outline starts at its top and comes back there, so that point would be a spike.
    """
    *outline, last = points[:, 1].tolist() or [0]
    if last != 1 or len(outline) < _BOX:
        return False
    top, bottom = min(outline), max(outline)
    return bool(bottom < 1 and outline[0] == top and outline[-1] < (top + bottom) / 2)


def _find_score(row: Floats) -> float | None:
    """A number that is left over after the class and the pairs is the confidence."""
    return None if len(row) % 2 else float(row[-1])


def _read_rows(file: File) -> dict[int, Floats]:
    """The numbers of each line that is not blank."""
    if file.is_absent:
        return {}
    rows = {}
    for line, text in enumerate(tables.decode_text(file).splitlines(), 1):
        if not (words := text.partition("#")[0].split()):
            continue
        try:
            row = rows[line] = np.array(words, np.float64)
        except ValueError:
            raise InputError(
                f"line {line} is not a class followed by coordinates, as in YOLO's labels: "
                f"{text[:40]!r}."
            ) from None
        if not (row[0].is_integer() and 0 <= row[0] <= _LARGEST_CLASS):
            raise InputError(f"line {line} begins with {words[0]}, which is no class number.")
    return rows


def _read_names(file: File) -> dict[int, str]:
    classes = file.find_class_list()
    try:
        return read_class_list(classes) if classes else {}
    except InputError as error:
        raise InputError("cannot name its classes. ", *error.message) from None
