"""Evidence as category codes. Every picture colours these, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask, Points
from segviz.core.both import Both
from segviz.core.boxes import Box
from segviz.core.case import Case
from segviz.core.error_map import Outcome, classify_voxels
from segviz.core.grid import Grid
from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.region import Region
from segviz.core.run_lengths import find_storage_order
from segviz.core.surface import TAU_SLACK, Surface
from segviz.metrics.base import Metric
from segviz.viz.palette import Code

OVERLAP_CODES = (Code.AGREED, Code.MISSED, Code.SPURIOUS)
OUTCOME_CODES = {
    Outcome.BACKGROUND: Code.NOTHING,
    Outcome.AGREED: Code.AGREED,
    Outcome.MISSED: Code.MISSED,
    Outcome.SPURIOUS: Code.SPURIOUS,
    Outcome.WRONG_LABEL: Code.CONFUSED,
    Outcome.IGNORED: Code.IGNORED,
}
SKELETON_CODES = Both(
    (Code.REFERENCE_COVERED, Code.REFERENCE_UNCOVERED),
    (Code.PREDICTION_COVERED, Code.PREDICTION_UNCOVERED),
)
SURFACE_CODES = Both(
    (Code.REFERENCE_WITHIN, Code.REFERENCE_BEYOND),
    (Code.PREDICTION_WITHIN, Code.PREDICTION_BEYOND),
)


@dataclass(frozen=True)
class Marks:
    """Scattered evidence: where each piece is, the slice that shows it on each axis, its code,
    and what it adds to the score's fraction. Marks with ``branches`` count by the branch."""

    points: Points
    slices: Points
    codes: Array
    weights: Floats
    branches: Array | None = None

    def cut_slice(self, normal: int | None, index: int) -> "Marks":
        if normal is None:
            return self
        kept = self.slices[:, normal] == index
        branches = None if self.branches is None else self.branches[kept]
        return Marks(
            self.points[kept], self.slices[kept], self.codes[kept], self.weights[kept], branches
        )

    def total(self, code: Code) -> float:
        if self.branches is not None:
            return len(np.unique(self.branches[self.codes == code]))
        return float(self.weights[self.codes == code].sum())


def encode_overlap(pair: RegionPair, box: Box) -> Array:
    codes = np.zeros_like(pair.reference.crop, np.uint8, shape=boxes.shape(box))  # stored alike
    for region, code in ((pair.reference, Code.MISSED), (pair.prediction, Code.SPURIOUS)):
        shared = boxes.intersect(box, region.box)
        if not boxes.is_empty(shared):
            inside = region.crop[boxes.relative_to(shared, region.box)] == region.value
            codes[boxes.relative_to(shared, box)] += inside.view(np.uint8) * np.uint8(code)
    np.copyto(codes, np.uint8(Code.AGREED), where=codes == np.uint8(Code.MISSED + Code.SPURIOUS))
    if pair.ignored.size:
        codes[pair.ignored.mask(box)] = Code.IGNORED
    return codes


def encode_all_labels(case: Case, box: Box) -> Array:
    """The overlap of every label at once. A voxel with the wrong label is ``CONFUSED``."""
    codes = np.array([OUTCOME_CODES[outcome] for outcome in Outcome], np.uint8)
    return np.asarray(codes[classify_voxels(case, case.classes, box)])


def total_overlap(pair: RegionPair, counts: Counts | None = None) -> dict[Code, float]:
    """Of the pair, or of its ``counts`` at another threshold."""
    counts = counts or pair.counts
    totals: dict[Code, float] = {
        Code.AGREED: counts.tp,
        Code.MISSED: counts.fn,
        Code.SPURIOUS: counts.fp,
    }
    if pair.ignored.size:
        totals[Code.IGNORED] = pair.ignored.size
    return totals


def mark_skeletons(pair: RegionPair, metric: Metric) -> Marks:
    """Skeleton voxels, each weighing 1 unless the metric gives it a length."""
    skeletons = metric.select_skeletons(pair)
    points = np.concatenate([skeleton.points for skeleton in skeletons])
    codes = [
        np.where(each.covered, *two) for each, two in zip(skeletons, SKELETON_CODES, strict=True)
    ]
    weights = [np.ones(each.size) if each.lengths is None else each.lengths for each in skeletons]
    return Marks(
        points,
        points,
        np.concatenate(codes).astype(np.uint8),
        np.concatenate(weights),
        skeletons.reference.branches,
    )


