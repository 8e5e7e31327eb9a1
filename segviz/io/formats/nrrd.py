"""NRRD, through pynrrd."""

import bz2
import io
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, BinaryIO

import nrrd
import numpy as np
from isal import isal_zlib

from segviz.core.arrays import Array, Floats
from segviz.core.errors import InputError
from segviz.core.notes import Note, NoteCode
from segviz.core.segmentation import Segmentation
from segviz.io.file import File
from segviz.io.formats import slicer
from segviz.io.raster import (
    DEFLATE_RATIO,
    Medium,
    Raster,
    check_size,
    make_ras_affine,
    parse_length_unit,
)

_SPATIAL_KINDS = ("domain", "space", "none", "???")
_RATIOS = {"raw": 1, "gzip": DEFLATE_RATIO, "gz": DEFLATE_RATIO}
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    **dict.fromkeys(("gzip", "gz"), lambda: isal_zlib.decompressobj(wbits=31)),
    **dict.fromkeys(("bzip2", "bz2"), bz2.BZ2Decompressor),
}


def read(file: File) -> Raster | Segmentation:
    array, header = _read_contents(file)
    spatial = _find_spatial_axes(header, array.ndim)
    if len(spatial) not in (2, 3) or array.ndim > len(spatial) + 1:
        raise InputError(f"has {array.ndim} axes; a mask has two or three, and one for classes.")
    kinds = header.get("kinds", [""] * array.ndim)
    axes = ""
    for axis in range(array.ndim):
        if axis in spatial:
            axes += "xyz"[spatial.index(axis)]
        else:
            axes += "s" if "color" in kinds[axis] else "c"
    raster = Raster(array, axes, Medium.SCAN)
    if unit := _read_unit(header):
        spacing, affine, notes = _read_geometry(header, spatial)
        raster = replace(raster, spacing=spacing, unit=unit, affine=affine, notes=notes)
    return slicer.read_segments(raster, header) if slicer.has_segments(header) else raster


def _read_contents(file: File) -> tuple[Array, dict[str, Any]]:
    with file.open() as stream:
        # Given bytes, pynrrd would drop every non-ASCII letter of a segment's name.
        header = nrrd.read_header(line.decode(errors="replace") for line in stream)
        # Left in, pynrrd would follow it, also for an upload.
        pointers = [header.pop(key) for key in ("data file", "datafile") if key in header]
        data = file.find_data_file(pointers[0]) if pointers else file
        check_size(header["sizes"], 1, data.size * _RATIOS.get(header["encoding"], math.inf))
        with data.open() if pointers else stream as values:
            for _ in range(max(header.pop(key, 0) for key in ("line skip", "lineskip"))):
                if not values.readline():
                    raise ValueError("it skips more lines than it has")
            if header["encoding"] in _DECOMPRESSORS:
                return _read_compressed(header, values), header
            return nrrd.read_data(header, values), header


def _read_compressed(header: dict[str, Any], stream: BinaryIO) -> Array:
    """pynrrd's own way does not ask whether the checksum was reached."""
    decompressor = _DECOMPRESSORS[header["encoding"]]()
    content = io.BytesIO(decompressor.decompress(stream.read()))
    array: Array = nrrd.read_data(header | {"encoding": "raw"}, content)
    if not decompressor.eof or content.read(1):
        raise ValueError("its compressed data do not end where they should")
    return array


def _find_spatial_axes(header: dict[str, Any], ndim: int) -> list[int]:
    if "space directions" in header:
        return [axis for axis in range(ndim) if np.isfinite(header["space directions"][axis]).all()]
    kinds = header.get("kinds", ["domain"] * ndim)
    return [axis for axis in range(ndim) if kinds[axis] in _SPATIAL_KINDS]


def _read_geometry(
    header: dict[str, Any], spatial: list[int]
) -> tuple[tuple[float, ...] | None, Floats | None, tuple[Note, ...]]:
    if "space directions" not in header:
        steps = np.abs(header.get("spacings", np.full(spatial[-1] + 1, np.nan))[spatial])
        spacing = tuple(steps.tolist()) if np.isfinite(steps).all() else None
        return spacing, None, ()
    columns = np.array(header["space directions"])[spatial].T
    words = header.get("space", "").upper().split("-")
    space = "".join(word[0] for word in words) if len(words) == 3 else words[0]
    notes: tuple[Note, ...] = ()
    if space not in ("RAS", "LAS", "LPS"):
        space, notes = "LPS", (Note(NoteCode.ASSUMED_LPS),)
    affine = make_ras_affine(columns, header.get("space origin", np.zeros(3)), space)
    return tuple(np.linalg.norm(columns, axis=0).tolist()), affine, notes


def _read_unit(header: dict[str, Any]) -> str | None:
    """``None`` for a file that was never calibrated, which Fiji writes with a step of 1 pixel."""
    stated = {text for text in header.get("space units", header.get("units", [])) if text}
    if stated and stated <= {"pixel", "pixels"}:
        return None
    units = {parse_length_unit(text) for text in stated} or {"mm"}
    unit = units.pop() if len(units) == 1 else None
    if unit is None:
        raise InputError(f"states its spacing in {sorted(stated)}. Use one of m, cm, mm, µm or nm.")
    return unit
