"""One label of a reference and a prediction, with everything measured on it."""

import math
import threading
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Mask
from segviz.core.both import Both
from segviz.core.boxes import Box
from segviz.core.calibration import CalibrationBins
from segviz.core.cleaning import Cleaning
from segviz.core.compiled import readiness
from segviz.core.components import Components, count_betti_numbers
from segviz.core.connectivity import Connectivity
from segviz.core.elongation import is_tube_like
from segviz.core.errors import RefusalError
from segviz.core.grid import Grid
from segviz.core.lazy import lazy
from segviz.core.lesions import match_lesions
from segviz.core.matching import Matching, ObjectPair
from segviz.core.object_finding import ObjectRules, pair_objects
from segviz.core.objects import Instances, Objects
from segviz.core.paths import Path, measure_path, measure_pixel_path
from segviz.core.probability import HALF, ProbabilityMap, Scale
from segviz.core.region import Region
from segviz.core.roc import RankedScores
from segviz.core.segmentation import BACKGROUND, BACKGROUND_NAMES
from segviz.core.skeleton import Method, Skeleton, SkeletonCache, trace_skeleton
from segviz.core.surface import TAU_SLACK, Surface, measure_rinds, measure_surfaces
from segviz.core.surroundings import find_surroundings
from segviz.core.threads import run_for_both
from segviz.core.tree import Tree

_MANY_VOXELS = 10_000
NO_PROBABILITIES = "attention is scaled within each map, so its values are no probabilities"


class Status(StrEnum):
    OK = "ok"
    MISSED = "missed"
    SPURIOUS = "spurious"
    ABSENT = "absent"
    BOTH_EMPTY = "both empty"  # absent, in a table whose metrics give that a score which counts
    FAILED = "failed"


@dataclass(frozen=True)
class Counts:
    """Voxels in both masks, in the prediction only, in the reference only, and in neither."""

    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def complement(self) -> "Counts":
        """The counts of everything else, taken as a label of its own."""
        return Counts(self.tn, self.fn, self.fp, self.tp)

    @property
    def status(self) -> Status:
        return _classify_sizes(self.tp + self.fn, self.tp + self.fp)


def _classify_sizes(reference_size: int, prediction_size: int) -> Status:
    if reference_size:
        return Status.OK if prediction_size else Status.MISSED
    return Status.SPURIOUS if prediction_size else Status.ABSENT


