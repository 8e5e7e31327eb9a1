"""Putting one grid's voxels on another: exactly where that is possible, and never by guess."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Array, Floats
from segviz.core.boxes import Box
from segviz.core.errors import InputError
from segviz.core.grid import Grid, match_axes
from segviz.core.messages import Message, Option
from segviz.core.notes import Note, NoteCode
from segviz.core.probability import ProbabilityMap, split_softmax
from segviz.core.region import Region
from segviz.core.segmentation import Segmentation
from segviz.io.options import AS_STORED, ReadOptions

_SAME_STEP = 1e-3  # relative; headers round their spacing and directions
_SAME_PLACE = 0.1  # of a voxel
_AS_STORED = Option("axes", AS_STORED)


@dataclass(frozen=True)
class Turn:
    """A transpose, then flips."""

    order: tuple[int, ...]
    flipped: tuple[int, ...] = ()
    note: Note | None = None


def find_turn(moving: Grid, fixed: Grid, options: ReadOptions) -> Turn:
    """How to store ``moving`` so that its axes run like those of ``fixed``."""
    ndim = moving.ndim
    still = Turn(tuple(range(ndim)))
    if options.as_stored or ndim != fixed.ndim:
        return still
    if moving.affine is not None and fixed.affine is not None:
        steps = np.linalg.inv(_transform_between(moving, fixed))[:ndim, :ndim]
        order = match_axes(steps)
        flipped = tuple(axis for axis in range(ndim) if steps[order[axis], axis] < 0)
        note = Note(
            NoteCode.REORIENTED,
            {"stored": str(moving.orientation), "wanted": str(fixed.orientation)},
            _AS_STORED,
        )
        return still if Turn(order, flipped) == still else Turn(order, flipped, note)
    if moving.axes and fixed.axes and sorted(moving.axes) == sorted(fixed.axes):
        order = tuple(moving.axes.index(letter) for letter in fixed.axes)
        fits = moving.reorient(order).shape == fixed.shape
        if order != still.order and (fits or moving.shape != fixed.shape):
            facts = {"stored": moving.axes, "wanted": fixed.axes}
            return Turn(order, note=Note(NoteCode.AXES_BY_NAME, facts, _AS_STORED))
    return still


def is_same_grid(moving: Grid, fixed: Grid, options: ReadOptions) -> bool:
    """Whether two grids, turned alike, hold the same voxels as far as their headers tell."""
    if moving.shape != fixed.shape:
        return False
    if options.as_stored or not (moving.is_physical and fixed.is_physical):
        return True
    if moving.affine is not None and fixed.affine is not None:
        return find_lattice_offset(moving, fixed) == (0,) * fixed.ndim
    steps = moving.in_unit(fixed.unit).spacing
    return options.spacing is not None or np.allclose(steps, fixed.spacing, _SAME_STEP, atol=0)


def find_lattice_offset(moving: Grid, fixed: Grid) -> tuple[int, ...] | None:
    """Where ``moving`` starts on ``fixed``, if its voxels are voxels of that lattice."""
    if moving.affine is None or fixed.affine is None or moving.ndim != fixed.ndim:
        return None
    matrix, ndim = _transform_between(moving, fixed), fixed.ndim
    corners = np.array(list(product(*((0, length - 1) for length in moving.shape))))
    shifts = corners @ (matrix[:3, :ndim] - np.eye(3)[:, :ndim]).T + matrix[:3, 3]
    offset = np.rint(shifts.mean(axis=0))
    errors = np.abs(shifts - offset).max(axis=1)
    is_parallel = np.allclose(matrix[:3, :ndim], np.eye(3)[:, :ndim], rtol=0, atol=2 * _SAME_STEP)
    if not is_parallel or errors.min() > _SAME_PLACE or errors.max() >= 0.5 or offset[ndim:].any():
        return None
    return tuple(int(step) for step in offset[:ndim])


def align(moving: Segmentation, fixed: Grid, fixed_name: str, options: ReadOptions) -> Segmentation:
    """``moving`` with the voxels of ``fixed``, or an error that shows both grids."""
    stored = moving.grid
    turned = turn_like(moving, fixed, options)
    if is_same_grid(turned.grid, fixed, options):
        return turned
    if _is_same_by_other_affine(stored, fixed, options):
        return replace(moving, grid=fixed).add_note(NoteCode.SHARED_FORM)
    moving = turned
    if not options.resample or stored.ndim != fixed.ndim:
        raise make_grid_error(moving.source, stored, fixed_name, fixed)
    if moving.maps:
        enlarged = _resample_maps(moving, fixed)
        return enlarged.add_note(NoteCode.RESAMPLED_MAP, grid=str(stored))
    resampled = moving.move_to(fixed, lambda region: _resample_region(region, moving.grid, fixed))
    if moving.labels and not resampled.labels:
        raise InputError(
            f"{moving.source} has no labelled voxel left on the grid of {fixed_name}: "
            f"{_describe_grid(stored)} against {_describe_grid(fixed)}. Check that they "
            "are one case."
        )
    return resampled.add_note(NoteCode.RESAMPLED_MASK, grid=str(stored))


def _is_same_by_other_affine(moving: Grid, fixed: Grid, options: ReadOptions) -> bool:
    """Whether one file was written from the other by a tool that went by its second affine."""
    return any(
        grid.other_affine is not None
        and is_same_grid(replace(grid, affine=grid.other_affine), partner, options)
        for grid, partner in ((moving, fixed), (fixed, moving))
    )


def turn_like(moving: Segmentation, fixed: Grid, options: ReadOptions) -> Segmentation:
    turn = find_turn(moving.grid, fixed, options)
    if turn.note is None:
        return moving
    return replace(
        moving.reorient(turn.order, turn.flipped), reading_notes=(*moving.reading_notes, turn.note)
    )


def pad_to_box(segmentation: Segmentation, box: Box) -> Segmentation:
    """The same labels on a larger part of their lattice; ``box`` is in today's indices."""
    grid, start = segmentation.grid, np.array(boxes.origin(box))
    if boxes.shape(box) == grid.shape or grid.affine is None:
        return segmentation
    margins = np.c_[-start, np.subtract(boxes.end(box), grid.shape)]
    # The file's own grid no longer holds all the voxels.
    storage = replace(segmentation.storage, grid=None, nifti_geometry=())
    return replace(segmentation, storage=storage).move_to(
        grid.extend_to(box),
        lambda region: replace(region, box=boxes.relative_to(region.box, box)),
        lambda values: np.pad(values, margins, constant_values=values.min()),
        lambda points: points - start,
    )


