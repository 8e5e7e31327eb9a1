"""The reference's outline in each axial slice, and how far the prediction's is in that slice."""

import math
from dataclasses import dataclass

import numpy as np

from segviz.core import boxes, compiled, surface_2d
from segviz.core.arrays import Array, Floats, Mask, Points, protect, unravel_points
from segviz.core.axial import find_axial_axis
from segviz.core.errors import RefusalError
from segviz.core.grid import Grid
from segviz.core.region import Region
from segviz.core.surface import TAU_SLACK

# The pixels around a corner are bits 0 to 3 of its code. An outline crosses between two of them.
_PIXELS = np.array([(-1, -1), (-1, 0), (0, -1), (0, 0)], np.int32)
_NEIGHBOURS = ((0, 1), (0, 2), (1, 3), (2, 3))


@dataclass(frozen=True, eq=False)
class Path:
    """An outline in short straight pieces, on the slices across ``normal``. A 2D mask has none.

    Each piece belongs to one of the mask's ``voxels``, and has two ``ends``, which are given as
    steps from that voxel's centre. If the pieces ``are_pixels``, each is its whole voxel. A piece
    must be redrawn if its distance is beyond tau.
    """

    normal: int | None
    are_pixels: bool
    voxels: Points
    ends: Array
    lengths: Floats
    distances: Floats

    def __post_init__(self) -> None:
        protect(self.voxels, self.ends, self.lengths, self.distances)

    @property
    def length(self) -> float:
        return float(self.lengths.sum())

    def beyond(self, tau: float) -> Mask:
        return self.distances > tau * TAU_SLACK

    def length_beyond(self, tau: float) -> float:
        return float(self.lengths[self.beyond(tau)].sum())


def find_normal(grid: Grid) -> int | None:
    """Find the axis across the slices on which outlines are drawn. A 2D mask is one slice."""
    if grid.ndim == 2:
        return None
    if (normal := find_axial_axis(grid)) is None:
        raise RefusalError(
            "these arrays do not show which axis runs through the axial slices; name the axes "
            "with the option axes, as xyz or zyx"
        )
    return normal


def measure_path(reference: Region, prediction: Region, grid: Grid) -> Path:
    """Trace the reference by marching squares, as the surface of a 2D mask is."""
    normal = find_normal(grid)
    order = _order_axes(reference, normal)
    (corners, codes), (targets, _) = (_find_corners(x, order) for x in (reference, prediction))
    spacing = tuple(grid.spacing[axis] for axis in order[-2:])
    distances = _measure_within_slices(corners, targets, spacing, grid)
    owners, places = np.nonzero(_HAS_PIECE[codes])
    kinds = 2 * codes[owners] + places
    voxels, ends = corners[owners], np.zeros((len(_ENDS), 2, grid.ndim), np.float32)
    voxels[:, -2:] += _OWN_PIXELS[kinds]
    ends[..., -2:] = _ENDS
    lengths, back = np.linalg.norm((_ENDS[:, 1] - _ENDS[:, 0]) * spacing, axis=1), np.argsort(order)
    return Path(
        normal, False, voxels[:, back], ends[..., back][kinds], lengths[kinds], distances[owners]
    )


def measure_pixel_path(reference: Region, prediction: Region, grid: Grid) -> Path:
    """As platipy has it: the outline is the border pixels, each as long as the mean spacing."""
    normal = find_normal(grid)
    order = _order_axes(reference, normal)
    pixels, targets = (_find_border(x, order, grid) for x in (reference, prediction))
    step = sum(grid.spacing[axis] for axis in order[-2:]) / 2
    # platipy rounds tau up to r whole pixels, and dilates by a disc of radius r + 1/2. So a pixel
    # that needs r is covered by any tau above r - 1 pixels, and that limit stands as its distance.
    radii = np.ceil(_measure_within_slices(pixels, targets, (1.0, 1.0), grid) - 0.5)
    distances = np.where(radii > 0, np.maximum(radii - 1, 1e-9) * step * TAU_SLACK**2, 0)
    ends = np.zeros((len(pixels), 2, grid.ndim), np.float32)
    voxels = pixels[:, np.argsort(order)]
    return Path(normal, True, voxels, ends, np.full(len(pixels), step), distances)


def _order_axes(region: Region, normal: int | None) -> tuple[int, ...]:
    if normal is None:
        return 0, 1
    return normal, *(axis for axis in region.order if axis != normal)


def _find_corners(region: Region, order: tuple[int, ...]) -> tuple[Points, Array]:
    """The corners that the outline of each slice passes, in C order, with their 2D codes."""
    if len(order) == 2:
        return surface_2d.find_elements(region)
    # Of the eight voxels around a 3D element, the later four are that corner's in one slice.
    corners, codes = compiled.find_elements(region.runs(order))
    is_mixed = (codes >> 4) % 15 > 0
    return corners[is_mixed], codes[is_mixed] >> 4


def _find_border(region: Region, order: tuple[int, ...], grid: Grid) -> Points:
    """The pixels beside the background of their slice. The picture's edge is no background."""
    box = boxes.intersect(boxes.grow(region.box, 1), boxes.whole(grid.shape))
    mask = np.ascontiguousarray(region.mask(box).transpose(order))
    core = mask.copy()
    for axis in (-2, -1):
        inner, whole = np.moveaxis(core, axis, 0), np.moveaxis(mask, axis, 0)
        inner[1:] &= whole[:-1]
        inner[:-1] &= whole[1:]
    origin = tuple(box[axis].start for axis in order)
    return unravel_points(np.flatnonzero(mask ^ core), mask.shape, origin)


def _measure_within_slices(
    points: Points, targets: Points, spacing: tuple[float, ...], grid: Grid
) -> Floats:
    """From each point to the nearest target of its slice, or infinity if there is none."""
    distances = np.full(len(points), np.inf)
    if not (len(points) and len(targets)):
        return distances
    if grid.ndim == 2:
        return surface_2d.measure_distances(points, targets, spacing)
    # With slices further apart than a slice is wide, one search in 3D serves them all.
    apart = 2 * math.hypot(*grid.shape) * max(spacing)
    if (has_target := np.isin(points[:, 0], targets[:, 0])).any():
        steps = apart, *map(float, spacing)
        distances[has_target] = compiled.measure_distances(points[has_target], targets, steps)
    return distances


def _tabulate_pieces() -> tuple[Mask, Points, Floats]:
    """For the two pieces that each code may have: whether it does, their pixels and their ends."""
    has_piece = np.zeros((16, 2), bool)
    pixels, ends = np.zeros((32, 2), np.int32), np.zeros((32, 2, 2))
    for code in range(1, 15):
        inside = [pixel for pixel in range(4) if code >> pixel & 1]
        crossings = [two for two in _NEIGHBOURS if (two[0] in inside) != (two[1] in inside)]
        # Two pixels that touch only at the corner each have a piece of their own.
        pieces = [[two for two in crossings if pixel in two] for pixel in inside]
        for place, piece in enumerate(pieces if len(crossings) == 4 else [crossings]):
            own = _PIXELS[next(pixel for pixel in piece[0] if pixel in inside)]
            has_piece[code, place] = True
            pixels[2 * code + place] = own
            ends[2 * code + place] = _PIXELS[piece].mean(axis=1) - own
    return has_piece, pixels, ends


_HAS_PIECE, _OWN_PIXELS, _ENDS = _tabulate_pieces()
