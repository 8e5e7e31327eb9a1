"""Keeping a label's largest component and filling its holes, before it is scored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from segviz.core.connectivity import Connectivity
from segviz.core.line_runs import LineRuns
from segviz.core.messages import Option
from segviz.core.notes import Fact, Note, NoteCode
from segviz.core.region import Region


@dataclass(frozen=True)
class CleaningCounts:
    """What cleaning did to one label. ``removed`` and ``filled`` count voxels."""

    components: int = 0
    kept_components: int = 0
    removed: int = 0
    filled: int = 0

    def list_notes(self, label: int, name: str, role: str, element: str) -> Iterator[Note]:
        def make_note(code: NoteCode, option: str, voxels: int, **more: Fact) -> Note:
            noun = element if voxels == 1 else f"{element}s"
            facts = {"label": name, "count": voxels, "elements": noun, **more}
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
        if not (self and region.size):
            return region, CleaningCounts()
        runs, counts = LineRuns.of(region), CleaningCounts()
        if self.keeps_largest:
            runs, counts = _keep_largest(runs, self.connectivity)
        kept_size = region.size - counts.removed
        if self.fills_holes:
            runs = _fill_holes(runs)
        is_filled = runs.lengths.sum() > kept_size
        cleaned = runs.to_region() if is_filled or counts.removed else region
        if is_filled and ignored:
            cleaned = cleaned.without(ignored)
        return cleaned, replace(counts, filled=cleaned.size - kept_size)


def _keep_largest(runs: LineRuns, connectivity: Connectivity) -> tuple[LineRuns, CleaningCounts]:
    """Equally large components all stay, since any choice would follow the order of storage."""
    numbers = runs.number_components(connectivity)
    sizes = np.bincount(numbers, runs.lengths)
    is_largest = sizes == sizes.max()
    counts = CleaningCounts(len(sizes), int(is_largest.sum()), int(sizes[~is_largest].sum()))
    return runs.select(is_largest[numbers]), counts


def _fill_holes(runs: LineRuns) -> LineRuns:
    """A hole has no way out through faces, as in SciPy's ``binary_fill_holes``."""
    gaps = runs.complement()
    numbers = gaps.number_components(Connectivity.FACES)
    return gaps.select(numbers == numbers[0]).complement()
