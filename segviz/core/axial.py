"""Which axis runs through the axial slices, and where along it a structure ends."""

from dataclasses import dataclass
from statistics import median

from segviz.core.errors import RefusalError
from segviz.core.grid import Grid
from segviz.core.region import Region

_THICK = 1.2  # times the median spacing


def find_axial_axis(grid: Grid, *, by_spacing: bool = True) -> int | None:
    """Find the axis of a volume that runs from foot to head, unless nothing shows it."""
    if grid.orientation:
        return grid.orientation.replace("I", "S").index("S")
    if grid.axes:
        return grid.axes.index("z")
    # A bare array does not say, but a CT's slices are square, and often thicker than its pixels.
    if by_spacing and max(grid.spacing) > _THICK * median(grid.spacing):
        return grid.spacing.index(max(grid.spacing))
    odd = [axis for axis, length in enumerate(grid.shape) if grid.shape.count(length) == 1]
    return odd[0] if len(odd) == 1 else None


@dataclass(frozen=True)
class End:
    """The last axial slice of each mask towards the head or the feet.

    ``extra`` counts the slices by which the prediction goes further. It is negative if the
    prediction stops short.
    """

    name: str
    axis: int
    reference: int
    prediction: int
    extra: int


def compare_ends(reference: Region, prediction: Region, grid: Grid) -> tuple[End, End]:
    """Give the superior and the inferior end of two regions, neither of them empty."""
    if grid.ndim != 3:
        raise RefusalError("a 2D mask has no slices")
    axis = find_axial_axis(grid)
    if axis is None or not grid.orientation:
        raise RefusalError("no header says at which end of the volume the head is")
    ours, theirs = reference.box[axis], prediction.box[axis]
    low = ours.start, theirs.start, ours.start - theirs.start
    high = ours.stop - 1, theirs.stop - 1, theirs.stop - ours.stop
    superior, inferior = (high, low) if grid.orientation[axis] == "S" else (low, high)
    return End("superior", axis, *superior), End("inferior", axis, *inferior)
