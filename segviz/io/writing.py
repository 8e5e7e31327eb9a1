"""Label images as files that lie on a case's reference in other programs too."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import nibabel
import numpy as np
from PIL import Image, PngImagePlugin

from segviz.core.arrays import Array, Floats
from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.grid import Grid, format_shape
from segviz.core.segmentation import NiftiGeometry
from segviz.io.raster import make_ras_affine

_NIFTI_UNITS = {"m": "meter", "mm": "mm", "µm": "micron"}
_LONGEST_NIFTI1_AXIS = 32_767


@dataclass(frozen=True)
class Placement:
    """Where the reference's own file puts the voxels of a case."""

    grid: Grid
    nifti_geometry: NiftiGeometry = ()

    @classmethod
    def of(cls, case: Case) -> "Placement":
        storage = case.reference.storage
        grid = storage.grid or case.stored_grid
        if grid.affine is None and not grid.axes and grid.ndim == case.grid.ndim:
            grid = replace(case.grid, axes=None)  # a bare array has no place of its own to keep
        return cls(grid, storage.nifti_geometry)

    @property
    def is_picture(self) -> bool:
        return self.grid.ndim == 2 and self.grid.affine is None and not self.nifti_geometry

    def encode_png(
        self, labels: Array, palette: Sequence[Sequence[int]], title: str, comment: str
    ) -> bytes:
        if labels.ndim != 2:
            raise InputError(
                f"A PNG cannot hold a volume ({format_shape(labels.shape)}). Save it as .nii.gz."
            )
        rows = labels.T if self.grid.flatten().axes == "xy" else labels
        picture, texts = Image.fromarray(rows), PngImagePlugin.PngInfo()
        picture.putpalette([channel for colour in palette for channel in colour])
        texts.add_text("Title", title)
        texts.add_text("Comment", comment)
        stream = io.BytesIO()
        picture.save(stream, "PNG", pnginfo=texts)
        return stream.getvalue()

    def encode_nifti(self, labels: Array, title: str, comment: str) -> bytes:
        grid, labels = self.grid, labels.reshape(self.grid.shape)  # a lone slice is a volume again
        if grid.axes and not self.nifti_geometry:  # ITK takes a file's fastest axis for x
            order = tuple(np.argsort(list(grid.axes)).tolist())
            grid, labels = grid.reorient(order), labels.transpose(order)
        is_long = max(grid.shape) > _LONGEST_NIFTI1_AXIS
        kind: Any = nibabel.Nifti2Image if is_long else nibabel.Nifti1Image
        image = kind(labels, None)
        for field, value in self.nifti_geometry:
            image.header[field] = value
        if not self.nifti_geometry:
            _write_geometry(image.header, grid)
        image.header.set_intent("label")
        image.header["descrip"], image.header["cal_max"] = title, labels.max()
        image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", comment.encode()))
        return bytes(image.to_bytes())


def _write_geometry(header: Any, grid: Grid) -> None:
    if grid.is_physical:
        grid = grid if grid.unit in _NIFTI_UNITS else grid.in_unit("mm")
        header.set_xyzt_units(_NIFTI_UNITS[grid.unit])
    affine = _choose_affine(grid)
    header.set_sform(affine, "scanner")
    header.set_qform(affine, "unknown" if grid.is_sheared else "scanner")  # it cannot hold a shear


def _choose_affine(grid: Grid) -> Floats:
    """ITK lays a file without an orientation along LPS. A bare array stays as nibabel shows it."""
    if grid.affine is not None:
        return grid.affine
    return make_ras_affine(np.diag(grid.spacing), np.zeros(3), "LPS" if grid.axes else "RAS")
