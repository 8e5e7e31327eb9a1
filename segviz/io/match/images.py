"""The scan or photograph that is drawn behind the masks."""

from dataclasses import replace

import numpy as np

from segviz.core.case import Case, Image
from segviz.core.errors import InputError
from segviz.core.notes import Note, NoteCode
from segviz.io import formats
from segviz.io.decode import axes
from segviz.io.match import geometry
from segviz.io.options import ReadOptions
from segviz.io.raster import Raster
from segviz.io.read_errors import name_source
from segviz.io.sources import MaskLike, get_folder, make_source


def read_image(given: MaskLike) -> Raster:
    source = make_source(given, "the image")
    folder = get_folder(source)
    raster = formats.read_series(folder) if folder else source.read()
    if not isinstance(raster, Raster) or raster.array.dtype.kind not in "biuf":
        raise InputError(f"{raster.source} holds no image values. Give the scan or photograph.")
    return raster


def place_image(raster: Raster, case: Case, options: ReadOptions) -> Image:
    """Put an image on the case's grid. It is only a backdrop, so headers may resample it."""
    fixed = case.stored_grid
    with name_source(raster.source):
        if raster.axes == "cyx" and fixed.ndim == 3:  # tifffile's default for a stack's pages
            raster = axes.name_axes(raster, "zyx")
        raster = axes.move_channels_last(axes.infer_axes(raster, fixed.shape))
        raster, notes = _make_displayable(raster)
        stored = raster.grid.flatten()
    is_colour = raster.axes.endswith("s")
    values = raster.array.reshape(*stored.shape, -1)
    turn = geometry.find_turn(stored, fixed, options)
    values = np.flip(values.transpose(*turn.order, -1), turn.flipped)
    grid = stored.reorient(turn.order, turn.flipped)
    if not geometry.is_same_grid(grid, fixed, options):
        is_placed = grid.affine is not None and fixed.affine is not None
        if grid.ndim != fixed.ndim or not (is_placed or options.resample):
            raise geometry.make_grid_error(raster.source, stored, case.reference.source, fixed)
        darkest = float(np.nanmin(values))
        channels = np.moveaxis(values, -1, 0)
        values = np.stack([geometry.interpolate(c, grid, fixed, darkest) for c in channels], -1)
        if np.nanmax(values) <= darkest:
            raise InputError(
                f"{raster.source} lies outside the masks, according to its header. "
                "Check that the image belongs to the same case."
            )
        notes.append(Note(NoteCode.RESAMPLED_IMAGE, {"grid": str(stored)}))
    return Image(values if is_colour else values[..., 0], is_colour, tuple(notes))


def _make_displayable(raster: Raster) -> tuple[Raster, list[Note]]:
    """Reduce an image to grey values, or to three channels of 8-bit colour."""
    array, space = raster.array, raster.axes.rstrip("sc")
    notes: list[Note] = []
    if raster.palette is not None:
        array = raster.palette[array]
    if array.ndim > len(space):
        is_colour = (
            not raster.axes.endswith("c") and array.shape[-1] >= 3 and array.dtype == np.uint8
        )
        if is_colour and not (array[..., 1:3] == array[..., :1]).all():
            return replace(raster, array=array[..., :3], axes=space + "s"), notes
        if not is_colour and (raster.axes.endswith("c") or array.shape[-1] > 2):
            notes.append(Note(NoteCode.IMAGE_CHANNELS, {"count": array.shape[-1]}))
        array = array[..., 0]
    if array.dtype.kind in "bf":
        array = array.astype(np.float32)
    return replace(raster, array=array, axes=space), notes
