"""From what a source holds to one segmentation."""

from dataclasses import replace

from segviz.core.errors import InputError
from segviz.core.region import Region
from segviz.core.segmentation import Segmentation
from segviz.io.arrays import Content
from segviz.io.decode import axes
from segviz.io.decode.values import decode_values
from segviz.io.options import ReadOptions, Role
from segviz.io.raster import Medium, Raster
from segviz.io.read_errors import name_source


def apply_axes_option(content: Content, role: Role, options: ReadOptions) -> Content:
    """Apply the ``axes`` option, if it speaks of this side."""
    letters, is_addressed = options.get_axes(role)
    if isinstance(content, Segmentation):
        return content
    has_pages = content.medium is not Medium.SCAN and ("z" in content.axes or "c" in content.axes)
    is_open = content.medium is Medium.ARRAY or has_pages
    with name_source(content.source):
        if letters and (is_addressed or (is_open and len(letters) == content.array.ndim)):
            return axes.name_axes(content, letters)
        if content.axes_question:
            raise InputError(*content.axes_question)
    return content


def apply_axes_to_roi(content: Content, options: ReadOptions) -> Content:
    """The ``axes`` option speaks of the masks, and of a roi only if its pages are in doubt."""
    is_in_doubt = isinstance(content, Raster) and (content.axes_question or content.axes == "cyx")
    shared = ReadOptions(axes=options.shared_axes if is_in_doubt else None)
    return apply_axes_option(content, "reference", shared)


def decode_mask(
    content: Content, role: Role, options: ReadOptions, other_shape: tuple[int, ...] | None = None
) -> Segmentation:
    if isinstance(content, Segmentation):
        ignored = [label for label in content.regions if label in (options.parse_ignore() or ())]
        if not ignored:
            return content
        region = Region.union([content.region(label) for label in ignored])
        return content.relabel(dict.fromkeys(ignored, 0)).ignore(region)
    with name_source(content.source):
        return flatten_single_slice(
            decode_values(
                axes.move_channels_last(axes.infer_axes(content, other_shape)), role, options
            )
        )


def flatten_single_slice(mask: Segmentation) -> Segmentation:
    """A volume one slice thick as 2D."""
    grid, shape = mask.grid.flatten(), mask.grid.shape
    if grid is mask.grid:
        return mask
    thin = max(axis for axis, length in enumerate(shape) if length == 1)

    def flatten(region: Region) -> Region:
        if not region.size:
            return Region.empty(2)
        box = region.box[:thin] + region.box[thin + 1 :]
        return Region(box, region.crop.squeeze(thin), region.value, region.size)

    kept_axes = tuple(axis != thin for axis in range(3))
    storage = replace(mask.storage, kept_axes=kept_axes, grid=mask.grid)
    flat = mask.move_to(
        grid, flatten, lambda values: values.squeeze(thin), lambda points: points[:, kept_axes]
    )
    return replace(flat, storage=storage)
