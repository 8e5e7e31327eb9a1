"""A set of labelled regions on a grid."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, TypeVar

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask
from segviz.core.boxes import Box
from segviz.core.cleaning import Cleaning, CleaningCounts
from segviz.core.drawing import Drawing
from segviz.core.grid import Grid
from segviz.core.lazy import lazy
from segviz.core.messages import Message, Option
from segviz.core.notes import Fact, Note, NoteCode
from segviz.core.objects import Instances, merge_instances
from segviz.core.probability import HALF, ProbabilityMap
from segviz.core.region import Region

T = TypeVar("T")

BACKGROUND = 0
BACKGROUND_NAMES = SURE_BACKGROUND, UNSURE_BACKGROUND = "background", "background or class"
"""Under any other name, label 0 is a class like the others."""

NiftiGeometry = tuple[tuple[str, object], ...]
"""The fields of a NIfTI header that place its voxels, each with its value."""


class Coding(StrEnum):
    """How a file writes its labels."""

    NUMBERS = "numbers"
    GREYS = "greys"  # numbers in a picture or bare array, where 255 may mean void
    PALETTE = "palette"
    COLOURS = "colours"
    STRUCTURES = "structures"  # one file per name; the numbers are ours
    PROBABILITY = "probability"
    ANNOTATIONS = "annotations"  # objects with classes, whose numbering is the storage's form


class DicomOrigin(NamedTuple):
    """The identifiers of a grid's frame of reference and of its series, where they are known."""

    frame: str = ""
    series: str = ""


