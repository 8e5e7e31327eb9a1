"""A batch of masks as that many cases."""

from dataclasses import replace

import numpy as np

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.grid import format_shape
from segviz.io import loading, sources
from segviz.io.match.label_encoding import LabelEncoding, ValueSummary, vote_on_values
from segviz.io.options import ROLES, ReadOptions, Role
from segviz.io.raster import Raster
from segviz.io.sources import Source


def is_batch(options: ReadOptions) -> bool:
    return "n" in _letters(options, "prediction")


def load_batch(reference: Source, prediction: Source, options: ReadOptions) -> list[Case]:
    """The side without classes may leave out the C axis, as targets for a loss do."""
    references, predictions = (
        _items(source, role, options)
        for source, role in zip((reference, prediction), ROLES, strict=True)
    )
    if len(references) != len(predictions):
        raise InputError(
            f"The batch has {len(references)} references but {len(predictions)} predictions."
        )
    items = list(zip(references, predictions, strict=True))
    masks = [loading.read_masks(*two, options) for two in items]
    changes = (
        vote_on_values([ValueSummary.of(both[side]) for both in masks], ROLES[side])
        for side in (0, 1)
    )
    for index, meanings in enumerate(zip(*changes, strict=True)):
        if stated := {str(role): each for role, each in zip(ROLES, meanings, strict=True) if each}:
            masks[index] = loading.read_masks(*items[index], options.for_case(options.roi, stated))
    ours, theirs = ([ValueSummary.of(both[side]) for both in masks] for side in (0, 1))
    encoding = LabelEncoding.of(ours, theirs, options)
    return [loading.assemble(both, encoding, options) for both in masks]


def _letters(options: ReadOptions, role: Role) -> str:
    return (options.get_axes(role)[0] or "").lower()


def _items(source: Source, role: Role, options: ReadOptions) -> list[Source]:
    content, letters = sources.read(source, f"the {role}"), _letters(options, role)
    if not isinstance(content, Raster) or content.spacing is not None:
        return [content]
    array = content.array
    if "n" not in letters:
        count = len(_letters(options, "prediction").replace("c", ""))
        return (
            [replace(content, array=each) for each in array] if array.ndim == count else [content]
        )
    if "c" in letters and array.ndim == len(letters) - 1:
        array = np.expand_dims(array, letters.index("c"))
    if array.ndim < len(letters):
        return [content]
    if array.ndim > len(letters):
        raise InputError(
            f"{content.source} is {format_shape(array.shape)}, "
            f"so axes {letters.upper()!r} do not fit it."
        )
    axis = letters.index("n")
    return [
        replace(content, array=each, axes="") for each in np.split(array, array.shape[axis], axis)
    ]
