"""Whether the values along an axis sum to 1, as those of a softmax or a one-hot mask do."""

import numpy as np

from segviz.core.arrays import Array, Mask
from segviz.core.region import Region

_ROUNDING = 0.05  # half precision, 8 bits and resampling leave as much
_NEARLY_ALL = 0.95
_SAMPLES_PER_AXIS = 16


def is_softmax(channels: Array, white: float = 1) -> bool:
    """Whether the last axis sums to ``white`` on nearly all pixels that are not padding."""
    sums = _sum_channels(channels, white)
    is_one = np.abs(sums - 1) <= _ROUNDING
    count = np.count_nonzero(is_one)
    if count >= _NEARLY_ALL * sums.size:
        return True
    used = Region.of_mask(sums != 0)
    if not used.size:
        return True  # Zeros must not pass for evidence that the channels are independent.
    if count < _NEARLY_ALL * used.size:
        return False
    if (channels[is_one].max(axis=-1) < (1 - 2 * _ROUNDING) * white).any():
        return True  # Only a softmax shares a pixel so exactly, whatever the shape of its zeros.
    # With only 0 and 1, the zeros may as well be the background of independent channels.
    first = channels[used.box][..., 0] != 0
    if count < _NEARLY_ALL * first.size or not first.any():
        return False
    return 2 * first.size > sums.size or _is_surrounding(first)


def holds_classes(array: Array, axis: int) -> bool:
    """Like :func:`is_softmax`, for an array that is most likely a plain volume."""
    channels = np.moveaxis(array, axis, -1)
    # A few columns rule out a volume, which then is never read in full.
    steps = tuple(slice(None, None, -(-side // _SAMPLES_PER_AXIS)) for side in channels.shape[:-1])
    sample = channels[steps]
    is_grey = array.dtype in (np.uint8, np.uint16) and sample.max() >= 32
    white = np.iinfo(array.dtype).max if is_grey else 1
    sums = _sum_channels(sample, white)
    ones, used = np.count_nonzero(np.abs(sums - 1) <= _ROUNDING), np.count_nonzero(sums)
    is_likely = 2 * ones > used and (2 * used > sums.size or bool(sample[..., 0].any()))
    return bool(is_likely) and is_softmax(channels, white)


def _sum_channels(channels: Array, white: float) -> Array:
    with np.errstate(invalid="ignore", over="ignore"):
        sums = channels.sum(axis=-1, dtype=np.float32) / np.float32(white)
    return np.asarray(np.nan_to_num(sums, copy=False))


def _is_surrounding(mask: Mask) -> bool:
    """Whether a mask reaches every side of its array and leaves room for something else."""
    return not mask.all() and Region.of_mask(mask).mask().shape == mask.shape
