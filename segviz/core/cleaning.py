"""Keeping a label's largest component and filling its holes, before it is scored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.connectivity import Connectivity
from segviz.core.messages import Option
from segviz.core.notes import Fact, Note, NoteCode
from segviz.core.objects import Components
from segviz.core.region import Region


@dataclass(frozen=True)
class CleaningCounts:
    """What cleaning did to one label. ``removed`` and ``filled`` count voxels."""

    components: int = 0
    kept_components: int = 0
    removed: int = 0
    filled: int = 0

    def list_notes(self, label: int, role: str, element: str) -> Iterator[Note]:
        def make_note(code: NoteCode, option: str, voxels: int, **more: Fact) -> Note:
            noun = element if voxels == 1 else f"{element}s"
            facts = {"label": label, "count": voxels, "elements": noun, **more}
            return Note(code, facts, Option(option), (label,), role)

        if self.kept_components > 1:
            yield make_note(
                NoteCode.KEPT_EQUAL_LARGEST,
                "largest_component",
                self.removed,
                pieces=self.components,
                kept=self.kept_components,
            )
        elif self.removed:
            yield make_note(
                NoteCode.KEPT_LARGEST, "largest_component", self.removed, pieces=self.components
            )
        if self.filled:
            yield make_note(NoteCode.FILLED_HOLES, "fill_holes", self.filled)


@dataclass(frozen=True)
class Cleaning:
    """What is done to each label of one mask. It is false if nothing is."""

    keeps_largest: bool = False
    fills_holes: bool = False
    connectivity: Connectivity = Connectivity.CORNERS

    def __bool__(self) -> bool:
        return self.keeps_largest or self.fills_holes

    def apply(self, region: Region, ignored: Region | None) -> tuple[Region, CleaningCounts]:
        """Clean a region that holds no ignored voxel. Filling adds none either."""
        counts = CleaningCounts()
        if self.keeps_largest and region.size:
            region, counts = _keep_largest(region, self.connectivity)
        if self.fills_holes and region.size:
            filled = _fill_holes(region)
            filled = filled.without(ignored) if ignored else filled
            region, counts = filled, replace(counts, filled=filled.size - region.size)
        return region, counts


def _keep_largest(region: Region, connectivity: Connectivity) -> tuple[Region, CleaningCounts]:
    """Equally large components all stay, since any choice would follow the order of storage."""
    components = Components.of(region, connectivity)
    if components.count == 1:
        return region, CleaningCounts(1, 1)
    sizes = components.sizes
    is_largest = sizes == sizes.max()
    kept = Region.of_mask(is_largest[components.numbers], boxes.origin(components.box))
    return kept, CleaningCounts(components.count, int(is_largest.sum()), region.size - kept.size)


def _fill_holes(region: Region) -> Region:
    """A hole has no way out through faces, as in SciPy's ``binary_fill_holes``, which is slower."""
    box = boxes.grow(region.box, 1)
    numbers, count = scipy.ndimage.label(~region.mask(box))
    if count == 1:
        return region
    return Region.of_mask(np.asarray(numbers != numbers.flat[0]), boxes.origin(box))
