"""A reference and a prediction on one grid, ready to be scored label by label."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from segviz.core.arrays import Array
from segviz.core.both import Both
from segviz.core.connectivity import Connectivity
from segviz.core.cropping import find_unscored_slices
from segviz.core.grid import Grid
from segviz.core.label_names import make_structure_key
from segviz.core.label_overlap import find_stand_ins
from segviz.core.lazy import lazy
from segviz.core.notes import Note
from segviz.core.object_finding import ObjectRules
from segviz.core.pair import Counts, RegionPair
from segviz.core.region import Region, count_unions
from segviz.core.roster import Roster, StructureCount
from segviz.core.segmentation import BACKGROUND, SURE_BACKGROUND, Coding, Segmentation
from segviz.core.skeleton import SkeletonCache


@dataclass(frozen=True, eq=False)
class Case:
    """Two segmentations that share their label numbers, their ignored voxels and their grid.

    ``grid`` is what they are measured on. It differs from ``stored_grid``, by which other files
    are placed, where the user overruled the spacing. The ``cropped`` labels count only on the
    slices that their reference spans. Where the files list structures, the ``roster`` has them, and
    ``left_out`` names the labels that are not scored.
    """

    reference: Segmentation
    prediction: Segmentation
    labels: tuple[int, ...]
    grid: Grid
    notes: tuple[Note, ...] = ()
    reference_skeletons: SkeletonCache = field(default_factory=SkeletonCache)
    background_name: str = SURE_BACKGROUND
    connectivity: Connectivity = Connectivity.CORNERS
    object_rules: ObjectRules = field(default_factory=ObjectRules)
    cropped: tuple[int, ...] = ()
    roster: Roster = ()
    left_out: Mapping[int, str] | None = None

    @property
    def has_own_numbers(self) -> bool:
        """Whether segviz has made the labels' numbers up, because a file has only names."""
        return Coding.STRUCTURES in (self.reference.storage.coding, self.prediction.storage.coding)

    def count_structures(self) -> StructureCount | None:
        if self.left_out is None:
            return None
        return StructureCount(len(self.classes), tuple(self.left_out.values()))

    @property
    def stored_grid(self) -> Grid:
        return self.reference.grid

    @lazy
    def stand_ins(self) -> dict[int, int]:
        return find_stand_ins(self.reference, self.prediction, self.classes)

    @lazy
    def is_inverted(self) -> bool:
        """Whether a prediction of one label marks about all that the reference does not."""
        if len(self.labels) > 1 or self.labels != self.prediction.labels or not self.labels[0]:
            return False
        truth, marked = (each.region(self.labels[0]) for each in (self.reference, self.prediction))
        rest = self.grid.size - (self.reference.ignored.size if self.reference.ignored else 0)
        rest -= marked.size
        if not (truth.size and marked.size and rest <= 3 * truth.size):
            return False
        shared = truth.overlap(marked)
        dice = 2 * shared / (truth.size + marked.size)
        return dice < 0.2 and 2 * (truth.size - shared) / (truth.size + rest) >= 0.6

    def count_agreement(self) -> tuple[int, int]:
        """Count the voxels on which the two masks agree, and those that both label."""
        regions = ((self.reference.region(x), self.prediction.region(x)) for x in self.classes)
        agreed = sum(ours.overlap(theirs) for ours, theirs in regions)
        return agreed, self.count_background().tn

    @lazy
    def classes(self) -> tuple[int, ...]:
        """The labels without the background."""
        has_zero = BACKGROUND in self.reference.regions
        return tuple(label for label in self.labels if has_zero or label != BACKGROUND)

    def name(self, label: int) -> str:
        if label == BACKGROUND and label not in self.reference.regions:
            return self.background_name
        return self.reference.names.get(label) or self.prediction.names.get(label, "")

    def describe(self, label: int) -> str:
        """Call a label by its name in a sentence, or by its number if it has none."""
        return self.name(label) or f"label {label}"

    def follow_label(self, label: int, name: str) -> int:
        """Give a structure's number of now. One that segviz made up shifts as the files change."""
        key = make_structure_key(name)
        named = [x for x in self.labels if make_structure_key(self.name(x)) == key]
        return named[0] if self.has_own_numbers and named and label not in named else label

    def pair(self, label: int) -> RegionPair:
        reference, prediction = self.reference.region(label), self.prediction.region(label)
        ignored = self.reference.ignored
        if label in self.cropped and (unscored := find_unscored_slices(reference, self.grid)).size:
            reference, prediction = reference.without(unscored), prediction.without(unscored)
            ignored = Region.union([unscored, ignored] if ignored else [unscored])
        return RegionPair(
            reference,
            prediction,
            self.grid,
            label=label,
            name=self.name(label),
            ignored=ignored,
            map=self.prediction.map(label),
            threshold=self.prediction.threshold,
            reference_skeletons=self.reference_skeletons,
            connectivity=self.connectivity,
            cleaning=self.prediction.cleaning if label in self.prediction.regions else None,
            object_rules=self.object_rules,
            instances=Both(*(x.instances.get(label) for x in (self.reference, self.prediction))),
        )

    def list_cleaning_notes(self) -> Iterator[Note]:
        """Unlike the other notes, these change with the threshold."""
        for role, mask in (("reference", self.reference), ("prediction", self.prediction)):
            for label in self.labels:
                if counts := mask.cleaning_counts.get(label):
                    yield from counts.list_notes(
                        label, self.describe(label), role, self.grid.element
                    )

    def count_background(self) -> Counts:
        """Count the background by way of the foreground, which is far smaller."""
        reference, prediction = (
            list(self.reference.regions.values()),
            list(self.prediction.regions.values()),
        )
        in_reference, in_prediction, in_either = count_unions(
            reference, prediction, self.grid.shape
        )
        ignored = self.reference.ignored.size if self.reference.ignored else 0
        return Counts(
            tp=self.grid.size - ignored - in_either,
            fp=in_either - in_prediction,
            fn=in_either - in_reference,
            tn=in_reference + in_prediction - in_either,
        )

    def cut(self, threshold: float) -> "Case":
        return replace(self, prediction=self.prediction.cut(threshold))


@dataclass(frozen=True, eq=False)
class Image:
    """The scan or photograph behind a case, on its grid. Colour is a last axis of three."""

    values: Array
    is_colour: bool = False
    notes: tuple[Note, ...] = ()
