"""Whether an array's values look like labels, a mask with soft edges, or an image."""

import math
from enum import Enum, auto

import numpy as np
import scipy

from segviz.core.arrays import Array, find_sparse
from segviz.core.run_lengths import find_storage_order

_SAMPLE_VOXELS = 1 << 21
_GLANCE_VOXELS = 1 << 16  # in fewer, every thirteenth row says too little
_RIM = 3  # pixels either side of an edge that resizing or compression may blur
_DARK, _BRIGHT = 1 / 8, 7 / 8  # as shares of white; what lies between is grey
_FADED_WHITE = 0.75  # what resizing leaves of a thin line's white
_GENTLE_STEP = 2  # an image changes by no more from most pixels to the next


class Texture(Enum):
    LABELS = auto()
    SOFT_MASK = auto()
    SMOOTH = auto()


def classify_texture(array: Array, white: float, few: int, *, is_lossy: bool = False) -> Texture:
    """Up to ``few`` values are labels, unless they form a rim between black and ``white``."""
    sample = _take_sample(array)
    values, _ = _count_values(sample)
    if not is_lossy and len(values) > few and _is_flat(sample):
        return Texture.LABELS
    # Light compression leaves a few values at both ends, and none between.
    is_noisy = (values > white * _BRIGHT).sum() > 2 and not _is_grey(values / white).any()
    if is_noisy and values[-1] <= white and not _is_flat(sample):
        return Texture.SOFT_MASK
    if len(values) > 3 - is_lossy and _is_soft_mask(
        sample, white, is_lossy or len(values) > few, 0.85 if is_lossy else 0.97
    ):
        return Texture.SOFT_MASK
    return Texture.SMOOTH if is_lossy or len(values) > few else Texture.LABELS


def classify_rough_reference(array: Array, white: float) -> Texture:
    """A reference with many values and no flat regions is an image, unless it is one of these."""
    sample = _take_sample(array)
    level = sample.astype(np.float32) / white
    # Thin lines lose their white when they are resized, but all of their grey stays beside pure
    # black. A model's map has a haze around its lines instead.
    marked = level > _DARK
    is_near_black = scipy.ndimage.minimum_filter(level, 2 * _RIM + 1) <= 0
    is_lines = level.max() >= _FADED_WHITE and marked.mean() < 0.5
    if is_lines and is_near_black[_is_grey(level)].mean() >= 0.9:
        return Texture.SOFT_MASK
    # In an image, neighbours are alike. Among shuffled labels they are not.
    is_shuffled = np.median(np.abs(np.diff(level))) > np.ptp(np.percentile(level, [25, 75])) / 2.5
    return Texture.LABELS if is_shuffled else Texture.SMOOTH


def is_mostly_flat(array: Array) -> bool:
    """A glance at a large array: whether hardly any voxel differs from the next."""
    if array.size < _GLANCE_VOXELS or array.dtype.itemsize > 2:
        return False
    lines = array.transpose(find_storage_order(array))[(slice(None, None, 13),) * (array.ndim - 1)]
    return bool(np.count_nonzero(lines[..., 1:] != lines[..., :-1]) < 0.03 * lines.size)


def _take_sample(array: Array) -> Array:
    """A block of bounded size around the brightest voxel, where an edge is sure to be."""
    if array.size <= _SAMPLE_VOXELS:
        return array
    if array.flags.f_contiguous:
        array = array.T
    side = math.ceil(_SAMPLE_VOXELS ** (1 / array.ndim))
    peak = np.unravel_index(array.argmax(), array.shape)
    starts = (
        max(0, min(at - side // 2, n - side)) for at, n in zip(peak, array.shape, strict=True)
    )
    return array[tuple(slice(start, start + side) for start in starts)]


def _count_values(array: Array) -> tuple[Array, Array]:
    """Give the values that occur, ascending, and the voxels of each."""
    if array.dtype.kind == "u" and array.itemsize <= 2 and array.size:
        flat = array.ravel("K")  # Counting is far faster than sorting, and a mask has few runs.
        starts = np.append(0, find_sparse(flat[1:] != flat[:-1]) + 1)
        sizes = np.bincount(flat.take(starts), np.diff(starts, append=flat.size))
        return np.flatnonzero(sizes), sizes[sizes > 0]
    array = array.astype(np.float32) if array.itemsize < 4 else array  # which NumPy sorts faster
    return np.unique(array, return_counts=True)


def _is_grey(level: Array) -> Array:
    return (level > _DARK) & (level < _BRIGHT)


def _is_flat(array: Array) -> bool:
    """Most values fill patches that meet in steps, or stand alone on the background."""
    shape = tuple(max(length - 1, 1) for length in array.shape)
    here = array[tuple(map(slice, shape))].ravel()
    changes = np.zeros(len(here), bool)
    steps = gentle = from_background = 0
    for axis in np.flatnonzero(np.array(array.shape) > 1):
        shifted = [slice(length) for length in shape]
        shifted[axis] = slice(1, None)
        ahead = array[tuple(shifted)].ravel()
        differs = ahead != here
        changes |= differs
        at = find_sparse(differs)
        sides = here.take(at), ahead.take(at)
        low, high = np.minimum(*sides), np.maximum(*sides)
        steps += len(low)
        gentle += int(np.count_nonzero(high - low <= _GENTLE_STEP))
        from_background += int(np.count_nonzero((low == 0) & (high > _GENTLE_STEP)))
    shares = _measure_shares(here, here.take(find_sparse(changes)))
    is_patchy = np.median(shares) >= 0.2 and gentle < 0.9 * steps
    return bool(is_patchy or from_background > 0.6 * steps)


def _measure_shares(array: Array, others: Array) -> Array:
    """For each value that occurs, give the share of its voxels that are not among the others."""
    (values, sizes), (other_values, other_sizes) = _count_values(array), _count_values(others)
    rest = sizes.copy()
    rest[np.searchsorted(values, other_values)] -= other_sizes.astype(rest.dtype)
    return np.asarray(rest / sizes)


def _is_soft_mask(array: Array, white: float, has_many_values: bool, share: float) -> bool:
    """Nearly all black or white, and this share of what lies between keeps to the edge."""
    level = array.astype(np.float32) / white
    middling = _is_grey(level)
    if not _FADED_WHITE <= level.max() <= 1 or middling.mean() > 0.4:
        return False
    side = 2 * _RIM + 1 if has_many_values else 3
    darkest, brightest = (
        scipy.ndimage.minimum_filter(level, side),
        scipy.ndimage.maximum_filter(level, side),
    )
    if has_many_values:
        at_edge = (darkest < 0.5) & (brightest > 0.5)
        return not middling.any() or bool(at_edge[middling].mean() >= share)
    # A few grey levels are classes, unless each is a step on the way from black to white.
    between = (level > 0) & (level < 1)
    on_slope = (darkest < level) & (brightest > level)
    return bool(middling.any() and on_slope[between].mean() >= 0.8)