@dataclass(frozen=True)
class Storage:
    """What is remembered of a file in order to pair it with another.

    ``white`` is the lone value that was read as label 1. ``kept_axes`` says which of the file's
    spatial axes remain. A ``cropped`` format leaves out empty space. ``doubt`` is why the spacing
    cannot be trusted. ``grid`` and ``nifti_geometry`` are the file's own, for exports to lie on.
    """

    coding: Coding = Coding.NUMBERS
    white: int | None = None
    kept_axes: tuple[bool, ...] = ()
    cropped: bool = False
    doubt: str = ""
    form: str = ""  # grey, softmax or independent for a map; scaled for a mask divided by 255
    regions: tuple[tuple[int, ...], ...] = ()  # the labels in each channel of nnU-Net's regions
    grid: Grid | None = None
    nifti_geometry: NiftiGeometry = ()
    dicom: DicomOrigin = field(default_factory=DicomOrigin)
    is_structure_set: bool = False
    declared: tuple[int, ...] = ()  # the labels of all classes that an annotation file lists
    has_scores: bool = False  # whether its objects are detections


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """A mask as :func:`load` read it. It cannot be changed, and its labels may overlap.

    Attributes
    ----------
    labels : tuple of int
        The labels that hold at least one voxel, without the background.
    grid : Grid
        The shape, the spacing and the place of the voxels.
    names : dict
        The labels' names, by number.
    notes : tuple of str
        What segviz assumed while it read the mask.

    Examples
    --------
    >>> import segviz as sv
    >>> mask = sv.load([[0, 2], [2, 5]], names={2: "liver"})
    >>> mask.labels, mask.names
    ((2, 5), {2: 'liver'})
    >>> mask.mask(2)
    array([[False,  True],
           [ True, False]])
    """

    regions: Mapping[int, Region]
    grid: Grid
    source: str = "array"
    names: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, str] = field(default_factory=dict)
    reading_notes: tuple[Note, ...] = ()
    ignored: Region | None = None  # in no label, and not in the background
    storage: Storage = Storage()
    maps: Mapping[int, ProbabilityMap] = field(default_factory=dict)
    threshold: float = HALF  # above which the maps were cut
    unions: frozenset[int] = frozenset()
    cleaning: Cleaning = field(default_factory=Cleaning)  # which every cut of a map gets too
    cleaning_counts: Mapping[int, CleaningCounts] = field(default_factory=dict)
    # By label. They keep their ignored voxels, which show whether one lies mostly in void.
    instances: Mapping[int, Instances] = field(default_factory=dict)
    # By label, for contours: their polygons in the grid's indices, and what to ask before scoring.
    outlines: Mapping[int, tuple[Floats, ...]] = field(default_factory=dict)
    questions: Mapping[int, Message] = field(default_factory=dict)
    drawing: Drawing | None = None  # an annotation file's objects, until the mask joins a case

    @property
    def labels(self) -> tuple[int, ...]:
        """The labels that hold at least one voxel, ascending, without the background."""
        return tuple(sorted(label for label, region in self.regions.items() if region.size))

    @property
    def notes(self) -> tuple[str, ...]:
        """What segviz assumed while it read the mask, as sentences."""
        return tuple(note.word() for note in self.reading_notes)

    def mask(self, label: int = 1) -> Mask:
        """A new boolean array of the whole grid. Label 0 is the background."""
        return self.region(label).mask(boxes.whole(self.grid.shape))

    def region(self, label: int) -> Region:
        if label == BACKGROUND and label not in self.regions:
            return self._background
        return self.regions.get(label) or Region.empty(self.grid.ndim)

    def map(self, label: int) -> ProbabilityMap | None:
        if label == BACKGROUND and label not in self.regions and self.maps:
            return self._background_map
        return self.maps.get(label)

    def find_labels_near(self, box: Box) -> list[int]:
        """The labels whose boxes meet this one. It spares looking at each of thousands."""
        labels, starts, ends = self._boxes
        meets = ((starts < boxes.end(box)) & (ends > boxes.origin(box))).all(axis=1)
        return [labels[index] for index in np.flatnonzero(meets)]

    @lazy
    def _boxes(self) -> tuple[tuple[int, ...], Array, Array]:
        labels = self.labels
        starts, ends = (
            np.reshape([side(self.regions[x].box) for x in labels], (-1, self.grid.ndim))
            for side in (boxes.origin, boxes.end)
        )
        return labels, starts, ends

    def with_maps(self, maps: Mapping[int, ProbabilityMap]) -> "Segmentation":
        return replace(self, maps=maps).cut(self.threshold)

    def cut(self, threshold: float) -> "Segmentation":
        """The masks of its maps at another threshold."""
        regions = {label: each.cut(threshold) for label, each in self.maps.items()}
        if self.ignored:
            regions = {label: region.without(self.ignored) for label, region in regions.items()}
        cut = replace(self, regions={**self.regions, **regions}, threshold=threshold)
        return cut._clean_labels(regions)

    def clean(self, cleaning: Cleaning) -> "Segmentation":
        """Clean each label by itself. A filled hole may therefore overlap another label."""
        return replace(self, cleaning=cleaning, cleaning_counts={})._clean_labels(self.regions)

    def _clean_labels(self, labels: Iterable[int]) -> "Segmentation":
        if not self.cleaning:
            return self
        regions, counts = dict(self.regions), dict(self.cleaning_counts)
        for label in labels:
            regions[label], counts[label] = self.cleaning.apply(regions[label], self.ignored)
        return replace(self, regions=regions, cleaning_counts=counts)

    @lazy
    def _background_map(self) -> ProbabilityMap:
        # A union repeats the voxels of its members.
        own = [each for label, each in self.maps.items() if label not in self.unions]
        foreground = ProbabilityMap.union(own)
        at_half = self if self.threshold == HALF else self.cut(HALF)
        return foreground.complement(at_half.region(BACKGROUND))

    @lazy
    def _background(self) -> Region:
        regions = [*self.regions.values(), *filter(None, [self.ignored])]
        return Region.outside(regions, self.grid.shape)

    def add_note(
        self, code: NoteCode, option: Option | None = None, **facts: Fact
    ) -> "Segmentation":
        return replace(self, reading_notes=(*self.reading_notes, Note(code, facts, option)))

    def relabel(self, new_labels: Mapping[int, int]) -> "Segmentation":
        """Renumber all at once. Labels sent to one number merge; those sent to 0 are dropped."""
        parts = defaultdict(list)
        for label, region in self.regions.items():
            parts[new_labels.get(label, label)].append(region)
        old_maps = dict(self.maps)
        if new := new_labels.get(BACKGROUND):
            parts[new].append(self._background)
            old_maps |= {BACKGROUND: self._background_map} if self.maps else {}
        parts.pop(BACKGROUND, None)
        maps = {
            new: [each for old, each in old_maps.items() if new_labels.get(old, old) == new]
            for new in (parts if self.maps else ())
        }

        def carry(facts: Mapping[int, T]) -> dict[int, T]:
            kept = {label: fact for label, fact in facts.items() if label not in new_labels}
            return {
                new: facts[old] for old, new in new_labels.items() if new and old in facts
            } | kept

        return replace(
            self,
            regions={label: Region.union(regions) for label, regions in parts.items()},
            instances={
                new: self.unite_instances([x for x in self.regions if new_labels.get(x, x) == new])
                for new in (parts if self.instances else ())
            },
            names=carry(self.names),
            colours=carry(self.colours),
            questions=carry(self.questions),
            outlines={
                new: self.unite_outlines(x for x in self.outlines if new_labels.get(x, x) == new)
                for new in (parts if self.outlines else ())
            },
            reading_notes=tuple(
                replace(note, labels=tuple(new_labels.get(x, x) for x in note.labels))
                for note in self.reading_notes
            ),
            maps={label: ProbabilityMap.union(merged) for label, merged in maps.items() if merged},
        )

    def unite_instances(self, labels: Iterable[int]) -> Instances:
        return merge_instances([self.instances[x] for x in labels if x in self.instances])

    def unite_outlines(self, labels: Iterable[int]) -> tuple[Floats, ...]:
        return tuple(ring for label in labels for ring in self.outlines.get(label, ()))

    def ignore(self, region: Region) -> "Segmentation":
        """Take a region out of every label and out of the background."""
        if not region.size:
            return self
        return replace(
            self,
            regions={label: kept.without(region) for label, kept in self.regions.items()},
            ignored=Region.union([self.ignored, region]) if self.ignored else region,
        )

    def reorient(self, order: tuple[int, ...], flipped: tuple[int, ...] = ()) -> "Segmentation":
        """The same labels with their axes transposed, then flipped."""
        grid = self.grid.reorient(order, flipped)
        is_flipped, last = np.isin(range(grid.ndim), flipped), np.subtract(grid.shape, 1)
        return self.move_to(
            grid,
            lambda region: region.reorient(order, flipped, grid.shape),
            lambda values: np.flip(values.transpose(order), flipped),
            lambda points: np.where(is_flipped, last - points[:, order], points[:, order]),
        )

    def move_to(
        self,
        grid: Grid,
        move: Callable[[Region], Region],
        move_values: Callable[[Array], Array] | None = None,
        move_points: Callable[[Floats], Floats] | None = None,
    ) -> "Segmentation":
        """The labels on another grid. Maps and outlines come along if a function says how."""
        return replace(
            self,
            grid=grid,
            regions={label: move(region) for label, region in self.regions.items()},
            ignored=self.ignored and move(self.ignored),
            instances={
                label: {number: move(region) for number, region in each.items()}
                for label, each in self.instances.items()
            },
            maps={
                label: each.move_to(move_values, move)
                for label, each in self.maps.items()
                if move_values
            },
            outlines={
                label: tuple(map(move_points, rings))
                for label, rings in self.outlines.items()
                if move_points
            },
        )

    def __repr__(self) -> str:
        return f"<Segmentation {self.source}: {self.grid}; labels {list(self.labels)}>"
