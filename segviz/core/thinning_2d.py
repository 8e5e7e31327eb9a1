"""Zhang and Suen's thinning, with scikit-image's rules and so with its skeleton, pixel for pixel.

scikit-image looks at the whole picture in every pass. Here a pass looks only at the border.
"""

from itertools import cycle

import numpy as np

from segviz.core.arrays import Array, Mask

# A pixel's code has one bit for each neighbour, clockwise from the top left.
_NEIGHBOURS = np.array([(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)])
_BITS = 1 << np.arange(8, dtype=np.uint8)
_INTERIOR = 255
_BAND_PIXELS = 50_000  # of the border, whose neighbours then stay in the processor's cache

# Two kinds of pass take turns. These are the codes of the pixels that they remove.
_BOTH = [7, 10, 15, 28, 30, 31, 40, 60, 112, 120, 124, 130, 135, 160, 193, 195, 199, 225, 240, 241]
_FIRST = [3, 6, 11, 12, 14, 131, 134, 143, 159, 161, 194, 198, 207, 227, 231, 243]
_SECOND = [24, 26, 56, 62, 63, 96, 104, 108, 126, 176, 192, 224, 248, 249, 252]
_PASSES = [np.isin(np.arange(256), _BOTH + own) for own in (_FIRST, _SECOND)]


def thin_picture(mask: Mask) -> Mask:
    """The skeleton of a mask that has an empty margin."""
    pixels, jumps = mask.flatten(), _NEIGHBOURS @ (mask.shape[1], 1)
    codes = _encode_neighbours(pixels, jumps)
    border = np.flatnonzero(pixels & (codes != _INTERIOR))
    bands = np.array_split(border, len(border) // _BAND_PIXELS + 1)
    passes, idle_passes = cycle(_PASSES), 0
    while idle_passes < len(_PASSES):
        # A pass decides on all its pixels before it removes any.
        is_removable = next(passes)
        verdicts = [is_removable.take(codes.take(band)) for band in bands]
        idle_passes = 0 if any(each.any() for each in verdicts) else idle_passes + 1
        for index, is_removed in enumerate(verdicts):
            removed, kept = bands[index].compress(is_removed), bands[index].compress(~is_removed)
            pixels[removed] = False
            bands[index] = np.concatenate([kept, *_uncover_neighbours(removed, codes, jumps)])
    return pixels.reshape(mask.shape)


def _uncover_neighbours(removed: Array, codes: Array, jumps: Array) -> list[Array]:
    """Take removed pixels out of their neighbours' codes, and list who joins the border."""
    uncovered = []
    for jump, bit in zip(jumps, _BITS, strict=True):
        neighbours = removed - jump
        before = codes.take(neighbours)
        codes[neighbours] = before & ~bit
        uncovered.append(neighbours.compress(before == _INTERIOR))
    return uncovered


def _encode_neighbours(pixels: Mask, jumps: Array) -> Array:
    """The code of each pixel of a flattened mask. The background has 0."""
    values, codes = pixels.view(np.uint8), np.zeros(len(pixels), np.uint8)
    start, stop = jumps.max(), len(pixels) - jumps.max()
    inner = codes[start:stop]
    for jump in jumps[::-1]:
        inner += inner  # shifts the bits, and needs no second array
        inner += values[start + jump : stop + jump]
    codes *= values
    return codes
