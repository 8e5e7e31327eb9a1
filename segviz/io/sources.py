"""From whatever the user passed to one segmentation."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.segmentation import Segmentation
from segviz.io import formats
from segviz.io.file import File, Folder, locate
from segviz.io.raster import Medium, Raster, check_size, make_ras_affine
from segviz.io.read_errors import report_unreadable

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


def name_distinctly(paths: Sequence[str]) -> dict[str, str]:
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
    raster = _convert_to_raster(source)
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
            f"{source.name} is a folder. Give one file for {called}, or ",
            Option("structures", True),
            " if the folder holds one file per structure.",
        )
    with report_unreadable(called, "an array"):
        raster = _convert_to_raster(source)
        if raster.array.dtype == object:
            raise InputError("is neither a path nor an array of numbers.")
        check_size(raster.array.shape)
    return replace(raster, source=called)


def _convert_to_raster(source: Any) -> Raster:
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
        affine = make_ras_affine(columns, np.array(source.GetOrigin()))
        return Raster(array, "cxyz"[: array.ndim], Medium.SCAN, spacing=spacing, affine=affine)
    return Raster(np.asarray(source))
