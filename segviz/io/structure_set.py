"""The contours of radiotherapy, which lie in the patient, placed on the slices of a grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Floats
from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.core.lazy import lazy
from segviz.core.messages import Message, Option
from segviz.core.notes import Note, NoteCode
from segviz.core.polygons import fill_polygons, measure_share_outside
from segviz.core.region import Region
from segviz.core.segmentation import Coding, DicomOrigin, Segmentation, Storage
from segviz.formatting.text import list_first
from segviz.io.contours import Canvas, Contours
from segviz.io.raster import check_size

_ON_SLICE = 0.1  # of a slice
_ON_CENTRE = 0.02  # of a voxel; files round their coordinates, some to a hundredth of a millimetre
_GIVE_IMAGE: Message = "Give the scan on which they were drawn with ", Option("image")


@dataclass(frozen=True, eq=False)
class Structure:
    """``rings`` are closed polygons in RAS+ millimetres. ``frame`` is their frame of reference."""

    name: str
    rings: tuple[Floats, ...]
    colour: str = ""
    frame: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class StructureSet(Contours):
    """``left_out`` names what encloses nothing. ``series`` is what the structures were drawn on."""

    structures: Sequence[Structure]
    left_out: Sequence[str] = ()
    series: frozenset[str] = frozenset()

    def can_lie_on(self, grid: Grid) -> bool:
        return grid.ndim == 3 and grid.affine is not None

    def rasterise(self, canvas: Canvas) -> Segmentation:
        structures = dict(enumerate(self.structures, 1))
        drawn = {label: each for label, each in structures.items() if each.rings}
        grid = _extend(canvas.grid, drawn) if canvas.is_cropped and drawn else canvas.grid
        stacks = _stack_structures(drawn, grid)
        step = min(filter(None, (each.step for each in stacks.values())), default=1)
        is_own_scan = canvas.dicom.series in self.series
        regions = dict.fromkeys(structures, Region.empty(3))
        notes, questions = [], {}
        if self.left_out:
            notes.append(Note(NoteCode.OPEN_CONTOURS, {"names": list_first(self.left_out, 12)}))
        for label, stack in stacks.items():
            name, skips = drawn[label].name, step > 1.5
            misfit = stack.describe_misfit(step if skips and not is_own_scan else 0, canvas.source)
            resamples = bool(misfit) or (skips and canvas.may_resample)
            if question := _question(drawn[label], stack, misfit, canvas):
                questions[label] = f"{self.source} ", *question
            if stack.is_tilted:
                continue
            rings = stack.spread_over_slices(step) if resamples else stack.snap_to_slices()
            regions[label] = stack.fill(rings)
            if resamples:
                notes.append(Note(NoteCode.RESAMPLED_CONTOURS, {"name": name}, labels=(label,)))
            elif skips:
                remedy = Option("resample", True)
                notes.append(Note(NoteCode.SKIPPED_SLICES, {"name": name}, remedy, (label,)))
            if rings and (share := measure_share_outside(rings, stack.shape)):
                facts = {"name": name, "percent": f"{100 * share:.3g}"}
                notes.append(Note(NoteCode.CUT_CONTOURS, facts, labels=(label,)))
        if stacks and not any(each.meets_grid for each in stacks.values()):
            raise InputError(
                f"has contours that lie outside {canvas.source}. "
                "Check that both belong to the same case."
            )
        frame = canvas.dicom.frame or next((each.frame for each in drawn.values()), "")
        dicom = DicomOrigin(frame, canvas.dicom.series)
        return Segmentation(
            regions,
            grid,
            self.source,
            {label: each.name for label, each in structures.items()},
            {label: each.colour for label, each in structures.items() if each.colour},
            tuple(notes),
            storage=Storage(Coding.STRUCTURES, dicom=dicom, is_structure_set=True),
            outlines={label: each.outlines for label, each in stacks.items()},
            questions=questions,
        )


@dataclass(frozen=True, eq=False)
class _Stack:
    """One structure's rings in the indices of a grid. They lie across its ``axis``."""

    outlines: tuple[Floats, ...]
    grid: Grid
    axis: int

    @lazy
    def order(self) -> tuple[int, ...]:
        return self.axis, *(axis for axis in range(3) if axis != self.axis)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.grid.shape[axis] for axis in self.order)

    @lazy
    def _extents(self) -> tuple[Floats, Floats]:
        points = np.concatenate(self.outlines)[:, self.order]
        starts = np.cumsum([0, *map(len, self.outlines[:-1])])
        return np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)

    @lazy
    def depths(self) -> Floats:
        low, high = self._extents
        return np.asarray((low[:, 0] + high[:, 0]) / 2)

    @property
    def spreads(self) -> Floats:
        """The most that one ring extends along each axis of the grid."""
        low, high = self._extents
        return np.asarray((high - low).max(axis=0)[np.argsort(self.order)])

    @lazy
    def is_tilted(self) -> bool:
        return bool(self.spreads[self.axis] > 2 * _ON_SLICE)

    @property
    def meets_grid(self) -> bool:
        low, high = self._extents
        return bool(((high >= -0.5) & (low <= np.array(self.shape) - 0.5)).all(axis=1).any())

    @lazy
    def step(self) -> float:
        """The distance between its planes, in slices, or 0 if no three are evenly spaced."""
        gaps = np.diff(np.sort(self.depths))
        gaps = gaps[gaps > _ON_SLICE]
        is_least = gaps < gaps.min(initial=np.inf) + _ON_SLICE
        return float(gaps[is_least].mean()) if (is_least[1:] & is_least[:-1]).any() else 0

    def describe_misfit(self, step: float, canvas_name: str) -> str:
        """Say why the rings are not those of the grid's slices. A ``step`` is one that skips."""
        slices, spacing = np.rint(self.depths), self.grid.spacing[self.axis]
        is_shown = (slices >= 0) & (slices < self.shape[0])
        offset = np.abs(self.depths - slices)[is_shown].max(initial=0)
        unit = self.grid.unit
        if offset > _ON_SLICE:
            return f"up to {offset * spacing:.3g} {unit} away from the slices of {canvas_name}"
        if step:
            return (
                f"{step * spacing:.3g} {unit} apart, but the slices of {canvas_name} are "
                f"{spacing:.3g} {unit} apart"
            )
        return ""

    def snap_to_slices(self) -> list[Floats]:
        return self._lay_on([(index, round(depth)) for index, depth in enumerate(self.depths)])

    def spread_over_slices(self, usual_step: float) -> list[Floats]:
        """Give each slice the rings of the nearest plane, within half a step of it."""
        planes = np.sort(self.depths)
        planes = planes[np.diff(planes, prepend=-np.inf) > _ON_SLICE]
        own_planes = np.searchsorted(planes, self.depths, "right") - 1
        # The nudge sends a slice that lies midway the same way in the patient, in any storage.
        direction = np.asarray(self.grid.directions)[:, self.axis]
        nudge = 1e-3 * np.sign(direction[np.abs(direction).argmax()])
        slices = np.arange(-self.shape[0], 2 * self.shape[0])  # those beyond count as cut off
        distances = np.abs(slices[:, None] + nudge - planes)
        is_near = distances.min(axis=1) < (self.step or usual_step) / 2
        nearest = np.where(is_near, distances.argmin(axis=1), -1)
        return self._lay_on(
            [(index, at) for index, own in enumerate(own_planes) for at in slices[nearest == own]]
        )

    def _lay_on(self, places: Sequence[tuple[int, int]]) -> list[Floats]:
        """Put rings, by their index, on slices. One that is listed twice must not cancel itself."""
        rings = {}
        for index, at in places:
            ring = self.outlines[index][:, self.order]
            ring[:, 0] = at
            # Programs that trace a mask go through the centres of its outermost voxels.
            if np.abs(ring - (centres := np.rint(ring))).max() < _ON_CENTRE:
                ring = centres
            rings[ring.tobytes()] = ring
        return list(rings.values())

    def fill(self, rings: Sequence[Floats]) -> Region:
        back = tuple(np.argsort(self.order).tolist())
        return fill_polygons(rings, self.shape).reorient(back, (), self.grid.shape)


