"""Which axes of an array are space, and which are classes, colours or a batch."""

from dataclasses import replace

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.grid import format_shape
from segviz.core.messages import Message, Option
from segviz.io.raster import SPATIAL, Medium, Raster

_LETTERS = dict(zip("ncdhwxyz", "ncdddxyz", strict=True))


def squeeze_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(length for length in shape if length > 1)


def name_axes(raster: Raster, letters: str) -> Raster:
    """Apply the ``axes`` option."""
    axes = "".join(_LETTERS.get(letter, "?") for letter in letters.lower())
    spatial = [letter for letter in axes if letter in SPATIAL]
    if "?" in axes or len(set(letters.lower())) < len(letters) or len(spatial) not in (2, 3):
        raise InputError(
            f"cannot have the axes {letters!r}. Use N for a batch, C for classes, and two or three "
            "of D, H, W (or x, y, z, to match another file by name), such as NCHW or zyx."
        )
    if len(axes) != raster.array.ndim:
        raise InputError(
            f"is {format_shape(raster.array.shape)}, so axes {letters!r} do not fit it."
        )
    if raster.spacing is not None and len(raster.spacing) != len(spatial):
        # A stack's pages were taken for slices: keep the spacing of what is still space.
        steps = dict(
            zip(
                (i for i, old in enumerate(raster.axes) if old in SPATIAL),
                raster.spacing,
                strict=True,
            )
        )
        spacing = tuple(
            steps.get(axis, 1.0) for axis, letter in enumerate(axes) if letter in SPATIAL
        )
        raster = replace(raster, spacing=spacing, affine=None)
    return replace(raster, axes=axes, axes_question=())


def infer_axes(raster: Raster, other_shape: tuple[int, ...] | None) -> Raster:
    """Name a bare array's axes from its own shape and that of the other mask."""
    shape = raster.array.shape
    is_stack = raster.medium is Medium.PICTURE and raster.axes == "zyx"
    if is_stack and _find_class_axis(shape, other_shape) == 0:
        return name_axes(raster, "cyx")
    if raster.axes:
        return raster
    if len(shape) < 2:
        raise InputError(f"has the shape {shape}; a mask has two or three axes.")
    axes = ["d"] * len(shape)
    if (classes := _find_class_axis(shape, other_shape)) is not None:
        axes[classes] = "c"
    for axis, length in enumerate(shape):
        if length == 1 and axes.count("d") > 3:
            axes[axis] = "n"
    if axes.count("d") > 3 or ("n" in axes and "c" not in axes and _is_one_hot(raster.array)):
        guesses: Message = (Option("axes", "NCDHW"),)
        if len(shape) <= 4:
            guesses = Option("axes", "NCHW"), " or ", Option("axes", "CDHW")
        raise InputError(
            f"is {format_shape(shape)}, and which axes are space cannot be told. "
            "Name them, for example with ",
            *guesses,
            ".",
        )
    return replace(raster, axes="".join(axes))


def move_channels_last(raster: Raster) -> Raster:
    """Space first, then at most one axis of classes or colours."""
    array, axes = raster.array, raster.axes
    for axis in reversed(range(len(axes))):
        if axes[axis] not in SPATIAL and array.shape[axis] == 1:
            array, axes = array.squeeze(axis), axes[:axis] + axes[axis + 1 :]
    if "n" in axes:
        raise InputError(
            f"is a batch of {array.shape[axes.index('n')]} masks. "
            "Scoring takes a batch for both sides; to draw or explain, give one of them."
        )
    extra = [axis for axis, letter in enumerate(axes) if letter not in SPATIAL]
    if len(extra) > 1:
        raise InputError("has both colours and channels. Save one channel, or a label map.")
    if extra:
        letter = axes[extra[0]]
        is_bare = raster.medium is Medium.ARRAY and extra[0] == 2
        if (
            is_bare
            and array.dtype == np.uint8
            and array.shape[2:] in ((3,), (4,))
            and array.max() > 1
        ):
            letter = "s"
        if (
            is_bare
            and array.shape[2:] in ((3,), (4,))
            and (array[..., 1:3] == array[..., :1]).all()
        ):
            letter = "s"  # grey, as Matplotlib reads it
        array, axes = np.moveaxis(array, extra[0], -1), axes.replace(axes[extra[0]], "") + letter
    return replace(raster, array=array, axes=axes)


def _find_class_axis(shape: tuple[int, ...], other_shape: tuple[int, ...] | None) -> int | None:
    """The first or last axis, if exactly one of them is all that the other mask lacks."""
    if other_shape is None:
        return None
    long = [axis for axis, length in enumerate(shape) if length > 1]
    wanted = squeeze_shape(other_shape)
    if len(wanted) < 2 or len(long) != len(wanted) + 1:
        return None
    fits = [
        axis
        for axis in (long[0], long[-1])
        if squeeze_shape(shape[:axis] + shape[axis + 1 :]) == wanted
    ]
    return fits[0] if len(fits) == 1 else None


def _is_one_hot(array: Array) -> bool:
    core = array.squeeze()
    return core.ndim == 3 and any(np.allclose(core.sum(axis), 1, atol=1e-2) for axis in (0, 2))
