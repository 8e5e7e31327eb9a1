"""Masks that were drawn as outlines, and have no voxels until they are given a grid."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from segviz.core.grid import Grid
from segviz.core.segmentation import DicomOrigin, Segmentation


@dataclass(frozen=True, eq=False)
class Canvas:
    """The grid on which contours are filled, and the name of the image or mask that has it.

    One that ``is_cropped`` leaves out empty space, so contours may reach beyond it.
    """

    grid: Grid
    source: str
    dicom: DicomOrigin = field(default_factory=DicomOrigin)
    is_cropped: bool = False
    # What the user has allowed.
    may_resample: bool = False
    is_same_frame: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Contours(ABC):
    """What a reader of outlines hands over. ``grid`` is the file's own, if it states one."""

    source: str = ""
    grid: Grid | None = None

    def can_lie_on(self, grid: Grid) -> bool:
        return grid.ndim == 2

    @abstractmethod
    def rasterise(self, canvas: Canvas) -> Segmentation:
        """Errors are predicates, such as "has no polygon". The caller adds the file's name."""
