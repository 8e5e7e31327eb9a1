"""Masks in memory: taking them from other libraries, and saving them with a run."""

from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from segviz.core.errors import InputError
from segviz.core.segmentation import Segmentation
from segviz.io import formats
from segviz.io.raster import Medium, Raster, make_ras_affine

Content = Raster | Segmentation


def convert(given: Any) -> Content:
    """Objects of other libraries are known by their methods, so that none need be imported."""
    if isinstance(given, Raster | Segmentation):
        return given
    if hasattr(given, "detach"):  # a PyTorch tensor, on any device, perhaps with a gradient
        given = given.detach().cpu()
        return Raster((given.float() if "bfloat" in str(given.dtype) else given).numpy())
    if hasattr(given, "GetDirection"):  # SimpleITK
        return _convert_simpleitk(given)
    if hasattr(given, "dataobj"):  # nibabel
        return replace(formats.convert_nibabel(given), source=given.get_filename() or "")
    if isinstance(given, list | tuple) and any(map(_is_mask, given)):
        raise InputError(
            "is a list of masks, where one mask belongs. For several cases, give evaluate() a "
            "list for each model, in a dict by model name. For one volume, use numpy.stack."
        )
    array = np.asarray(given)
    if array.dtype == object:
        raise InputError("is neither a path nor an array of numbers.")
    return Raster(array)


def _convert_simpleitk(image: Any) -> Raster:
    """The axes run z, y, x as in ``GetArrayFromImage``, so that its own array pairs with it."""
    spacing = image.GetSpacing()
    columns = np.reshape(image.GetDirection(), (len(spacing),) * 2) * spacing
    affine = make_ras_affine(columns[:, ::-1], np.array(image.GetOrigin()))
    array, axes = import_module("SimpleITK").GetArrayFromImage(image), "zyx"[-len(spacing) :]
    if array.ndim > len(axes):
        is_colour = array.dtype == np.uint8 and array.shape[-1] in (3, 4) and array.max() > 1
        axes += "s" if is_colour else "c"
    return Raster(array, axes, Medium.SCAN, spacing=spacing[::-1], affine=affine)


def _is_mask(item: object) -> bool:
    return isinstance(item, str | Path | Segmentation) or len(getattr(item, "shape", ())) > 1


@dataclass(frozen=True)
class Header:
    """What a raster from memory can know besides its values. Saved runs hold this as JSON."""

    axes: str = ""
    is_scan: bool = False
    spacing: tuple[float, ...] | None = None
    unit: str = "mm"
    affine: list[list[float]] | None = None
    names: dict[int, str] = field(default_factory=dict)
    colours: dict[int, str] = field(default_factory=dict)
    doubt: str = ""
    other_affine: list[list[float]] | None = None


def encode_header(raster: Raster) -> bytes:
    header = Header(
        raster.axes,
        raster.medium is Medium.SCAN,
        raster.spacing,
        raster.unit,
        None if raster.affine is None else raster.affine.tolist(),
        dict(raster.names),
        dict(raster.colours),
        raster.doubt,
        None if raster.other_affine is None else raster.other_affine.tolist(),
    )
    return msgspec.json.encode(header)


def save_raster(raster: Raster, path: Path) -> None:
    with path.open("wb") as stream:
        np.savez_compressed(stream, values=raster.array, header=np.array(encode_header(raster)))


def load_raster(path: Path) -> Raster:
    with np.load(path, allow_pickle=False) as saved:
        values, header = saved["values"], msgspec.json.decode(saved["header"].item(), type=Header)
    return Raster(
        values,
        header.axes,
        Medium.SCAN if header.is_scan else Medium.ARRAY,
        spacing=header.spacing,
        unit=header.unit,
        affine=None if header.affine is None else np.array(header.affine),
        names=header.names,
        colours=header.colours,
        doubt=header.doubt,
        other_affine=None if header.other_affine is None else np.array(header.other_affine),
    )
