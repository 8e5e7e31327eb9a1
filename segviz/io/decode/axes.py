"""Which axes of an array are space, and which are classes, colours or a batch."""

from dataclasses import replace
from typing import TypeGuard

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.grid import format_shape
from segviz.core.messages import Message, Option
from segviz.io.arrays import Content
from segviz.io.decode.softmax import holds_classes
from segviz.io.raster import SPATIAL, Medium, Raster
from segviz.io.read_errors import name_source

_LETTERS = dict(zip("ncdhwxyz", "ncdddxyz", strict=True))
_DARKEST_COLOUR = 64  # of Pascal VOC's palette; the labels of a thin volume stay below it
Shape = tuple[int, ...]


def squeeze_shape(shape: Shape) -> Shape:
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
        raster = replace(raster, spacing=spacing, affine=None, nifti_geometry=())
    return replace(raster, axes=axes, axes_question=())


def infer_both_axes(reference: Content, prediction: Content) -> tuple[Content, Content]:
    """Name the axes of two masks. The reference's are named first, and the prediction follows."""
    if is_batch(reference, prediction):
        raise InputError(
            f"{reference.source} and {prediction.source} are batches, where one case belongs. "
            "Give one item of each, or give the two batches by themselves to be scored."
        )
    if _is_open(reference):
        space = _suggest_space(reference, prediction)
        with name_source(reference.source):
            named = infer_axes(reference, space)
        if _is_bare(prediction) and not reference.axes and _has_same_layout(named, prediction):
            prediction = replace(prediction, axes=named.axes)
        reference = named
    if _is_open(prediction):
        with name_source(reference.source):
            space = reference.grid.shape
        with name_source(prediction.source):
            prediction = infer_axes(prediction, space)
    return reference, prediction


def is_batch(reference: Content, prediction: Content) -> bool:
    """Whether two bare arrays hold one case for each step along their first axis."""
    if not (_is_bare(reference) and _is_bare(prediction)):
        return False
    small, large = sorted((reference.array, prediction.array), key=np.ndim)
    if large.ndim not in (4, 5) or small.ndim < large.ndim - 1 or 1 in (len(small), len(large)):
        return False
    lacks_first, lacks_second = (_drop_axis(large.shape, axis) == small.shape for axis in (0, 1))
    if lacks_first != lacks_second:
        return lacks_second
    if small.shape == large.shape and _find_channels(reference) == 0:
        return False
    return _looks_like_batch(reference) or _looks_like_batch(prediction)


