"""TIFF, with ImageJ's, OME's and nnU-Net's spacing, through tifffile."""

import json
import logging
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import msgspec
import numpy as np
import tifffile

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.grid import MILLIMETRES_PER
from segviz.core.messages import Message, Option
from segviz.core.notes import Note, NoteCode
from segviz.io.file import File
from segviz.io.raster import Medium, Raster, check_size, parse_length_unit
from segviz.io.read_errors import JPEG_END

Steps = dict[str, tuple[float, str]]  # by axis letter: size and unit
_FAX_COMPRESSIONS = (
    tifffile.COMPRESSION.CCITTRLE,
    tifffile.COMPRESSION.CCITTFAX3,
    tifffile.COMPRESSION.CCITTFAX4,
)
_FEW_CHANNELS = 4
_FEW_LEVELS = 32  # channels that stay darker are not read as probabilities
_TIFFFILE = "tifffile.py"  # in the Software tag


def read(file: File) -> Raster:
    # An OME header may name other files; only this one is read.
    with (
        file.open() as stream,
        _refuse_logged_errors(),
        tifffile.TiffFile(stream, _multifile=False) as tiff,
    ):
        if not tiff.pages.get(-1).aspage().tags:  # tifffile would end the stack before that page
            raise ValueError("its last page is lost")
        first = tiff.series[0]
        # Pages that were appended one by one each form a series.
        parts = [each for each in tiff.series if each.shape == first.shape]
        if len(parts) < len(tiff.series) and not tiff.series[1].keyframe.is_reduced:
            raise InputError("holds pages of different sizes. Save the mask alone.")
        check_size((len(parts), *first.shape))
        arrays = [_read_series(each, file.size) for each in parts]
        array, letters = arrays[0], first.axes
        if len(parts) > 1:
            array, letters = np.stack(arrays), f"I{letters}"
        array = _make_zero_black(array, first.keyframe)
        axes = _name_axes(letters, is_plain_array=tiff.is_shaped)
        question = _ask_about_pages(letters, array, tiff)
        if letters == "CYX" and not question:
            axes = "cyx"
        steps = _read_ome_steps(tiff) if tiff.is_ome else _read_imagej_steps(tiff)
        is_lossy = first.keyframe.compression == tifffile.COMPRESSION.JPEG
    medium = Medium.LOSSY_PICTURE if is_lossy else Medium.PICTURE
    # nnU-Net takes any three axes for space, and disregards the TIFF's own tags.
    if array.ndim == 3 and (spacing := _read_nnunet_spacing(file)):
        return Raster(array, "zyx", medium, spacing=spacing)
    return _add_spacing(Raster(array, axes, medium, axes_question=question), steps)


def _add_spacing(raster: Raster, steps: Steps) -> Raster:
    spatial = [letter for letter in raster.axes if letter in "zyx"]
    if not spatial or not all(letter in steps for letter in spatial):
        return replace(raster, notes=(Note(NoteCode.PARTIAL_SPACING),) if steps else ())
    unit = steps["x"][1]
    spacing = (
        steps[each][0] * (MILLIMETRES_PER[steps[each][1]] / MILLIMETRES_PER[unit])
        for each in spatial
    )
    return replace(raster, spacing=tuple(spacing), unit=unit)


@contextmanager
def _refuse_logged_errors() -> Iterator[None]:
    """tifffile logs a broken chain of pages or a lost tag as an error, and returns what is left.

    Its warnings are dropped, because valid files cause them too.
    """
    thread = threading.get_ident()
    levels: list[int] = []

    def intercept(record: logging.LogRecord) -> bool:
        if threading.get_ident() != thread:
            return True
        levels.append(record.levelno)
        return False

    logger = logging.getLogger("tifffile")
    logger.addFilter(intercept)
    try:
        yield
    finally:
        logger.removeFilter(intercept)
    if any(level >= logging.ERROR for level in levels):
        raise ValueError("some of its pages or tags are broken")


def _read_series(series: Any, file_size: int) -> Array:
    """Read all that a series declares. tifffile would leave out what is lost, or fill in zeros."""
    keyframe = series.keyframe
    # A series in one block is read without its later pages, which ImageJ may not even write.
    pages = list(series) if series.dataoffset is None else [keyframe]
    if any(page is None for page in pages) or len(series) < _count_acquired_pages(series):
        raise ValueError("it has fewer pages than it declares")
    if keyframe.compression == tifffile.COMPRESSION.NONE and series.nbytes > 8 * file_size:
        raise ValueError("its data end before they should")
    for page in pages:
        _check_strips(page, file_size)
    array: Array = series.asarray()
    if array.shape != series.shape:
        raise ValueError("its pages do not make up the shape that it declares")
    return array


def _check_strips(page: Any, file_size: int) -> None:
    keyframe = page.keyframe
    strips = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    # A zeroed entry in the table of strips is damage, except that tiles and maps may be sparse.
    if keyframe.is_tiled or keyframe.is_geotiff:
        listed = [strip for strip in strips if all(strip) or not any(strip)]
    else:
        listed = [strip for strip in strips if all(strip)]
    if len(listed) < math.prod(keyframe.chunked):
        raise ValueError("it has fewer strips than its size needs")
    if any(offset + length > file_size for offset, length in strips):
        raise ValueError("its data end before they should")
    if keyframe.compression == tifffile.COMPRESSION.JPEG:  # whose decoder accepts half a strip
        contents = page.parent.filehandle.read_segments(page.dataoffsets, page.databytecounts)
        if any(content and JPEG_END not in content for content, _ in contents):
            raise ValueError("its data end before they should")


