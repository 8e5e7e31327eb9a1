"""TIFF, with ImageJ's and OME's spacing, through tifffile."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile

from segviz.core.errors import InputError
from segviz.core.grid import MILLIMETRES_PER
from segviz.core.notes import Note, NoteCode
from segviz.io.file import File
from segviz.io.raster import Medium, Raster, check_size, parse_length_unit

Steps = dict[str, tuple[float, str]]  # by axis letter: size and unit


def read(file: File) -> Raster:
    # An OME header may name other files; only this one is read.
    with file.open() as stream, _strictly(), tifffile.TiffFile(stream, _multifile=False) as tiff:
        first = tiff.series[0]
        # Pages that were appended one by one each form a series.
        parts = [each for each in tiff.series if each.shape == first.shape]
        if len(parts) < len(tiff.series) and not tiff.series[1].keyframe.is_reduced:
            raise InputError("holds pages of different sizes. Save the mask alone.")
        check_size((len(parts), *first.shape))
        _check_complete(parts, file.size)
        array, letters = first.asarray(), first.axes
        if len(parts) > 1:
            array, letters = (
                np.stack([array, *(each.asarray() for each in parts[1:])]),
                f"I{letters}",
            )
        axes = _axes(letters, is_plain_array=tiff.is_shaped)
        steps = _ome_steps(tiff) if tiff.is_ome else _imagej_steps(tiff)
        medium = Medium.LOSSY_PICTURE if first.keyframe.compression == 7 else Medium.PICTURE
    spatial = [letter for letter in axes if letter in "zyx"]
    if not all(letter in steps for letter in spatial):
        partial = Note(NoteCode.PARTIAL_SPACING)
        return Raster(array, axes, medium, notes=(partial,) if steps else ())
    unit = steps["x"][1]
    spacing = (
        steps[each][0] * (MILLIMETRES_PER[steps[each][1]] / MILLIMETRES_PER[unit])
        for each in spatial
    )
    return Raster(array, axes, medium, spacing=tuple(spacing), unit=unit)


@contextmanager
def _strictly() -> Iterator[None]:
    """tifffile logs damage and returns what is left, such as half of the pages."""
    thread, complaints = threading.get_ident(), []

    def intercept(record: logging.LogRecord) -> bool:
        text = record.getMessage()
        is_damage = record.levelno >= logging.ERROR or any(
            word in text for word in ("missing", "failed")
        )
        if record.thread == thread and is_damage:
            complaints.append(text.rpartition("> ")[2])
        return record.thread != thread

    logger = logging.getLogger("tifffile")
    logger.addFilter(intercept)
    try:
        yield
    finally:
        logger.removeFilter(intercept)
    if complaints:
        raise ValueError(complaints[0])


def _check_complete(series: list[Any], size: int) -> None:
    for each in series:
        keyframe = each.keyframe
        if len(keyframe.dataoffsets) < np.prod(keyframe.chunked):
            raise ValueError("it has fewer strips than its size needs")
        ends = map(sum, zip(keyframe.dataoffsets, keyframe.databytecounts, strict=True))
        if max(ends) > size or (keyframe.compression == 1 and each.nbytes > 8 * size):
            raise ValueError("its data end before they should")


def _axes(letters: str, *, is_plain_array: bool) -> str:
    """Writers label a stack's pages almost anything, so a lone extra axis is depth."""
    if is_plain_array and letters.startswith("S"):  # three or four slices, taken for RGB
        letters = "Q" + letters[1:]
    axes = [letter.lower() if letter in "YXS" else "?" for letter in letters]
    extra = [axis for axis, letter in enumerate(axes) if letter == "?"]
    if len(extra) == 1:
        axes[extra[0]] = "z"
    elif extra and "Z" not in letters:
        return ""
    return "".join(
        {"Z": "z", "C": "c"}.get(letter, "n") if ours == "?" else ours
        for letter, ours in zip(letters, axes, strict=True)
    )


def _ome_steps(tiff: Any) -> Steps:
    pixels = ElementTree.fromstring(tiff.ome_metadata).findall(".//{*}Pixels")[0].attrib
    return {
        letter.lower(): (float(pixels[f"PhysicalSize{letter}"]), unit)
        for letter in "ZYX"
        if f"PhysicalSize{letter}" in pixels
        and (unit := parse_length_unit(pixels.get(f"PhysicalSize{letter}Unit", "µm")))
    }


def _imagej_steps(tiff: Any) -> Steps:
    """Without ImageJ's unit the resolution is a printer's DPI, which is no spacing."""
    metadata = tiff.imagej_metadata or {}
    across, down = tiff.pages.first.resolution
    sizes = {
        "x": 1 / (across or 1),
        "y": 1 / (down or 1),
        "z": abs(float(metadata.get("spacing", 1))),
    }
    return {
        letter: (size, unit)
        for letter, size in sizes.items()
        if (unit := parse_length_unit(str(metadata.get(f"{letter}unit", metadata.get("unit", "")))))
    }
