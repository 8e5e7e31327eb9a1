"""The little that is needed of each mask to decide what the values of its source mean."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from segviz.core.region import Region
from segviz.core.segmentation import Coding, Segmentation

MISSING = "missing"
"""The form of a prediction that does not exist, and so says nothing about the others."""


@dataclass(frozen=True)
class ValueSummary:
    """``values`` are as stored, without 0, and ``sizes`` counts the voxels of each and of 0.

    ``frame`` counts the values along the edge of a flat picture whose largest value fills half
    of it. ``peak`` is the highest probability of a grey map. ``solid`` lists the values that form
    patches, not scattered pixels. ``declared`` has all classes that an annotation file lists.
    Two summaries are equal if the same renumbering serves both, whatever their counts.
    """

    coding: Coding
    values: tuple[int, ...]
    names: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, str] = field(default_factory=dict, compare=False)
    white: int | None = None
    form: str = ""
    declared: tuple[int, ...] = field(default=(), compare=False, kw_only=True)
    source: str = field(default="", compare=False)
    is_flat: bool = field(default=False, compare=False)
    sizes: Mapping[int, int] = field(default_factory=dict, compare=False)
    frame: Mapping[int, int] = field(default_factory=dict, compare=False)
    peak: float = field(default=0, compare=False)
    solid: tuple[int, ...] = field(default=(), compare=False)
    is_structure_set: bool = False

    @classmethod
    def of(cls, mask: Segmentation) -> "ValueSummary":
        storage = mask.storage
        # The lone white of a binary mask was read as label 1.
        stored = {label: storage.white or label for label in mask.regions}
        sizes = {stored[label]: region.size for label, region in mask.regions.items()}
        ignored = mask.ignored.size if mask.ignored else 0
        sizes[0] = max(0, mask.grid.size - ignored - sum(sizes.values()))
        is_grey_map = storage.form == "grey" and 1 in mask.maps
        return cls(
            storage.coding,
            tuple(sorted(stored.values())),
            list_own_names(mask),
            dict(mask.colours) if storage.coding is Coding.PALETTE else {},
            storage.white,
            storage.form,
            mask.source,
            mask.grid.ndim == 2,
            sizes,
            {stored.get(label, 0): count for label, count in _count_frame(mask).items()},
            _find_peak(mask) if is_grey_map else 0,
            tuple(stored[label] for label, region in mask.regions.items() if _is_solid(region)),
            storage.is_structure_set,
            declared=storage.declared,
        )

    @property
    def is_grey(self) -> bool:
        return self.coding in (Coding.GREYS, Coding.NUMBERS) and not self.is_map

    @property
    def is_all_white(self) -> bool:
        return bool(self.white) and self.sizes.get(0) == 0

    @property
    def has_white_paper(self) -> bool:
        """Whether this is a palette picture whose index 0 is white."""
        return self.colours.get(0) == "#ffffff"

    @property
    def is_map(self) -> bool:
        return self.coding is Coding.PROBABILITY or self.form in ("softmax", "independent")


def list_own_names(mask: Segmentation) -> dict[int, str]:
    """Slicer's "Segment_1" only repeats the number, and a colour is its own number."""
    if mask.storage.coding is Coding.COLOURS:
        return {}
    return {
        label: name
        for label, name in mask.names.items()
        if name and not re.fullmatch(r"Segment[_ ]\d+", name)
    }


def add_sizes(summaries: Iterable[ValueSummary]) -> Counter[int]:
    """Count the voxels of each stored value in all of these masks."""
    total: Counter[int] = Counter()
    for summary in summaries:
        total.update(summary.sizes)
    return total


def _count_frame(mask: Segmentation) -> dict[int, int]:
    """Count the edge pixels of a label that covers most of a picture. The rest count as 0."""
    if mask.grid.ndim != 2:
        return {}
    height, width = mask.grid.shape
    edges = [(slice(at, at + 1), slice(0, width)) for at in (0, height - 1)]
    edges += [(slice(0, height), slice(at, at + 1)) for at in (0, width - 1)]
    counts = {
        label: sum(int(np.count_nonzero(region.mask(edge))) for edge in edges)
        for label, region in mask.regions.items()
        if 2 * region.size > mask.grid.size
    }
    return counts | {0: max(0, 2 * (height + width) - sum(counts.values()))}


def _is_solid(region: Region) -> bool:
    runs = len(region.run_lengths.runs) if region.run_lengths else 1
    return region.size >= max(4, 2 * runs)


def _find_peak(mask: Segmentation) -> float:
    probability_map = mask.maps[1]
    return float(probability_map.to_probabilities(probability_map.values.max()))
