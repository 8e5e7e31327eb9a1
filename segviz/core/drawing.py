"""The objects of an annotation file, before they are united into classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from segviz.core.arrays import Floats
from segviz.core.region import Region

UNLISTED_ZERO = 100_000
"""The label of COCO's category 0 where no table of categories leaves it a nearer one."""


class Numbering(StrEnum):
    """What the class numbers of an annotation file are."""

    COCO = "coco"  # category ids
    YOLO = "yolo"  # places in a list, from 0
    NAMES = "names"  # the file has only names, so the numbers are ours


@dataclass(frozen=True)
class ClassTable:
    """The classes that an annotation file declares, under the file's own numbers."""

    numbering: Numbering
    names: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, str] = field(default_factory=dict)

    def to_label(self, category: int) -> int:
        """Label 0 is the background, so a class 0 needs another number."""
        if self.numbering is Numbering.YOLO:
            return category + 1
        if 0 not in self.names:
            return category or UNLISTED_ZERO
        free = max(self.names) + 1
        # An id that the table lacks must not pass for the class 0, whose label it would have.
        return UNLISTED_ZERO + free if category == free else category or free

    def list_declared(self) -> tuple[int, ...]:
        """List the labels. A 0 among them says that the highest stands for COCO's category 0."""
        has_zero = self.numbering is Numbering.COCO and 0 in self.names
        return tuple(sorted([*map(self.to_label, self.names), *([0] if has_zero else [])]))


@dataclass(frozen=True, eq=False)
class DrawnObject:
    """``outlines`` are its polygons in index coordinates. Only a detection has a ``score``.

    One that ``may_be_frame`` was drawn by hand, in a file whose other objects were detected.
    """

    category: int
    region: Region
    outlines: tuple[Floats, ...] = ()
    score: float | None = None
    is_crowd: bool = False
    may_be_frame: bool = False


@dataclass(frozen=True, eq=False)
class Drawing:
    objects: tuple[DrawnObject, ...]
    classes: ClassTable

    def drop_frames(self) -> "Drawing":
        """Leave out the outlines within which objects were detected, such as a tumour's."""
        detected = [each.region for each in self.objects if not each.may_be_frame]

        def is_frame(own: Region) -> bool:
            return any(own.size > 2 * x.size and 2 * own.overlap(x) > x.size for x in detected)

        kept = (x for x in self.objects if not (x.may_be_frame and is_frame(x.region)))
        return Drawing(tuple(kept), self.classes)

    @property
    def has_scores(self) -> bool:
        return any(each.score is not None for each in self.objects)
