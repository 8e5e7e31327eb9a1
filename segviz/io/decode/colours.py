"""From a picture's channels or palette to one number per pixel."""

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.segmentation import Coding

WHITE = 0xFFFFFF
VIRIDIS_ZERO = 0x440154  # the zero of Matplotlib's default colour map
SMALL_NUMBER = 48  # class numbers stay below it or close together; grey levels are spread out
_CHROMA_NOISE = 24  # how far JPEG moves the channels of a grey pixel apart
_MOST_COLOURS = 4096


def merge_channels(array: Array, *, is_lossy: bool) -> tuple[Array, Coding]:
    """Grey values where the picture is grey, and otherwise each colour as 0xRRGGBB."""
    if array.shape[-1] > 4:
        raise InputError(f"has {array.shape[-1]} colour channels; a picture has at most four.")
    if is_drawn_in_alpha(array):
        alpha = array[..., -1]
        is_one_shade = bool(np.isin(alpha, (0, alpha.max())).all())
        return (alpha > 0).view(np.uint8) if is_one_shade else alpha, Coding.GREYS
    if array.shape[-1] in (2, 4):
        array, alpha = array[..., :-1], array[..., -1:]
        # Some writers leave the alpha at 0 throughout. Without a drawing, that is an empty mask.
        if alpha.any() or (array == array[(0,) * (array.ndim - 1)]).all():
            array = np.where(alpha > 0, array, 0)
    channels = np.moveaxis(array, -1, 0)
    brightest = np.maximum.reduce(channels)
    if (brightest - np.minimum.reduce(channels)).max() <= (_CHROMA_NOISE if is_lossy else 0):
        return brightest, Coding.GREYS
    if is_lossy or array.dtype != np.uint8:
        raise _make_photograph_error()
    red, green, blue = channels.astype(np.uint32)
    return red << 16 | green << 8 | blue, Coding.COLOURS


def resolve_palette(indices: Array, palette: Array, *, by_colour: bool) -> tuple[Array, Coding]:
    """The indices, unless they are only an encoder's way of storing greys or colours."""
    used = np.flatnonzero(np.bincount(indices.ravel()))
    shades = palette[used]
    is_black, is_white = (shades == 0).all(axis=1), (shades == 255).all(axis=1)
    is_ramp = (palette == np.arange(256)[:, None]).all()
    is_plain = (is_black | is_white).all() and max(is_black.sum(), is_white.sum()) == 1
    # A class or the background may happen to be white. Then the palette goes on in colour.
    is_plain &= not ((used > 1) & (used < SMALL_NUMBER)).any()
    is_plain &= not (used[-1] < 2 and is_white[-1] and np.ptp(palette[used[-1] + 1]))
    is_black_moved = palette[0].any() and is_black.sum() == 1 and used[is_black][0] != 255  # void
    is_grey = by_colour and (shades == shades[:, :1]).all()
    if is_ramp or is_plain or is_black_moved or is_grey:
        return merge_channels(palette[indices], is_lossy=False)
    return indices, Coding.PALETTE


def is_drawn_in_alpha(array: Array) -> bool:
    """Whether transparency varies while the visible colour does not."""
    if array.shape[-1] not in (2, 4) or array[..., -1].min() == array[..., -1].max():
        return False
    visible = array[..., :-1][array[..., -1] > 0]
    return bool((visible == visible[0]).all())


def check_flat_colours(packed: Array, *, is_smooth: bool) -> None:
    if is_smooth or len(np.unique(packed[::4, ::4])) > _MOST_COLOURS:
        raise _make_photograph_error()


def _make_photograph_error() -> InputError:
    return InputError(
        "has smoothly varying colours, so it is probably a photograph, or a colour mask blurred "
        "by JPEG or resizing. Give a photograph with ",
        Option("image"),
        ", and save masks as PNG.",
    )