def interpolate(array: Array, moving: Grid, fixed: Grid, fill: float = 0) -> Array:
    """An array of ``moving``, interpolated at the voxels of ``fixed``."""
    is_placed = moving.affine is not None and fixed.affine is not None
    return np.asarray(
        scipy.ndimage.affine_transform(
            array,
            _find_sampling_transform(moving, fixed),
            output_shape=fixed.shape,
            order=1,
            mode="grid-constant" if is_placed else "nearest",
            cval=fill,
        )
    )


def make_grid_error(name: str, grid: Grid, fixed_name: str, fixed: Grid) -> InputError:
    text = (
        f"The grids differ: {fixed_name} is {_describe_grid(fixed)}, but {name} is "
        f"{_describe_grid(grid)}."
    )
    if grid.ndim != fixed.ndim:
        return InputError(
            f"{text} If an axis holds classes, name the axes with ",
            Option("axes"),
            ", such as CHW.",
        )
    advice: Message = Option("resample", True), " to put it on the reference's grid"
    if grid.shape == fixed.shape:
        advice = *advice, ", or ", _AS_STORED, " if only its header is wrong"
    elif grid.shape == fixed.shape[::-1] and fixed.axes and grid.affine is None:
        side = "prediction=" if grid.axes else ""
        advice = Option("axes", side + fixed.axes[::-1]), " if its axes are reversed, or ", *advice
    elif grid.shape == fixed.shape[::-1] and grid.axes and not fixed.axes:
        reversed_axes = Option("axes", f"reference={grid.axes[::-1]}")
        advice = reversed_axes, " if the reference's axes are reversed, or ", *advice
    elif grid.ndim == 3 and grid.shape[1:] == fixed.shape[1:] and not (grid.axes or fixed.axes):
        advice = Option("axes", "CHW"), " if each plane is one object or class, or ", *advice
    return InputError(f"{text} Give ", *advice, ".")


def _describe_grid(grid: Grid) -> str:
    if grid.affine is None:
        return str(grid)
    return f"{grid}, from ({', '.join(f'{place + 0:.6g}' for place in grid.affine[:3, 3])})"


def _transform_between(moving: Grid, fixed: Grid) -> Floats:
    """4×4, from indices of ``moving`` to those of ``fixed``. Both have an affine."""
    return np.linalg.solve(np.asarray(fixed.affine), np.asarray(moving.in_unit(fixed.unit).affine))


def _find_sampling_transform(moving: Grid, fixed: Grid) -> Floats:
    """From indices of ``fixed`` to those of ``moving``; without headers both span one view."""
    kept = [*range(fixed.ndim), 3]
    if moving.affine is not None and fixed.affine is not None:
        return _transform_between(fixed, moving)[np.ix_(kept, kept)]
    scale = np.divide(moving.shape, fixed.shape)
    matrix = np.diag([*scale, 1.0])
    matrix[:-1, -1] = (scale - 1) / 2
    return matrix


def _resample_maps(moving: Segmentation, fixed: Grid) -> Segmentation:
    def resample(values: Array) -> Array:
        return interpolate(values.astype(np.float32), moving.grid, fixed, float(values.min()))

    first = next(iter(moving.maps.values()))
    if first.winners:
        shares = {
            label: resample(each.to_probabilities(each.values))
            for label, each in moving.maps.items()
        }
        maps = split_softmax({0: 1 - np.sum(list(shares.values()), axis=0), **shares})
    else:
        maps = {
            label: ProbabilityMap.of(resample(each.values), each.scale, each.high)
            for label, each in moving.maps.items()
        }
    if not resample(np.arange(moving.grid.size).reshape(moving.grid.shape)).any():
        raise InputError(
            f"{moving.source} lies outside the reference, according to its header. "
            "Check that both files belong to the same case."
        )
    return moving.move_to(
        fixed, lambda region: _resample_region(region, moving.grid, fixed)
    ).with_maps(maps)


def _resample_region(region: Region, moving: Grid, fixed: Grid) -> Region:
    matrix = _find_sampling_transform(moving, fixed)
    corners = np.array([(*c, 1) for c in product(*((s.start - 1, s.stop) for s in region.box))])
    reach = (corners @ np.linalg.inv(matrix).T)[:, :-1]
    box = boxes.between(np.floor(reach.min(axis=0)), np.ceil(reach.max(axis=0)) + 1)
    box = boxes.intersect(box, boxes.whole(fixed.shape))
    if not region.size or boxes.is_empty(box):
        return Region.empty(fixed.ndim)
    # The nudge sends a voxel that falls midway to the same side for every label.
    offset = matrix[:-1] @ (*boxes.origin(box), 1) - boxes.origin(region.box) + 1e-6
    mask = scipy.ndimage.affine_transform(
        region.mask(), matrix[:-1, :-1], offset, boxes.shape(box), order=0, mode="grid-constant"
    )
    return Region.of_mask(np.asarray(mask, bool), boxes.origin(box))
