"""NumPy's own files. Pickles are never opened."""

from typing import IO

import numpy as np
from numpy.lib import format as npy

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.io.file import File
from segviz.io.raster import Raster, check_size


def read(file: File) -> Raster:
    with file.open() as stream:
        return Raster(_array(stream, file.size))


def _array(stream: IO[bytes], size: int) -> Array:
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(
            "holds pickled objects, which could run code and are never opened. "
            "Save the mask as a plain array of numbers."
        )
    check_size(shape, dtype.itemsize, size)
    stream.seek(0)
    return np.asarray(npy.read_array(stream, allow_pickle=False))
