"""The masks that several people drew of one case, on one grid."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array
from segviz.core.case import Case
from segviz.core.consensus import Consensus, Staple, estimate_staple
from segviz.core.grid import Grid
from segviz.core.lazy import lazy
from segviz.core.notes import Note, NoteCode
from segviz.core.region import Region
from segviz.core.segmentation import Segmentation
from segviz.core.skeleton import SkeletonCache
from segviz.formatting.text import join_with_and
from segviz.io.match import geometry

REFERENCE = "reference"
"""What the reference is called among the observers."""


@dataclass(frozen=True, eq=False)
class Panel:
    """``observers`` has each observer's mask as the prediction of a case that is not yet cleaned.

    The reference of ``case`` is one more member, and all are placed on its grid.
    """

    case: Case
    observers: Mapping[str, Case]

    @classmethod
    def around(cls, case: Case, observers: Mapping[str, Case]) -> "Panel":
        """Widen the grid if a format has left out empty space in which an observer drew."""
        grid, panel = case.stored_grid, cls(case, observers)
        extents = []
        for other in observers.values():
            start = panel._find_offset(other.stored_grid, grid)
            extents.append(boxes.between(start, np.add(start, other.stored_grid.shape)))
        view = boxes.enclose(boxes.whole(grid.shape), *extents)
        if boxes.shape(view) != grid.shape:
            reference = geometry.pad_to_box(case.reference, view)
            case = replace(
                case,
                reference=reference,
                prediction=geometry.pad_to_box(case.prediction, view),
                grid=reference.grid.with_spacing(case.grid.spacing, case.grid.unit),
            )
        return cls(case, observers)

    @lazy
    def members(self) -> dict[str, Segmentation]:
        """Each has its own ignored voxels, and those of the reference."""
        grid, members = self.case.stored_grid, {REFERENCE: self.case.reference}
        for name, own in self.observers.items():
            mask = replace(own.prediction, maps={}, grid=grid)
            steps = self._find_offset(own.stored_grid, grid)
            if steps.any():
                mask = mask.move_to(grid, partial(Region.shift, steps=steps, shape=grid.shape))
            members[name] = mask
        return members

    @lazy
    def classes(self) -> tuple[int, ...]:
        """Those that any member has drawn, or that the options ask for."""
        cases = self.case, *self.observers.values()
        return tuple(sorted({label for case in cases for label in case.classes}))

    def name(self, label: int) -> str:
        names = (case.name(label) for case in (self.case, *self.observers.values()))
        return next(filter(None, names), "")

    @lazy
    def ignored(self) -> Region:
        """A voxel on which one member did not vote has no consensus."""
        parts = [mask.ignored for mask in self.members.values() if mask.ignored]
        return Region.union(parts) if parts else Region.empty(self.case.grid.ndim)

    def list_votes(self, label: int) -> dict[str, Region]:
        """Give the region of each member who has a view on this label."""
        abstaining = self.list_abstaining(label)
        return {
            name: mask.region(label).without(self.ignored)
            for name, mask in self.members.items()
            if name not in abstaining
        }

    def place_votes(self, label: int, grid: Grid) -> dict[str, Region]:
        """Give the votes on the grid of one row, which may be padded otherwise."""
        steps = self._find_offset(self.case.stored_grid, grid)
        return {name: x.shift(steps, grid.shape) for name, x in self.list_votes(label).items()}

    def list_pairs(self) -> Iterator[tuple[tuple[str, str], Case]]:
        """Make a case of every two members. The first takes the place of the reference."""
        skeletons = {name: SkeletonCache() for name in self.members}
        labels = tuple(sorted({*self.case.labels, *self.classes}))
        for (first, ours), (second, theirs) in combinations(self.members.items(), 2):
            case = replace(
                self.case,
                reference=ours.ignore(theirs.ignored) if theirs.ignored else ours,
                prediction=theirs.ignore(ours.ignored) if ours.ignored else theirs,
                labels=labels,
                reference_skeletons=skeletons[first],
            )
            yield (first, second), case

    def estimate_staple(self, label: int) -> Staple:
        return estimate_staple([*self.list_votes(label).values()], self._count_voted())

    def apply_consensus(self, consensus: Consensus) -> Case:
        """Give the case with the members' consensus as its reference. Each label has its vote."""
        case, drawn = self.case, {x for mask in self.members.values() for x in mask.regions}
        regions = {
            x: consensus.combine([*self.list_votes(x).values()], self._count_voted()) for x in drawn
        }
        # A label that one observer alone drew is no structure of this case.
        own = case.reference.regions
        regions = {x: regions[x] for x in sorted(regions) if regions[x].size or x in own}
        members = list(self.members.values())
        reference = replace(
            case.reference,
            regions=regions,
            outlines={},  # which are one voter's, and not those of the consensus
            names={x: name for mask in reversed(members) for x, name in mask.names.items()},
            unions=frozenset[int]().union(*(mask.unions for mask in members)),
            ignored=self.ignored if self.ignored.size else None,
        )
        return replace(
            case,
            reference=reference,
            prediction=case.prediction.ignore(self.ignored),
            labels=tuple(sorted({*case.labels, *(x for x in self.classes if x in regions)})),
            notes=(*case.notes, *self._list_notes(consensus)),
        )

    def list_abstaining(self, label: int) -> list[str]:
        """A structure set that does not list one of the reference's organs has no view on it."""
        if label not in self.case.reference.regions:
            return []
        return [
            name
            for name, mask in self.members.items()
            if mask.storage.is_structure_set and label not in mask.regions
        ]

    def _find_offset(self, moving: Grid, fixed: Grid) -> Array:
        """Both grids are the reference's, which only a cropped file has had padded.

        Otherwise they may be those that a bare array has borrowed, and voxels pair by index.
        """
        masks = self.case.reference, *(each.prediction for each in self.observers.values())
        is_padded = moving.shape != fixed.shape or any(mask.storage.cropped for mask in masks)
        offset = geometry.find_lattice_offset(moving, fixed) if is_padded else None
        return np.array(offset or (0,) * fixed.ndim)

    def _count_voted(self) -> int:
        return self.case.grid.size - self.ignored.size

    def _list_notes(self, consensus: Consensus) -> Iterator[Note]:
        if not self.observers:
            yield Note(NoteCode.NO_OTHER_OBSERVER)
            return
        facts = {"method": consensus.phrase, "observers": _name_members(list(self.members))}
        yield Note(NoteCode.CONSENSUS, facts)
        for label in self.classes:
            empty = [name for name, mask in self.members.items() if not mask.region(label).size]
            abstaining = self.list_abstaining(label)
            against = [name for name in empty if name not in abstaining]
            for code, names in {
                NoteCode.VOTE_AGAINST: against,
                NoteCode.NO_VOTE: abstaining,
            }.items():
                if names and len(empty) < len(self.members):
                    title = self.name(label) or f"Label {label}"
                    yield Note(
                        code, {"observers": _name_members(names), "label": title}, labels=(label,)
                    )


def _name_members(names: Sequence[str]) -> str:
    return join_with_and(["the given reference" if x == REFERENCE else x for x in names])
