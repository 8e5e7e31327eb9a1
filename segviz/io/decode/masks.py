"""From what a source holds to one segmentation."""

from dataclasses import replace

from segviz.core.region import Region
from segviz.core.segmentation import Segmentation
from segviz.io.decode import axes
from segviz.io.decode.values import interpret
from segviz.io.options import Reading, Role
from segviz.io.raster import Medium, Raster
from segviz.io.read_errors import naming
from segviz.io.sources import Content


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
    with naming(content.source):
        return axes.named(content, letters)


def spatial_shape(content: Content) -> tuple[int, ...]:
    if isinstance(content, Raster) and not content.axes:
        return content.array.shape
    with naming(content.source):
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
    with naming(content.source):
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
