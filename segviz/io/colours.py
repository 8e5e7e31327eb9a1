"""From a picture's channels or palette to one number per pixel."""

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.segmentation import Coding

WHITE = 0xFFFFFF
_CHROMA_NOISE = 24  # how far JPEG moves the channels of a grey pixel apart
_MOST_COLOURS = 4096


def from_channels(array: Array, *, is_lossy: bool) -> tuple[Array, Coding]:
    """Grey values where the picture is grey, and otherwise each colour as 0xRRGGBB."""
    if array.shape[-1] > 4:
        raise InputError(f"has {array.shape[-1]} colour channels; a picture has at most four.")
    if array.shape[-1] in (2, 4):
        array, alpha = array[..., :-1], array[..., -1]
        if alpha.min() != alpha.max():
            visible = array[alpha > 0]
            if (visible == visible[0]).all():
                is_one_shade = bool(np.isin(alpha, (0, alpha.max())).all())
                return (alpha > 0).view(np.uint8) if is_one_shade else alpha, Coding.GREYS
            array = array * (alpha > 0)[..., None]
    channels = np.moveaxis(array, -1, 0)
    brightest = np.maximum.reduce(channels)
    if (brightest - np.minimum.reduce(channels)).max() <= (_CHROMA_NOISE if is_lossy else 0):
        return brightest, Coding.GREYS
    if is_lossy or array.dtype != np.uint8:
        raise _photograph()
    red, green, blue = channels.astype(np.uint32)
    return red << 16 | green << 8 | blue, Coding.COLOURS


def from_palette(indices: Array, palette: Array) -> tuple[Array, Coding]:
    """The indices, unless the picture is plain black and white, in whichever order."""
    used = np.flatnonzero(np.bincount(indices.ravel()))
    colours = {tuple(colour) for colour in palette[used].tolist()}
    is_plain = colours <= {(0, 0, 0), (255, 255, 255)} and len(colours) == len(used)
    if is_plain and set(used.tolist()) <= {0, 1, 255}:
        return palette[:, 0][indices], Coding.GREYS
    return indices, Coding.PALETTE


def check_flat_colours(packed: Array, *, is_smooth: bool) -> None:
    if is_smooth or len(np.unique(packed[::4, ::4])) > _MOST_COLOURS:
        raise _photograph()


def _photograph() -> InputError:
    return InputError(
        "has smoothly varying colours, so it is probably a photograph, or a colour mask blurred "
        "by JPEG or resizing. Give a photograph as --image, and save masks as PNG."
    )