def total_skeletons(pair: RegionPair, metric: Metric) -> dict[Code, float]:
    marks, codes = mark_skeletons(pair, metric), [*SKELETON_CODES.reference]
    if metric.tally_skeletons(pair.grid).counts_prediction:
        codes += SKELETON_CODES.prediction
    return {code: marks.total(code) for code in codes}


def mark_surfaces(surfaces: Both[Surface], tau: float) -> Marks:
    """Surface elements at voxel corners, each weighing its area."""
    codes = [
        np.where(each.within(tau), *two) for each, two in zip(surfaces, SURFACE_CODES, strict=True)
    ]
    slices = [
        np.stack([each.slices(axis) for axis in range(each.corners.shape[1])], 1)
        for each in surfaces
    ]
    return Marks(
        np.concatenate([surface.corners for surface in surfaces]),
        np.concatenate(slices),
        np.concatenate(codes).astype(np.uint8),
        np.concatenate([surface.areas for surface in surfaces]),
    )


def total_surfaces(surfaces: Both[Surface], tau: float) -> dict[Code, float]:
    totals: dict[Code, float] = {}
    for surface, (within, beyond) in zip(surfaces, SURFACE_CODES, strict=True):
        totals |= {
            within: surface.area_within(tau),
            beyond: surface.area - surface.area_within(tau),
        }
    return totals


def find_tau_band(region: Region, grid: Grid, box: Box, tau: float) -> Mask:
    """The voxels of ``box`` whose centre lies within tau of the region's faces, in all axes."""
    reach = [
        min(int(tau / step + 0.5) + 1, n) for step, n in zip(grid.spacing, grid.shape, strict=True)
    ]
    around = boxes.between(np.subtract(boxes.origin(box), reach), np.add(boxes.end(box), reach))
    inside = region.mask(around)
    near = []
    for side in (inside, ~inside):
        squared = np.where(side, np.float32(0), np.float32(np.inf))
        for axis in np.argsort(boxes.shape(box)):
            lines, length = np.moveaxis(squared, axis, 0), boxes.shape(box)[axis]
            nearest = np.full((length, *lines.shape[1:]), np.inf, np.float32)
            for start in range(2 * reach[axis] + 1):
                gap = max(abs(start - reach[axis]) - 0.5, 0) * grid.spacing[axis]
                np.minimum(nearest, lines[start : start + length] + np.float32(gap**2), out=nearest)
            squared = np.moveaxis(nearest, 0, axis)
        near.append(squared <= (tau * TAU_SLACK) ** 2)
    return np.asarray(near[0] & near[1])


def count_errors_by_slice(
    grid: Grid, codes: Array, box: Box, kinds: Sequence[Code] = (Code.MISSED, Code.SPURIOUS)
) -> list[Array]:
    """Per axis, with a row for each kind of error: its voxels on each slice."""
    order = find_storage_order(codes)
    errors = [np.zeros((len(kinds), length), np.int64) for length in grid.shape]
    for row, code in enumerate(kinds):
        stored = codes.transpose(order)
        places = np.unravel_index(np.flatnonzero(stored == np.uint8(code)), stored.shape)
        for axis, indices in zip(order, places, strict=True):
            errors[axis][row, box[axis]] = np.bincount(indices, minlength=codes.shape[axis])
    return errors


def find_worst_slice(errors: Array, structure: slice) -> int:
    """The slice with most wrong voxels, or the structure's middle if none is wrong."""
    if errors.any():
        return int(errors.sum(axis=0).argmax())
    if structure.start == structure.stop:
        return int(errors.shape[1]) // 2
    return int(structure.start + structure.stop) // 2


def find_telling_slice(pair: RegionPair, errors: Array, axis: int) -> int:
    """The slice on which many voxels are wrong and the boundary strays far.

    The slice with most wrong voxels often has only a thin rim of them, which tau forgives.
    """
    reach = np.ones(errors.shape[1])
    if pair.status is Status.OK and pair.grid.ndim == 3 and not pair.grid.is_sheared:
        reach *= min(pair.grid.spacing)
        for surface in pair.surfaces:
            np.maximum.at(reach, surface.slices(axis), surface.distances)
    return find_worst_slice(errors * reach, pair.box[axis])


def choose_band(totals: Mapping[Code, float]) -> Code:
    """The tau-band that more boundary leaves. Two bands at once blend, so pictures show one."""
    if totals.get(Code.REFERENCE_BEYOND, 0) > totals.get(Code.PREDICTION_BEYOND, 0):
        return Code.PREDICTION_BAND
    return Code.REFERENCE_BAND
