"""DICOM RT Structure Sets (PS3.3, C.8.8.5 and C.8.8.6). Nothing about the patient is read."""

from collections import defaultdict
from typing import Any

import numpy as np

from segviz.core.arrays import Floats
from segviz.core.errors import InputError
from segviz.io.raster import format_colour
from segviz.io.structure_set import Structure, StructureSet

_CLOSED = "CLOSED_PLANAR", "CLOSEDPLANAR_XOR"
_FARTHEST = 1e5  # mm
_LPS_TO_RAS = np.array([-1, -1, 1])
_UNDEFINED_LENGTH = 0xFFFFFFFF
_CUT_SHORT = "is cut short or damaged: {}. Copy or export it again."


def read(dataset: Any) -> StructureSet:
    # pydicom hands over what there is of a truncated element, which would be fewer contours.
    for element in dataset.elements():
        stated = getattr(element, "length", _UNDEFINED_LENGTH)
        if stated != _UNDEFINED_LENGTH and len(element.value or b"") < stated:
            raise InputError(_CUT_SHORT.format("it ends in the middle of its data"))
    if "StructureSetROISequence" not in dataset or "ROIContourSequence" not in dataset:
        raise InputError(_CUT_SHORT.format("it lacks its structures or their contours"))
    contours: dict[int, list[Any]] = defaultdict(list)
    colours = {}
    for item in dataset.ROIContourSequence:
        number = int(item.ReferencedROINumber)
        contours[number] += item.get("ContourSequence") or []
        if len(colour := item.get("ROIDisplayColor") or ()) == 3:
            colours[number] = format_colour(list(map(float, colour)))
    described = {int(each.ROINumber): each for each in dataset.StructureSetROISequence}
    if len(described) < len(dataset.StructureSetROISequence) or contours.keys() - described.keys():
        raise InputError(_CUT_SHORT.format("its contours and its names are numbered differently"))
    structures, left_out = [], []
    for number, roi in described.items():
        name = _get_text(roi, "ROIName") or f"ROI {number}"
        closed = [x for x in contours[number] if _get_text(x, "ContourGeometricType") in _CLOSED]
        if contours[number] and not closed:
            left_out.append(name)
            continue
        rings = tuple(ring for each in closed if len(ring := _read_points(each, name)))
        frame = _get_text(roi, "ReferencedFrameOfReferenceUID")
        structures.append(Structure(name, rings, colours.get(number, ""), frame))
    return StructureSet(structures=structures, left_out=left_out, series=list_series(dataset))


def list_series(dataset: Any) -> frozenset[str]:
    """List the series on which a structure set says that it was drawn."""
    return frozenset(
        identifier
        for frame in dataset.get("ReferencedFrameOfReferenceSequence") or ()
        for study in frame.get("RTReferencedStudySequence") or ()
        for series in study.get("RTReferencedSeriesSequence") or ()
        if (identifier := _get_text(series, "SeriesInstanceUID"))
    )


def _get_text(item: Any, keyword: str) -> str:
    """A backslash in a name makes several values of it."""
    value = item.get(keyword) or ""
    return (value if isinstance(value, str) else "\\".join(value)).strip()


def _read_points(contour: Any, name: str) -> Floats:
    # The stored text, because pydicom is slow to make an object of every number.
    element = contour.get_item("ContourData")
    text = bytes(element.value or b"" if element else b"").strip(b" \0")
    values = np.array(text.split(b"\\") if text else [], float)
    if len(values) % 3 or len(values) < 3 * int(contour.get("NumberOfContourPoints") or 0):
        raise InputError(_CUT_SHORT.format(f"a contour of {name} lacks some of its points"))
    if not (np.abs(values) < _FARTHEST).all():
        raise InputError(_CUT_SHORT.format(f"a point of {name} is no number, or over 100 m away"))
    return np.asarray(values.reshape(-1, 3) * _LPS_TO_RAS)
