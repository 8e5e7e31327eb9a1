"""From whatever the user passed to one segmentation."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from segviz.core.errors import InputError
from segviz.core.region import Region
from segviz.core.segmentation import Segmentation
from segviz.io import axes, formats
from segviz.io.file import File, Folder, locate
from segviz.io.options import Reading, Role
from segviz.io.raster import Medium, Raster, check_size, ras_affine
from segviz.io.values import interpret

Source = Any
"""A path, an array, a tensor, an upload, or what :func:`segviz.load` returned."""

Content = Raster | Segmentation


def located(source: Source) -> Any:
    return locate(source) if isinstance(source, str | os.PathLike) else source


def short_name(source: Source, default: str) -> str:
    """What a table calls a source: its file's name without the suffix."""
    if isinstance(source, Segmentation):
        return File(source.source).stem if Path(source.source).suffix else default
    source = located(source)
    return source.stem if isinstance(source, File | Folder) else default


def distinct_names(paths: Sequence[str]) -> dict[str, str]:
    """Paths by the shortest kind of name that tells them apart."""
    stems = [short_name(path, path) for path in paths]
    folders = [Path(path).absolute().parent.name for path in paths]
    for names in (stems, folders, paths):
        if len(set(names)) == len(paths):
            return dict(zip(names, paths, strict=True))
    raise InputError("The same prediction was given twice.")


def snapshot(source: Source) -> Source:
    """A source that later changes to the caller's array cannot reach."""
    source = located(source)
    if isinstance(source, File | Folder | Segmentation):
        return source
    raster = _raster(source)
    return replace(raster, array=raster.array.copy("K"))


def read(source: Source, called: str) -> Content:
    """What a source holds. ``called`` names it in messages if it is no file."""
    source = located(source)
    if isinstance(source, Segmentation):
        return source
    if isinstance(source, File):
        return formats.read(source)
    if isinstance(source, Folder):
        raise InputError(
            f"{source.name} is a folder. Give one file for {called}, or --structures if the "
            "folder holds one file per structure.",
            ("structures", "true"),
        )
    with formats.blaming(called, "an array"):
        raster = _raster(source)
        if raster.array.dtype == object:
            raise InputError("is neither a path nor an array of numbers.")
        check_size(raster.array.shape)
    return replace(raster, source=called)


def with_stated_axes(content: Content, role: Role, reading: Reading) -> Content:
    """Apply the ``axes`` option, if it speaks of this side."""
    letters, is_addressed = reading.axes_of(role)
    if letters is None or isinstance(content, Segmentation):
        return content
    is_open = content.medium is Medium.ARRAY or (
        content.medium is Medium.PICTURE and "z" in content.axes
    )
    if not is_addressed and not (is_open and len(letters) == content.array.ndim):
        return content
    with formats.naming(content.source):
        return axes.named(content, letters)


def spatial_shape(content: Content) -> tuple[int, ...]:
    if isinstance(content, Raster) and not content.axes:
        return content.array.shape
    with formats.naming(content.source):
        return content.grid.shape


def to_segmentation(
    content: Content, role: Role, reading: Reading, other_shape: tuple[int, ...] | None = None
) -> Segmentation:
    if isinstance(content, Segmentation):
        ignored = [
            content.region(int(v)) for v in reading.ignored_values() or () if v in content.regions
        ]
        if not ignored:
            return content
        dropped = {
            label: 0 for label in content.regions if label in (reading.ignored_values() or ())
        }
        return content.relabelled(dropped).ignoring(Region.union(ignored))
    with formats.naming(content.source):
        return flattened(interpret(axes.tidied(axes.inferred(content, other_shape)), role, reading))


def flattened(mask: Segmentation) -> Segmentation:
    """A volume one slice thick as 2D."""
    grid, shape = mask.grid.flattened(), mask.grid.shape
    if grid is mask.grid:
        return mask
    thin = max(axis for axis, length in enumerate(shape) if length == 1)

    def flatten(region: Region) -> Region:
        if not region.size:
            return Region.empty(2)
        box = region.box[:thin] + region.box[thin + 1 :]
        return replace(region, box=box, crop=region.crop.squeeze(thin), tally=None)

    storage = replace(mask.storage, kept_axes=tuple(axis != thin for axis in range(3)))
    return replace(mask.moved(grid, flatten, lambda values: values.squeeze(thin)), storage=storage)


def _raster(source: Any) -> Raster:
    """Objects of other libraries, known by their methods so that none need be imported."""
    if isinstance(source, Raster):
        return source
    if hasattr(source, "detach"):  # a PyTorch tensor, on any device, perhaps with a gradient
        source = source.detach().cpu()
        return Raster((source.float() if "bfloat" in str(source.dtype) else source).numpy())
    if hasattr(source, "GetDirection"):  # SimpleITK
        spacing = source.GetSpacing()
        columns = np.reshape(source.GetDirection(), (len(spacing),) * 2) * spacing
        array = np.asarray(source).reshape(*source.GetSize()[::-1], -1).T
        affine = ras_affine(columns, np.array(source.GetOrigin()))
        return Raster(array, "cxyz"[: array.ndim], Medium.SCAN, spacing=spacing, affine=affine)
    return Raster(np.asarray(source))
