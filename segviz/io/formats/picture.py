"""Flat pictures, through Pillow."""

import threading
import warnings
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.notes import Note, NoteCode
from segviz.io.file import File
from segviz.io.raster import DEFLATE_RATIO, Medium, Raster, check_size

_FORMATS = ("PNG", "GIF", "BMP", "JPEG", "PPM")
_MOST_SAMPLES_PER_BYTE = 8 * DEFLATE_RATIO  # a blank 1-bit PNG; the other formats pack fewer
_PIXEL_LIMIT_LOCK = threading.Lock()


def read(file: File) -> Raster:
    room = file.size * _MOST_SAMPLES_PER_BYTE
    with file.open() as stream, _open(stream, room) as picture:
        check_size(picture.size[::-1], len(picture.getbands()), room)
        picture.verify()  # Decoding skips PNG's checksums. Pillow must open the file again after.
    with file.open() as stream, _open(stream, room) as picture:
        is_lossy = picture.format in ("JPEG", "MPO")
        if not is_lossy and getattr(picture, "n_frames", 1) > 1:
            raise InputError("is an animation. Save a volume as TIFF, NIfTI or NPY.")
        decoder = picture.tile[0]
        if decoder.args in ("RGB;16B", "RGBA;16B", "LA;16B"):
            raise InputError("has 16 bits in several channels. Save it with one grey channel.")
        notes = []
        if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            ImageOps.exif_transpose(picture, in_place=True)
            notes.append(Note(NoteCode.EXIF_ROTATION))
        array, palette = _read_pixels(picture)
        if decoder.codec_name.startswith("ppm") and isinstance(decoder.args, tuple):
            # Pillow stretches a PGM's values to the full range, which would renumber labels.
            largest = decoder.args[1]
            full_range = 255 if largest < 256 else 65535
            array = np.rint(array * (largest / full_range)).astype(array.dtype)
    medium = Medium.LOSSY_PICTURE if is_lossy else Medium.PICTURE
    return Raster(array, "yxs"[: array.ndim], medium, palette=palette, notes=tuple(notes))


def _open(stream: BinaryIO, room: int) -> ImageFile.ImageFile:
    # Pillow's own limit is below a 16k² picture. It is lifted only as far as the file's size
    # warrants, because opening a GIF can already take the memory of a frame.
    with (
        _PIXEL_LIMIT_LOCK,
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
    ):
        limit = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = max(limit or 0, room)
        try:
            return Image.open(stream, formats=_FORMATS)
        except Image.DecompressionBombError:
            raise InputError(
                "is cut short: too small for the pixels that its header promises. "
                "Copy or export it again."
            ) from None
        except UnidentifiedImageError:
            raise ValueError(f"its content is none of {', '.join(_FORMATS)}") from None
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _read_pixels(picture: Image.Image) -> tuple[Array, Array | None]:
    """The values, and the palette if they are indices into one."""
    if picture.mode == "1":
        return np.asarray(picture.convert("L")), None
    if picture.mode in ("CMYK", "YCbCr"):
        return np.asarray(picture.convert("RGB")), None
    array = np.asarray(picture)
    if picture.mode == "I":
        return array.astype(np.uint16), None
    if picture.mode != "P":
        return array, None
    palette = np.resize(np.array(picture.getpalette() or [0], np.uint8), (256, 3))
    used = palette[np.flatnonzero(picture.histogram())]
    # GIF has no grey mode, so its indices are the encoder's choice.
    if picture.format == "GIF" and (used == used[:, :1]).all():
        return palette[:, 0][array], None
    return array, palette