def infer_axes(raster: Raster, space: Shape | None) -> Raster:
    """Name a bare array's axes. ``space`` is the shape of the other mask without its channels."""
    if not _is_open(raster):
        return raster
    shape = raster.array.shape
    if len(shape) < 2:
        raise InputError(f"has the shape {shape}; a mask has two or three axes.")
    channels = None
    if space is None or squeeze_shape(space) != squeeze_shape(shape):
        fits = _list_lacking_axes(shape, space)
        channels = fits[0] if len(fits) == 1 else _find_channels(raster)
        if len(fits) != 1 and _looks_like_batch(raster):
            raise _make_batch_error(shape[0])
    if raster.axes:
        return raster if channels is None else name_axes(raster, "yxc" if channels else "cyx")
    axes = ["c" if axis == channels else "d" for axis in range(len(shape))]
    for axis, length in enumerate(shape):
        if length == 1 and axes.count("d") > 3:
            axes[axis] = "n"
    if axes.count("d") > 3:
        guesses: Message = (Option("axes", "NCDHW"),)
        if len(shape) <= 4:
            guesses = Option("axes", "NCHW"), " or ", Option("axes", "CDHW")
        raise InputError(
            f"is {format_shape(shape)}, and segviz cannot tell which axes are spatial. "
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
        raise _make_batch_error(array.shape[axes.index("n")])
    extra = [axis for axis, letter in enumerate(axes) if letter not in SPATIAL]
    if len(extra) > 1:
        raise InputError("has both colours and channels. Save one channel, or a label map.")
    if extra:
        letter, array = axes[extra[0]], np.moveaxis(array, extra[0], -1)
        axes = axes.replace(letter, "")
        may_be_picture = raster.medium is Medium.ARRAY and extra[0] == 2 and _has_rgb_shape(array)
        if may_be_picture and (_is_grey(array) or (array.dtype == np.uint8 and array.max() > 1)):
            letter, array = "s", array.astype(np.uint8) if array.dtype == bool else array
        axes += letter
    return replace(raster, array=array, axes=axes)


def _is_bare(content: Content) -> TypeGuard[Raster]:
    return isinstance(content, Raster) and not content.axes


def _is_open(content: Content) -> TypeGuard[Raster]:
    """Whether any axis may hold channels. The pages of a TIFF are slices only by default."""
    return isinstance(content, Raster) and (
        not content.axes or (content.medium is Medium.PICTURE and content.axes == "zyx")
    )


def _suggest_space(reference: Raster, prediction: Content) -> Shape | None:
    """What the prediction says of the reference's shape without its channels, if anything."""
    if not _is_open(prediction):
        with name_source(prediction.source):
            return prediction.grid.shape
    shape, other_shape = reference.array.shape, prediction.array.shape
    with name_source(prediction.source):
        theirs = _find_channels(prediction)
    space = other_shape if theirs is None else _drop_axis(other_shape, theirs)
    if squeeze_shape(shape) != squeeze_shape(other_shape):
        return shape if _list_lacking_axes(other_shape, shape) else space
    with name_source(reference.source):
        ours = _find_channels(reference)
    if ours is None and theirs is not None and not _is_picture(prediction):
        witness, axis = prediction, theirs
    elif ours is not None and theirs is None and _is_picture(reference):
        witness, axis = reference, ours
    else:
        return None
    if not reference.array.any():  # An empty reference fits either reading.
        return space
    letters = "HWC" if axis == witness.array.ndim - 1 else "CHW"
    if witness.array.ndim > 3:
        letters = "NCHW" if axis == 1 else letters.replace("H", "DH")
    volume = letters.replace("C", "D") if witness.array.ndim == 3 else None
    raise InputError(
        f"Both masks are {format_shape(shape)}, but only {witness.source} seems to have channels. "
        "If both have channels, give ",
        Option("axes", letters),
        ". If both are volumes, name their axes with ",
        Option("axes", volume),
        ".",
    )


def _has_same_layout(reference: Raster, prediction: Raster) -> bool:
    """Whether both have one shape, and the prediction shows no channels of its own."""
    with name_source(prediction.source):
        is_same_shape = reference.array.shape == prediction.array.shape
        return is_same_shape and "c" in reference.axes and _find_channels(prediction) is None


def _list_channel_places(shape: Shape) -> list[int]:
    """The axes where libraries put channels: first, last, or after the axis of a batch."""
    long = [axis for axis, length in enumerate(shape) if length > 1]
    if len(long) < 3:
        return []
    return [long[0], long[-1]] if len(long) == 3 else [long[0], long[1], long[-1]]


def _list_lacking_axes(shape: Shape, space: Shape | None) -> list[int]:
    return [
        axis
        for axis in _list_channel_places(shape)
        if space is not None and squeeze_shape(_drop_axis(shape, axis)) == squeeze_shape(space)
    ]


def _find_channels(raster: Raster) -> int | None:
    """The axis whose own values show that it holds colours or classes."""
    array, lengths = raster.array, sorted(squeeze_shape(raster.array.shape))
    if array.dtype.kind not in "biuf" or not (places := _list_channel_places(array.shape)):
        return None
    if _is_picture(raster):
        return places[-1]
    if len(lengths) == 3:  # A sheet across a volume sums to 1 as well.
        places = [axis for axis in places if array.shape[axis] < max(lengths[1], 5)]
    found = [axis for axis in places if holds_classes(array, axis)]
    if len(found) > 1:
        raise InputError(
            f"is {format_shape(array.shape)}, and sums to 1 along more than one axis. "
            "Say which one holds the classes with ",
            Option("axes"),
            ", such as CHW or HWC.",
        )
    return found[0] if found else None


def _looks_like_batch(raster: Raster) -> bool:
    shape = raster.array.shape
    if len(shape) not in (4, 5) or shape[0] == 1 or len(squeeze_shape(shape[2:])) < 2:
        return False
    channels = _find_channels(raster)
    return channels == 1 or (shape[1] == 1 and channels != 0)


def _is_picture(raster: Raster) -> bool:
    array = raster.array.squeeze()
    if raster.axes or not _has_rgb_shape(array):
        return False
    if array.dtype == np.uint8 and array.max() >= _DARKEST_COLOUR:
        if _may_be_slices(array):
            raise InputError(
                f"is {format_shape(array.shape)} and holds only 0 and 255, so it may be a thin "
                "volume or a colour picture. For a volume, give ",
                Option("axes", "HWD"),
                ". For colours, give ",
                Option("axes", "HWC"),
                ".",
            )
        return True
    return _is_grey(array) and (bool((array[..., 3:] == 1).all()) or not array.any())


def _may_be_slices(array: Array) -> bool:
    """Binary slices of one object share a core, which is white, and differ around it."""
    if not np.isin(array, (0, 255)).all():
        return False
    patterns = set(np.unique(np.packbits(array, axis=-1, bitorder="little")).tolist())
    return {0, 2 ** array.shape[-1] - 1} <= patterns and len(patterns) > 3


def _has_rgb_shape(array: Array) -> bool:
    return array.shape[2:] in ((3,), (4,))


def _is_grey(array: Array) -> bool:
    if array.shape[-1] == 4 and array.dtype.kind != "f" and array.max() == 1 > array[..., 0].max():
        return False  # The fourth of four classes; only floats write full alpha as 1.
    parts = array[::8, ::8], array  # A few pixels rule out most thin volumes.
    return all(np.array_equal(part[..., 0], part[..., at]) for part in parts for at in (1, 2))


def _drop_axis(shape: Shape, axis: int) -> Shape:
    return shape[:axis] + shape[axis + 1 :]


def _make_batch_error(count: int) -> InputError:
    return InputError(
        f"is a batch of {count} masks. "
        "Scoring takes a batch for both sides; to draw or explain, give one of them."
    )
