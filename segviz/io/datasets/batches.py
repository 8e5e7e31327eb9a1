"""A batch of masks as that many cases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from segviz.core.errors import InputError
from segviz.core.grid import format_shape
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.decode.axes import is_batch
from segviz.io.file import File
from segviz.io.formats.arrays import count_axes
from segviz.io.options import ROLES, ReadOptions, Role
from segviz.io.raster import Raster
from segviz.io.read_errors import report_unreadable
from segviz.io.sources import ArraySource, FileSource, MaskSource


def split_batches(inputs: Sequence[CaseInputs], options: ReadOptions) -> Iterator[CaseInputs]:
    """Yield a case per item of a batch, and else the inputs as given."""

    @cache  # so that all models share the items of the reference
    def split(source: MaskSource | None, role: Role) -> Sequence[MaskSource | None]:
        return _split_batch(source, role, options) if source else [None]

    split_images = cache(_split_images)
    for whole in inputs:
        if not _holds_batches(whole, options):
            yield whole
            continue
        references = split(whole.reference, "reference")
        predictions = split(whole.prediction, "prediction")
        if len(references) != len(predictions):
            raise InputError(
                f"The batch has {len(references)} references but {len(predictions)} predictions."
            )
        if len(references) == 1:
            yield replace(whole, reference=references[0], prediction=predictions[0])
            continue
        images = split_images(whole.image, len(references))
        items = zip(references, predictions, images, strict=True)
        for index, (reference, prediction, image) in enumerate(items):
            yield replace(
                whole, case=str(index), reference=reference, prediction=prediction, image=image
            )


def _holds_batches(inputs: CaseInputs, options: ReadOptions) -> bool:
    if any(_get_letters(options, role) for role in ROLES):
        return "n" in _get_letters(options, "prediction")
    if inputs.reference is None or inputs.prediction is None:
        return False
    with suppress(InputError):  # Scoring reports it, as the failure of this one case.
        counts = _count_bare_axes(inputs.reference), _count_bare_axes(inputs.prediction)
        if min(counts) > 2 and max(counts) > 3:
            truth, mask = inputs.reference.read(), inputs.prediction.read()
            return isinstance(truth, Raster) and isinstance(mask, Raster) and is_batch(truth, mask)
    return False


def _count_bare_axes(source: MaskSource) -> int:
    """Count them without reading the values, or give 0 if the source is no bare array."""
    if isinstance(source, ArraySource) and isinstance(source.content, Raster):
        return source.content.array.ndim
    file = source.file if isinstance(source, FileSource) else None
    if isinstance(file, File) and file.suffix in (".npy", ".npz"):
        with report_unreadable(file.name, "a NumPy array"):
            return count_axes(file)
    return 0


def _split_images(source: MaskSource | None, count: int) -> Sequence[MaskSource | None]:
    if source is None:
        return [None] * count
    content = source.read()
    if not isinstance(content, Raster) or len(content.array) != count:
        raise InputError(f"{source.name} must be a batch of {count} images along its first axis.")
    items = (replace(content, array=each, axes="") for each in content.array)
    return [ArraySource(source.name, "", item) for item in items]


def _get_letters(options: ReadOptions, role: Role) -> str:
    return (options.get_axes(role)[0] or "").lower()


def _split_batch(source: MaskSource, role: Role, options: ReadOptions) -> list[MaskSource]:
    """The side without classes may leave out the C axis, as the targets of a loss do."""
    content, letters = source.read(), _get_letters(options, role)
    if not isinstance(content, Raster) or content.spacing is not None:
        return [source]
    array = content.array
    if "n" not in letters:
        named = _get_letters(options, "prediction")
        if named and array.ndim != len(named.replace("c", "")):
            return [source]
        items = [replace(content, array=each) for each in array]
    else:
        if "c" in letters and array.ndim == len(letters) - 1:
            array = np.expand_dims(array, letters.index("c"))
        if array.ndim < len(letters):
            return [source]
        if array.ndim > len(letters):
            raise InputError(
                f"{source.name} is {format_shape(array.shape)}, "
                f"so axes {letters.upper()!r} do not fit it."
            )
        axis = letters.index("n")
        parts = np.split(array, array.shape[axis], axis)
        items = [replace(content, array=part, axes="") for part in parts]
    return [ArraySource(source.name, "", item) for item in items]