def _stack_structures(structures: Mapping[int, Structure], grid: Grid) -> dict[int, _Stack]:
    """Most structures share their planes, which settles it for one that is a mere point or line."""
    stacks = {
        label: _Stack(_find_indices(each, grid), grid, 2) for label, each in structures.items()
    }
    spreads = {label: each.spreads for label, each in stacks.items()}
    usual = min((2, 1, 0), key=lambda axis: sum(round(float(x[axis]), 1) for x in spreads.values()))
    for label, spread in spreads.items():
        axis = usual if spread[usual] <= 2 * _ON_SLICE else int(spread.argmin())
        if axis != stacks[label].axis:
            stacks[label] = replace(stacks[label], axis=axis)
    return stacks


def _find_indices(structure: Structure, grid: Grid) -> tuple[Floats, ...]:
    inverse = np.linalg.inv(np.asarray(grid.in_unit("mm").affine))
    return tuple(ring @ inverse[:3, :3].T + inverse[:3, 3] for ring in structure.rings)


def _extend(grid: Grid, structures: Mapping[int, Structure]) -> Grid:
    """Continue a cropped grid as far as the contours reach."""
    points = np.concatenate([x for each in structures.values() for x in _find_indices(each, grid)])
    reach = boxes.between(np.rint(points.min(axis=0)), np.rint(points.max(axis=0)) + 1)
    box = boxes.enclose(boxes.whole(grid.shape), reach)
    check_size(boxes.shape(box))
    return grid.extend_to(box)


def ask_about_frames(other: str) -> Message:
    return (
        f"is in another DICOM frame of reference than {other}, so it may belong to "
        "another scan. If only the identifiers differ, as after anonymising, give ",
        Option("same_frame", True),
        ".",
    )


def _question(structure: Structure, stack: _Stack, misfit: str, canvas: Canvas) -> Message:
    frames = {structure.frame, canvas.dicom.frame} - {""}
    if len(frames) > 1 and not canvas.is_same_frame:
        return ask_about_frames(canvas.source)
    if stack.is_tilted:
        text = f"has contours of {structure.name} that cut across the slices of {canvas.source}. "
        return text, *_GIVE_IMAGE, "."
    if misfit and not canvas.may_resample:
        return (
            f"has contours of {structure.name} that lie {misfit}. ", *_GIVE_IMAGE, ", or give ",
            Option("resample", True), " to fill each slice from the nearest contours.",
        )  # fmt: skip
    return ()