def _count_acquired_pages(series: Any) -> int:
    """Count the pages that Micro-Manager declares: tifffile shrinks a partial stack to fit."""
    if not series.parent.is_micromanager:
        return 0
    summary = series.parent.micromanager_metadata.get("Summary", {})
    axes = ("Positions", "Frames", "Slices", "Channels")
    return math.prod(int(summary.get(axis, 1)) for axis in axes)


def _make_zero_black(array: Array, page: Any) -> Array:
    """Give a picture the values that its PNG would have."""
    # tifffile tags every boolean array WhiteIsZero, and ImageJ its masks. Both mean the numbers.
    holds_numbers = page.parent.is_imagej or page.parent.is_shaped or page.software == _TIFFFILE
    if holds_numbers and page.compression not in _FAX_COMPRESSIONS:  # which neither of them writes
        return array
    if array.dtype == bool:
        array = array * np.uint8(255)
    photometric = page.tags.valueof("PhotometricInterpretation")
    is_inverted = photometric == tifffile.PHOTOMETRIC.MINISWHITE and page.bitspersample in (1, 8)
    return ~array if is_inverted else array


def _name_axes(letters: str, *, is_plain_array: bool) -> str:
    """Writers have many letters for a stack's pages, so a lone extra axis is named depth."""
    if is_plain_array and letters.startswith("S"):  # three or four slices, taken for RGB
        letters = "Q" + letters[1:]
    names = {"Y": "y", "X": "x", "S": "s"}
    extra = [letter for letter in letters if letter not in names]
    if len(extra) == 1:
        names[extra[0]] = "z"
    elif extra and "Z" not in extra:
        return ""
    else:
        names |= {"Z": "z", "C": "c"}
    return "".join(names.get(letter, "n") for letter in letters)


def _ask_about_pages(letters: str, pages: Array, tiff: Any) -> Message:
    """What the user must settle before the pages of a mask are taken for slices."""
    count = len(pages)
    if letters == "TYX":
        return (
            f"declares its pages as {count} time points, and time is no distance. "
            "Save one file per time point, or give ",
            Option("axes", "zyx"),
            " if they are the slices of one volume.",
        )
    if letters != "CYX":
        return ()
    high = pages.max()
    if 1 < high < _FEW_LEVELS and pages.min() >= 0 and not (pages % 1).any():
        return (
            f"declares its pages as {count} channels, but holds label numbers up to {high:g}. "
            "If the pages are slices, give ",
            Option("axes", "zyx"),
            ". If they are classes, save each with 0 and 1.",
        )
    # When tifffile is told no axes, it calls the slices of a volume channels.
    has_step = "spacing" in (tiff.imagej_metadata or {}) or "PhysicalSizeZ" in (
        tiff.ome_metadata or ""
    )
    if tiff.pages.first.software == _TIFFFILE:
        # The slices of an object overlap, and classes seldom do.
        is_whole = pages.dtype.kind != "f"
        overlap = is_whole and bool((np.count_nonzero(pages, axis=0) > 1).any())
        has_numbers = is_whole and not np.isin(pages, (0, 1, 255, 65535)).all()
        if not (has_step or overlap or has_numbers or count > _FEW_CHANNELS):
            return ()
        return (
            f"declares its pages as {count} channels, as tifffile does with slices by "
            "default. Give ",
            Option("axes", "zyx"),
            " if they are slices, or ",
            Option("axes", "cyx"),
            " if they are classes.",
        )
    return ()


def _read_nnunet_spacing(file: File) -> tuple[float, ...] | None:
    if (spacing_file := file.find_spacing_file()) is None:
        return None
    try:
        with spacing_file.open() as stream:
            facts = json.load(stream)
        if not isinstance(facts, dict) or "spacing" not in facts:  # another program's file
            return None
        spacing = msgspec.convert(facts["spacing"], tuple[float, float, float])
    except ValueError:
        raise InputError(
            f"has the spacing file {spacing_file.stem}.json, which cannot be read. "
            'Write three numbers in it, as in {"spacing": [3, 0.5, 0.5]}.'
        ) from None
    return None if spacing == (1, 1, 1) else spacing  # what nnU-Net writes when it knows none


def _read_ome_steps(tiff: Any) -> Steps:
    pixels = ElementTree.fromstring(tiff.ome_metadata).findall(".//{*}Pixels")[0].attrib
    steps = {}
    for letter in "ZYX":
        unit = parse_length_unit(pixels.get(f"PhysicalSize{letter}Unit", "µm"))
        if unit and f"PhysicalSize{letter}" in pixels:
            steps[letter.lower()] = (float(pixels[f"PhysicalSize{letter}"]), unit)
    return steps


def _read_imagej_steps(tiff: Any) -> Steps:
    """Without ImageJ's unit the resolution is a printer's DPI, which is no spacing."""
    metadata = tiff.imagej_metadata or {}
    across, down = tiff.pages.first.resolution
    sizes = {
        "x": 1 / (across or 1),
        "y": 1 / (down or 1),
        "z": abs(float(metadata.get("spacing", 1))),
    }
    steps = {}
    for letter, size in sizes.items():
        unit = parse_length_unit(str(metadata.get(f"{letter}unit", metadata.get("unit", ""))))
        if unit:
            steps[letter] = (size, unit)
    return steps
