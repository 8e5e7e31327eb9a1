"""ITK's MetaImage. SimpleITK reads only from paths, and an upload must stay off the disk."""

import math
import zlib
from typing import BinaryIO

import numpy as np

from segviz.core.errors import InputError
from segviz.io.file import File
from segviz.io.raster import DEFLATE_RATIO, Medium, Raster, check_size, make_ras_affine

_TYPES = {
    "CHAR": "i1", "UCHAR": "u1", "SHORT": "i2", "USHORT": "u2", "INT": "i4", "UINT": "u4",
    "LONG": "i4", "ULONG": "u4", "LONG_LONG": "i8", "ULONG_LONG": "u8",
    "FLOAT": "f4", "DOUBLE": "f8",
}  # fmt: skip


def read(file: File) -> Raster:
    with file.open() as stream:
        header = _read_header(stream)

        def parse_numbers(*keys: str, default: list[float]) -> list[float]:
            stated = next((header[key] for key in keys if key in header), None)
            return default if stated is None else [float(word) for word in stated.split()]

        def is_set(*keys: str) -> bool:
            return any(header.get(key, "").lower() == "true" for key in keys)

        shape = [int(word) for word in header["DimSize"].split()]
        ndim, channels = len(shape), int(header.get("ElementNumberOfChannels", 1))
        if ndim not in (2, 3):
            raise InputError(f"has {ndim} axes; a mask has two or three.")
        order = ">" if is_set("BinaryDataByteOrderMSB", "ElementByteOrderMSB") else "<"
        dtype = np.dtype(
            order + _TYPES[header["ElementType"].removeprefix("MET_").removesuffix("_ARRAY")]
        )
        is_local = header["ElementDataFile"].upper() == "LOCAL"
        data = file if is_local else file.find_data_file(header["ElementDataFile"])
        is_packed = is_set("CompressedData")
        room = data.size * DEFLATE_RATIO if is_packed else data.size
        check_size((*shape, channels), dtype.itemsize, room)
        if header.get("BinaryData", "true").lower() != "true":
            raise InputError("holds its values as text. Save it with binary data.")
        size = math.prod(shape) * channels * dtype.itemsize
        with stream if is_local else data.open() as values:
            if skipped := int(header.get("HeaderSize", 0)):
                values.seek(data.size - size if skipped < 0 else skipped)
            content = _inflate(values.read(), size) if is_packed else values.read(size)
    array = np.frombuffer(content, dtype).reshape(*shape[::-1], channels)
    spacing = parse_numbers("ElementSpacing", "ElementSize", default=[1.0] * ndim)
    matrix = parse_numbers(
        "TransformMatrix", "Rotation", "Orientation", default=np.eye(ndim).ravel().tolist()
    )
    origin = parse_numbers("Offset", "Origin", "Position", default=[0.0] * ndim)
    return Raster(
        array.transpose(*reversed(range(ndim)), ndim),
        "xyz"[:ndim] + "c",
        Medium.SCAN,
        spacing=tuple(spacing),
        affine=make_ras_affine(np.reshape(matrix, (ndim, ndim)).T * spacing, np.array(origin)),
    )


def _read_header(stream: BinaryIO) -> dict[str, str]:
    header: dict[str, str] = {}
    while "ElementDataFile" not in header:
        # ITK writes the bytes of any locale. Escaped, they still find the data file that they name.
        line = stream.readline(1 << 16).decode(errors="surrogateescape")
        key, equals, value = line.partition("=")
        if not line or (line.strip() and not equals):
            raise ValueError("its header ends early")
        header[key.strip()] = value.strip()
    return header


def _inflate(packed: bytes, size: int) -> bytes:
    inflater = zlib.decompressobj(wbits=47)  # zlib or gzip
    content = inflater.decompress(packed, size + 1)
    if not inflater.eof:
        raise ValueError("its compressed data do not end where they should")
    return content
