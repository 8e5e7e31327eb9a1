"""A plugin that lets pydicom decode the JPEG variants of scanners through imagecodecs.

pydicom's own plugins for them need further packages, while TIFF already brings imagecodecs.
"""

from typing import Any

import imagecodecs
from pydicom import uid
from pydicom.pixels.decoders.base import get_decoder

from segviz.core.errors import InputError
from segviz.io.read_errors import JPEG_END

_JPEG_SYNTAXES = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
_SYNTAXES = (*_JPEG_SYNTAXES, *uid.JPEGLSTransferSyntaxes)


def check_decoder(syntax: uid.UID) -> None:
    """Refuse a compression that cannot be decoded, by its name."""
    try:
        has_decoder = get_decoder(syntax).is_available
    except NotImplementedError:
        has_decoder = False
    if not has_decoder:
        raise InputError(
            f"is DICOM compressed as {syntax.name}, which segviz cannot decode. "
            "Export it uncompressed, or convert it to NIfTI."
        )


def is_available(syntax: str) -> bool:
    """pydicom asks this of every plugin."""
    return syntax in _SYNTAXES


def decode_frame(content: bytes, runner: Any) -> bytes:
    if JPEG_END not in content:  # the decoder would make up the rest
        raise ValueError("a frame ends before it should")
    is_jpeg = runner.transfer_syntax in _JPEG_SYNTAXES
    pixels = imagecodecs.jpeg_decode(content) if is_jpeg else imagecodecs.jpegls_decode(content)
    # The frame's own layout counts, whatever the dataset says.
    runner.set_option("bits_allocated", 8 * pixels.itemsize)
    runner.set_option("planar_configuration", 0)
    return bytes(pixels.tobytes())


for _syntax in _SYNTAXES:
    get_decoder(_syntax).add_plugin("segviz", (__name__, "decode_frame"))