class RegionPair:
    """Two regions on one grid. Each piece of evidence is measured once, when first asked for.

    Both regions come cleaned. ``cleaning`` is for the masks that the map gives at other thresholds.
    """

    def __init__(
        self,
        reference: Region,
        prediction: Region,
        grid: Grid,
        *,
        label: int = 1,
        name: str = "",
        ignored: Region | None = None,
        map: ProbabilityMap | None = None,
        threshold: float = HALF,
        reference_skeletons: SkeletonCache | None = None,
        connectivity: Connectivity = Connectivity.CORNERS,
        cleaning: Cleaning | None = None,
        object_rules: ObjectRules | None = None,
        instances: Both[Instances | Objects | None] | None = None,
    ) -> None:
        self.reference = reference
        self.prediction = prediction
        self.grid = grid
        self.label = label
        self.name = name
        self.ignored = ignored or Region.empty(grid.ndim)
        self.map = map
        self.threshold = threshold
        self.connectivity = connectivity
        self.cleaning = cleaning or Cleaning()
        self.object_rules = object_rules or ObjectRules()
        self.instances = instances or Both(None, None)
        self._lesions: dict[tuple[int, float], Matching] = {}
        self._rims: dict[int, RegionPair] = {}
        self._cleaned_counts: dict[float, Counts] = {}
        self._bins: dict[float | None, CalibrationBins] = {}
        self._skeletons: dict[Method, Both[Skeleton]] = {}
        self._trees: dict[Method, Tree] = {}
        self._reference_skeletons = reference_skeletons or SkeletonCache()
        self._original: RegionPair | None = None
        self._tracing = threading.Lock()  # a page that reruns waits, rather than thin again

    @property
    def status(self) -> Status:
        return _classify_sizes(self.reference.size, self.prediction.size)

    @property
    def is_background(self) -> bool:
        return self.label == BACKGROUND and self.name in BACKGROUND_NAMES

    @property
    def box(self) -> Box:
        return boxes.enclose(self.reference.box, self.prediction.box)

    @property
    def masks(self) -> Both[Mask]:
        """The reference and the prediction as new boolean arrays of the whole grid."""
        whole = boxes.whole(self.grid.shape)
        return Both(self.reference.mask(whole), self.prediction.mask(whole))

    @lazy
    def counts(self) -> Counts:
        tp = self.reference.overlap(self.prediction)
        fp, fn = self.prediction.size - tp, self.reference.size - tp
        return Counts(tp, fp, fn, self.grid.size - self.ignored.size - tp - fp - fn)

    @lazy
    def surfaces(self) -> Both[Surface]:
        return Both(*measure_surfaces(self.reference, self.prediction, self._rectangular_grid))

    @property
    def awaits_compiler(self) -> bool:
        """Whether its surfaces would first have to wait for Numba, as after installing."""
        return self.grid.ndim == 3 and not readiness.can_measure_surfaces()

    @lazy
    def rinds(self) -> Both[Surface]:
        return Both(*measure_rinds(self.reference, self.prediction, self._rectangular_grid))

    @lazy
    def path(self) -> Path:
        """The reference's outline in each axial slice, with its distances to the prediction's."""
        return measure_path(self.reference, self.prediction, self._rectangular_grid)

    @lazy
    def pixel_path(self) -> Path:
        return measure_pixel_path(self.reference, self.prediction, self._rectangular_grid)

    def rims(self, width: int) -> "RegionPair":
        """The inner rims of both masks, as a pair of their own."""
        if width not in self._rims:
            self._rims[width] = RegionPair(
                self.reference.find_rim(width),
                self.prediction.find_rim(width),
                self.grid,
                label=self.label,
                name=self.name,
            )
        return self._rims[width]

    @property
    def _rectangular_grid(self) -> Grid:
        if self.grid.is_sheared:
            raise RefusalError(
                "the grid is sheared, so distances along its axes would be wrong; "
                "resample both masks to a rectangular grid"
            )
        return self.grid

    @lazy
    def is_elongated(self) -> bool:
        """Whether the reference, or else the prediction, is more like a tree than a blob."""
        if self.status is Status.ABSENT or self.is_background or self.has_instances:
            return False
        side = 0 if self.reference.size else 1
        surface = None if self.grid.is_sheared else self.surfaces[side]
        return is_tube_like((self.reference, self.prediction)[side], self.grid, surface)

    def skeletons(self, method: Method = "thinning") -> Both[Skeleton]:
        """Return the skeletons of both masks, each with what the other mask covers of it."""
        reference, prediction, grid = self.reference, self.prediction, self.grid
        with self._tracing:
            if method not in self._skeletons:
                trace_reference = self._reference_skeletons.trace
                traced = run_for_both(
                    lambda: trace_reference(self.label, reference, prediction, grid, method),
                    lambda: trace_skeleton(prediction, reference, grid, method),
                    is_large=reference.size > _MANY_VOXELS and not self._original,
                )
                self._skeletons[method] = Both(*traced)
        return self._skeletons[method]

    def tree(self, method: Method = "thinning") -> Tree:
        """Return the reference's skeleton as a graph, with its lengths, widths and branches."""
        with self._tracing:
            if method not in self._trees:
                trace = self._reference_skeletons.trace_tree
                self._trees[method] = trace(self.label, self.reference, self.grid, method)
        return self._trees[method]

    def has_tree(self, method: Method) -> bool:
        return method in self._trees

    def is_measured(self, method: Method) -> bool:
        return method in self._skeletons and "surfaces" in vars(self)

    @lazy
    def ranked_scores(self) -> RankedScores:
        """The map's values inside and outside the reference. A mask is a map of 0 and 1."""
        if self.map is None:
            counts, values = self.counts, np.array([0, 1], np.uint8)
            return RankedScores(
                values.repeat([counts.fn, counts.tp]), values.repeat([counts.tn, counts.fp])
            )
        if self._original:
            return self._original.ranked_scores
        outside = np.ones(self.grid.shape, bool)
        for region in (self.reference, self.ignored):
            outside[region.box] &= ~region.mask()
        values = self.map.values
        return RankedScores.of(values[self.reference.box][self.reference.mask()], values[outside])

    @lazy
    def soft_sums(self) -> tuple[float, float]:
        """The summed probabilities inside and outside the reference."""
        if self.map is None:
            return self.counts.tp, self.counts.fp
        if self._original:
            return self._original.soft_sums
        return self.map.total(self.ranked_scores.present), self.map.total(self.ranked_scores.absent)

    @property
    def has_probabilities(self) -> bool:
        return self.map is not None and self.map.scale is not Scale.ATTENTION

    def bin_probabilities(self, near: float | None = None) -> CalibrationBins:
        """Bin all voxels but the ignored, or only those within ``near`` of the reference."""
        if self.map and not self.has_probabilities:
            raise RefusalError(NO_PROBABILITIES)
        known = (self._original or self)._bins if self.map else self._bins
        if near not in known:
            known[near] = self._bin_all() if near is None else self._bin_near(near)
        return known[near]

    def _bin_all(self) -> CalibrationBins:
        if self.map is None:
            return CalibrationBins.of_mask(**vars(self.counts))
        return CalibrationBins.of(self.ranked_scores, self.map)

    def _bin_near(self, distance: float) -> CalibrationBins:
        if not self.reference.size:
            return CalibrationBins.pool([])
        box, around = find_surroundings(self.reference, self._rectangular_grid, distance)
        around &= ~(self.reference.mask(box) | self.ignored.mask(box))
        if self.map is None:
            fp = int(self.prediction.mask(box)[around].sum())
            return CalibrationBins.of_mask(
                self.counts.tp, fp, self.counts.fn, int(around.sum()) - fp
            )
        ranked = RankedScores(self.ranked_scores.present, np.sort(self.map.values[box][around]))
        return CalibrationBins.of(ranked, self.map)

    @property
    def has_threshold(self) -> bool:
        """The background's map serves soft scores, but its mask follows from the other labels."""
        return self.map is not None and self.label != 0

    def count_above(self, thresholds: Array) -> list[Counts]:
        """The counts at each threshold. Only cleaning takes another look at the voxels."""
        if self.map is None:
            return [self.counts] * len(thresholds)
        if self.cleaning:
            counts = self._count_cleaned(self.map, thresholds.tolist())
        else:
            ranked = self.ranked_scores
            present, absent = len(ranked.present), len(ranked.absent)
            found, false = (x.tolist() for x in ranked.count_above(self.map.to_levels(thresholds)))
            counts = [
                Counts(tp, fp, present - tp, absent - fp)
                for tp, fp in zip(found, false, strict=True)
            ]
        return [
            self.cut(HALF).counts if self.map.winners and threshold == HALF else each
            for threshold, each in zip(thresholds, counts, strict=True)
        ]

    def _count_cleaned(self, map: ProbabilityMap, thresholds: list[float]) -> list[Counts]:
        """Each cut lies inside the one below it, so only that one's box is searched."""
        known, box = (self._original or self)._cleaned_counts, boxes.whole(self.grid.shape)
        last_size, counts = -1, self.counts
        for threshold in sorted(set(thresholds) - known.keys()):
            if last_size:
                mask = map.cut_within(threshold, box)
                if mask.size != last_size:
                    counts = self._with_cut(mask).counts
                box, last_size = mask.box, mask.size
            known[threshold] = counts
        return [known[threshold] for threshold in thresholds]

    def _with_cut(self, mask: Region) -> "RegionPair":
        cleaned, _ = self.cleaning.apply(mask.without(self.ignored), self.ignored)
        return self.with_prediction(cleaned)

    def cut(self, threshold: float) -> "RegionPair":
        """The pair at another threshold of its map."""
        if self.map is None or threshold == self.threshold:
            return self
        pair = self._with_cut(self.map.cut(threshold))
        pair.threshold = threshold
        return pair

    def find_components(self) -> Both[Components]:
        """Number the components of both masks. They take much memory, and so are not kept."""
        regions = self.reference, self.prediction
        return Both(*(Components.of(region, self.connectivity) for region in regions))

    @lazy
    def objects(self) -> ObjectPair:
        """A mask's objects are its instances, or else its connected components."""
        if (
            self._original
            and self._original.instances.prediction
            and self.instances.prediction is None
        ):
            raise RefusalError("a changed mask has no object numbers")
        regions = Both(self.reference, self.prediction)
        return pair_objects(
            regions, self.instances, self.ignored, self.grid, self.connectivity, self.object_rules
        )

    @property
    def has_instances(self) -> bool:
        return self.object_rules.are_instances

    def match_lesions(self, dilation: int, min_size: float) -> Matching:
        """``min_size`` is in the grid's unit. Lesions that are no larger are left out."""
        if (dilation, min_size) not in self._lesions:
            # Headers hold spacing in single precision, which must not decide a tie.
            voxels = min_size / math.prod(self.grid.spacing) * TAU_SLACK
            matching = match_lesions(self.objects, self.connectivity, dilation, voxels)
            self._lesions[dilation, min_size] = matching
        return self._lesions[dilation, min_size]

    def isolate(self, matching: Matching, side: int, index: int) -> "RegionPair":
        """One object of the reference (0) or the prediction (1), and its partner, as a pair."""
        objects = matching.pair.objects
        own = objects[side].get_region(index)
        other = objects[1 - side].select(matching.list_partners(side, index)).unite()
        regions = (other, own) if side else (own, other)
        return RegionPair(
            *regions, self.grid, label=self.label, name=self.name, connectivity=self.connectivity
        )

    @lazy
    def betti_numbers(self) -> Both[tuple[int, ...]]:
        regions = self.reference, self.prediction
        return Both(*(count_betti_numbers(region, self.connectivity) for region in regions))

    @property
    def hausdorff_points(self) -> Both[tuple[int, ...]]:
        """The voxel corners between which the Hausdorff distance runs, if no mask is empty."""
        ours, theirs = sorted(self.surfaces, key=lambda surface: -surface.distances.max())
        start = ours.corners[ours.distances.argmax()]
        end = theirs.corners[
            np.linalg.norm((theirs.corners - start) * self.grid.spacing, axis=1).argmin()
        ]
        ends = tuple(start.tolist()), tuple(end.tolist())
        return Both(*ends) if ours is self.surfaces.reference else Both(*ends[::-1])

    def with_prediction(self, prediction: Region, objects: Objects | None = None) -> "RegionPair":
        """Another prediction for the same reference, whose skeleton is traced only once."""
        pair = RegionPair(
            self.reference,
            prediction,
            self.grid,
            label=self.label,
            name=self.name,
            ignored=self.ignored,
            map=self.map,
            threshold=self.threshold,
            reference_skeletons=self._reference_skeletons,
            connectivity=self.connectivity,
            cleaning=self.cleaning,
            object_rules=self.object_rules,
            instances=self.instances._replace(prediction=objects),
        )
        pair._original = self._original or self
        return pair

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_tracing"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _tracing=threading.Lock())

    def __repr__(self) -> str:
        name = f" ({self.name})" if self.name else ""
        return f"<Pair of label {self.label}{name}: {self.status}, {self.counts}, {self.grid}>"
