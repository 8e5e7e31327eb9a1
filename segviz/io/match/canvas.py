"""Choosing the grid on which contours are filled.

A file that states its own size keeps it. Otherwise a reference lies on the image, so that it is
the same for every model, or failing that on the prediction. A prediction lies on the reference.
"""

from dataclasses import replace

from segviz.core.errors import AmbiguityError, InputError
from segviz.core.messages import Message, Option
from segviz.core.segmentation import Segmentation
from segviz.io import formats
from segviz.io.arrays import Content
from segviz.io.contours import Canvas, Contours
from segviz.io.decode import axes
from segviz.io.decode.masks import flatten_single_slice
from segviz.io.match.images import read_image
from segviz.io.options import ReadOptions
from segviz.io.read_errors import name_source
from segviz.io.sources import MaskSource, get_folder
from segviz.io.structure_set import ask_about_frames


def ask_for_image(name: str) -> Message:
    return (
        f"{name} holds contours, which have no voxels of their own. Give the scan or the picture "
        "on which they were drawn with ",
        Option("image"),
        ".",
    )


def read_canvas(image: MaskSource) -> Canvas:
    if folder := get_folder(image):
        return formats.read_series_canvas(folder)
    return make_canvas(read_image(image))


def make_canvas(content: Content) -> Canvas:
    if isinstance(content, Segmentation):
        storage = content.storage
        grid = storage.grid if storage.kept_axes and storage.grid else content.grid
        return Canvas(grid, content.source, storage.dicom, storage.cropped)
    with name_source(content.source):
        return Canvas(axes.infer_axes(content, None).grid, content.source)


def rasterise(contours: Contours, canvas: Canvas | None, options: ReadOptions) -> Segmentation:
    if contours.grid:
        canvas = Canvas(contours.grid, contours.source)
    if canvas is None:
        raise InputError(*ask_for_image(contours.source))
    grid = next(filter(contours.can_lie_on, (canvas.grid, canvas.grid.flatten())), None)
    if grid is None:
        raise InputError(
            f"{contours.source} holds contours that cannot be placed on {canvas.source}, which is "
            f"{canvas.grid}. Give the scan or the picture on which they were drawn with ",
            Option("image"),
            ".",
        )
    canvas = replace(
        canvas, grid=grid, may_resample=options.resample, is_same_frame=options.same_frame
    )
    with name_source(contours.source):
        mask = contours.rasterise(canvas)
    return mask if canvas.is_cropped else flatten_single_slice(mask)


def require_one_frame(
    reference: Segmentation, prediction: Segmentation, options: ReadOptions
) -> None:
    """Contours that took their grid from the scan have not yet met the other file's frame."""
    storages = reference.storage, prediction.storage
    frames = {each.dicom.frame for each in storages} - {""}
    if (
        len(frames) > 1
        and any(each.is_structure_set for each in storages)
        and not options.same_frame
    ):
        raise AmbiguityError(f"{prediction.source} ", *ask_about_frames(reference.source))


def require_placed(mask: Segmentation, scored: tuple[int, ...] | None = None) -> None:
    """Ask about contours that did not fit their grid, unless they are not ``scored``."""
    for label, question in mask.questions.items():
        if scored is None or label in scored or mask.unions:
            raise AmbiguityError(*question)
