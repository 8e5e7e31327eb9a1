"""NumPy's own files. Pickles are never opened."""

import zipfile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.io.file import File
from segviz.io.raster import DEFLATE_RATIO, Raster, check_size
from segviz.io.read_errors import read_to_end


def read(file: File) -> Raster:
    with file.open() as stream:
        if file.suffix == ".npy":
            return Raster(_read_array(stream, file.size))
        with zipfile.ZipFile(stream) as archive:
            entry = _choose_entry(archive, file)
            with archive.open(entry) as member:
                array = _read_array(member, min(entry.file_size, file.size * DEFLATE_RATIO))
                read_to_end(member)
    is_nnunet = entry.filename in ("probabilities.npy", "softmax.npy") and array.ndim == 4
    return Raster(array, "czyx" if is_nnunet else "")


def count_axes(file: File) -> int:
    """Read only the header of the array that :func:`read` would return."""
    with file.open() as stream:
        if file.suffix == ".npy":
            return len(_read_header(stream)[0])
        with zipfile.ZipFile(stream) as archive:
            return _count_axes(archive, _choose_entry(archive, file))


def _choose_entry(archive: zipfile.ZipFile, file: File) -> zipfile.ZipInfo:
    """The array that was named, or the only one with enough axes."""
    entries = {entry.filename.removesuffix(".npy"): entry for entry in archive.infolist()}
    if file.member:
        names = [name for name in entries if name == file.member]
    elif len(entries) == 1:
        names = list(entries)
    else:
        names = [name for name, entry in entries.items() if _count_axes(archive, entry) > 1]
    if len(names) != 1:
        raise InputError(
            f"holds the arrays {', '.join(entries)}. Say which is the mask, "
            f"as in {file.stem}.npz:{next(iter(entries), 'name')}."
        )
    return entries[names[0]]


def _count_axes(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> int:
    with archive.open(entry) as member:
        shape, _, _ = _read_header(member)
    return len(shape)


def _read_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    if npy.read_magic(stream) == (1, 0):
        return npy.read_array_header_1_0(stream)
    return npy.read_array_header_2_0(stream)


def _read_array(stream: IO[bytes], size: int) -> Array:
    shape, _, dtype = _read_header(stream)
    if dtype.hasobject:
        raise InputError(
            "holds pickled objects, which could run code and are never opened. "
            "Save the mask as a plain array of numbers. If it is Cellpose's _seg.npy, export the "
            "masks as PNG or TIFF: Cellpose has the options save_png and save_tif, and a File menu."
        )
    check_size(shape, dtype.itemsize, size)
    stream.seek(0)
    return np.asarray(npy.read_array(stream, allow_pickle=False))
