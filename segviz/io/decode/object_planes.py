"""Telling a stack with one plane per object from a volume of the same shape."""

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import AmbiguityError
from segviz.core.grid import format_shape
from segviz.core.messages import Option
from segviz.io.arrays import Content
from segviz.io.options import ReadOptions
from segviz.io.raster import Medium, Raster

_STACKS = {0: "CHW", -1: "HWC"}  # by the axis along which libraries stack their objects


def confirm_volume(reference: Content, options: ReadOptions) -> None:
    """Ask before planes of objects are read as slices. A poor prediction would be no evidence."""
    if not options.instances or options.get_axes("reference")[0]:
        return
    if not isinstance(reference, Raster) or not _is_volume_by_default(reference):
        return
    for axis, letters in _STACKS.items():
        if has_unrelated_planes(reference.array, axis):
            raise AmbiguityError(
                f"{reference.source} is {format_shape(reference.array.shape)}, and most of its "
                "planes share no pixel with the next. If each plane is one object, give ",
                Option("axes", letters),
                ". If it is a volume, give ",
                Option("axes", letters.replace("C", "D")),
                ".",
            )


def has_unrelated_planes(array: Array, axis: int) -> bool:
    """Whether only the last planes are empty, and most of the others miss the next one.

    Small lesions in thick slices miss each other too, but they leave empty slices between them.
    """
    planes = np.moveaxis(array, axis, 0)
    if not planes[0].any():  # as in most volumes, which then are not read in full
        return False
    planes = planes != 0
    count = np.count_nonzero(planes.any(axis=(1, 2)))
    used = planes[:count]
    if not used.any(axis=(1, 2)).all():
        return False
    is_shared = (used[:-1] & used[1:]).any(axis=(1, 2))
    return bool(2 * is_shared.sum() < len(is_shared))


def _is_volume_by_default(raster: Raster) -> bool:
    has_geometry = raster.medium is Medium.SCAN or raster.spacing is not None
    is_solid = raster.axes in ("ddd", "zyx") and min(raster.array.shape) > 1
    return is_solid and not has_geometry and raster.array.dtype.kind in "biuf"
