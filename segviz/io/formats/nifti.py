"""NIfTI-1 and NIfTI-2, through nibabel."""

import logging
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import nibabel
import numpy as np
from isal import igzip

from segviz.core.arrays import Array, Floats
from segviz.core.errors import InputError
from segviz.io.file import File
from segviz.io.raster import (
    DEFLATE_RATIO,
    Medium,
    Raster,
    check_size,
    format_colour,
    make_ras_affine,
)
from segviz.io.read_errors import read_to_end

_PIECE_BYTES = 1 << 22
_SCANNER = 1  # the code of a form in the scanner's own coordinates
_UNITS = {1: "m", 3: "µm"}  # by the low bits of xyzt_units; 2 is mm, and so is "unknown"
_GEOMETRY_FIELDS = (
    "pixdim", "xyzt_units", "qform_code", "quatern_b", "quatern_c", "quatern_d", "qoffset_x",
    "qoffset_y", "qoffset_z", "sform_code", "srow_x", "srow_y", "srow_z",
)  # fmt: skip


def read(file: File) -> Raster:
    is_packed = file.suffix.endswith(".gz")
    with file.open() as raw, igzip.open(raw) if is_packed else raw as stream:
        start = stream.read(540)
        is_second = nibabel.Nifti2Header.may_contain_header(start)
        kind: Any = nibabel.Nifti2Image if is_second else nibabel.Nifti1Image
        stream.seek(0)
        # Unchecked at first: nibabel's check replaces a spacing of 0 by 1 without telling.
        header = kind.header_class.from_fileobj(stream, check=False)
        stated_sizes = np.abs(header["pixdim"][1:4]).astype(float)
        header.check_fix(logger=_make_silent_logger())
        shape = header.get_data_shape()
        room = file.size * (DEFLATE_RATIO if is_packed else 1)
        check_size(shape, header.get_data_dtype().itemsize, room)
        if header.get_data_offset() < header.sizeof_hdr:
            raise InputError("is a header without its data. Save it as one .nii or .nii.gz file.")
        array = _read_voxels(stream, header)
        read_to_end(stream)
    return _make_raster(array, header, stated_sizes)


def convert_image(image: Any) -> Raster:
    """Read an image of nibabel as its NIfTI file would be read."""
    array = np.asarray(image.dataobj)
    # The new image's header takes up any change to the affine, which leaves the caller's alone.
    header: Any = nibabel.Nifti2Image(array, image.affine, dtype=np.uint8).header
    if isinstance(image.header, nibabel.Nifti1Header):
        header = type(image)(array, image.affine, image.header).header
    return _make_raster(array, header, np.abs(header["pixdim"][1:4]).astype(float))


def _make_raster(array: Array, header: Any, stated_sizes: Floats) -> Raster:
    shape = array.shape
    if array.ndim > 4:
        array = array.squeeze(tuple(axis for axis in range(3, array.ndim) if shape[axis] == 1))
    if not 2 <= array.ndim <= 4:
        raise InputError(f"has {array.ndim} axes; a mask has two or three, and one for classes.")
    spacing, affine, doubt = _read_geometry(header, stated_sizes[: array.ndim])
    affine, other_affine = _rank_forms(header, affine, min(array.ndim, 3))
    names, colours = _read_label_table(header)
    return Raster(
        array,
        "xyzc"[: array.ndim],
        Medium.SCAN,
        spacing=spacing,
        unit=_UNITS.get(int(header["xyzt_units"]) & 7, "mm"),
        affine=affine,
        other_affine=other_affine,
        names=names,
        colours=colours,
        doubt=doubt,
        nifti_geometry=tuple((field, header[field].tolist()) for field in _GEOMETRY_FIELDS),
    )


def _read_voxels(stream: Any, header: Any) -> Array:
    """Straight into the array: nibabel's own way holds a compressed file's data twice."""
    array = np.empty(header.get_data_shape(), header.get_data_dtype(), order="F")
    stream.seek(header.get_data_offset())
    target = array.T.reshape(-1).view(np.uint8)
    for piece in np.array_split(target, len(target) // _PIECE_BYTES + 1):
        if stream.readinto(piece.data) < len(piece):
            raise EOFError("it ends before its last voxel")
    return np.asarray(nibabel.volumeutils.apply_read_scaling(array, *header.get_slope_inter()))


def _make_silent_logger() -> logging.Logger:
    logger = logging.getLogger(__name__)
    logger.disabled = True
    return logger


def _read_geometry(
    header: Any, sizes: Floats
) -> tuple[tuple[float, ...] | None, Floats | None, str]:
    """The spacing, the affine, and any doubt about the spacing."""
    has_sizes = bool((np.isfinite(sizes) & (sizes > 0)).all())
    if not header["sform_code"] and not (header["qform_code"] and has_sizes):
        spacing = tuple(sizes.tolist()) if has_sizes else None
        return spacing, None, ""
    stored = header.get_best_affine()
    affine = make_ras_affine(stored[:3, : len(sizes)], stored[:3, 3], "RAS")
    steps = np.linalg.norm(affine[:3, : len(sizes)], axis=0)
    if has_sizes and np.allclose(steps, sizes, rtol=1e-3, atol=0):
        return tuple(sizes.tolist()), affine, ""
    # All ones is what writers leave in the field that they did not set.
    if not has_sizes or (sizes == 1).all():
        return tuple(steps.tolist()), affine, ""
    if np.allclose(steps, 1):
        affine[:3, : len(sizes)] *= sizes
        return tuple(sizes.tolist()), affine, ""
    first, second = ("×".join(f"{step:.4g}" for step in each) for each in (sizes, steps))
    return tuple(steps.tolist()), affine, f"states two spacings: {first} (pixdim), {second} (sform)"


def _rank_forms(
    header: Any, sform: Floats | None, ndim: int
) -> tuple[Floats | None, Floats | None]:
    """The affine to go by, and the other if the header has two. Tools differ in their choice."""
    if not (header["sform_code"] and header["qform_code"]):
        return sform, None
    try:
        stored = header.get_qform()
        qform = make_ras_affine(stored[:3, :ndim], stored[:3, 3], "RAS")
    except ValueError:  # a broken qform does no harm beside an sform
        return sform, None
    # An sform without the voxel size was never set. ITK passes it over, unless it is the scanner's.
    is_unset = _has_unit_steps(header.get_sform(), ndim) and not _has_unit_steps(qform, ndim)
    return (qform, sform) if is_unset and header["sform_code"] != _SCANNER else (sform, qform)


def _has_unit_steps(affine: Floats, ndim: int) -> bool:
    return np.allclose(np.linalg.norm(affine[:3, :ndim], axis=0), 1, rtol=1e-3)


def _read_label_table(header: Any) -> tuple[dict[int, str], dict[int, str]]:
    """Names and colours from the XML label table that TotalSegmentator and Workbench write."""
    names, colours = {}, {}
    for extension in header.extensions:
        content = extension.content.rstrip(b"\0")
        if b"<LabelTable" not in content:
            continue
        for entry in ElementTree.fromstring(content).iter("Label"):
            label = int(entry.attrib["Key"])
            names[label] = (entry.text or "").strip()
            with suppress(KeyError):
                channels = [float(entry.attrib[key]) for key in ("Red", "Green", "Blue")]
                colours[label] = format_colour(channels, 255)
    names.pop(0, None)
    return names, colours
