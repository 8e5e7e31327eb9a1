"""The overlap of the rims of two masks."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from numbers import Integral

from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.core.pair import RegionPair
from segviz.formatting.numbers import format_count
from segviz.metrics.base import Agreement, Citation, Evidence, Statement, parameter
from segviz.metrics.overlap import IoU

_SHARE_OF_DIAGONAL = 0.02


@dataclass(frozen=True)
class BoundaryIoU(Agreement):
    """Boundary IoU: the intersection over the union of the two masks' inner rims.

    A rim is what lies within ``width`` steps of the outside of its mask, where a step may be
    diagonal. The edge of the picture counts as outside.

    Parameters
    ----------
    width : int, optional
        The depth of the rims, in pixels or voxels, whatever the spacing. By default it is 2% of
        the picture's diagonal, rounded, and at least 1.
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    The prediction lacks the last column of a 4×4 square. The rims have 12 and 10 pixels, and they
    share 8.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 1]] * 4, [[1, 1, 1, 0]] * 4)
    >>> print(sv.BoundaryIoU(width=1)(pair))
    0.571
    """

    name = "boundary_iou"
    title = "Boundary IoU"
    full_name = "boundary intersection over union"
    formula = "the IoU of the two masks' inner rims"
    pitfall = (
        "It ignores errors that lie deeper than the rim. A thin mask is all rim, so its score is "
        "the ordinary IoU."
    )
    citation = Citation(
        "Cheng et al., 2021",
        "Cheng B, Girshick R, Dollár P, Berg AC, Kirillov A. Boundary IoU: improving "
        "object-centric image segmentation evaluation. CVPR, 15334–15342, 2021.",
    )
    evidence = Evidence.RIMS

    width: int | None = parameter(None, "the rims' depth in pixels; 2% of the diagonal by default")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width is not None and not (isinstance(self.width, Integral) and self.width >= 1):
            raise InputError(f"width must be a whole number of at least 1, not {self.width!r}.")

    def choose_width(self, grid: Grid) -> int:
        return self.width or max(1, round(_SHARE_OF_DIAGONAL * math.hypot(*grid.shape)))

    def select_rims(self, pair: RegionPair) -> RegionPair:
        return pair.rims(self.choose_width(pair.grid))

    def measure(self, pair: RegionPair) -> float:
        return IoU(smooth=self.smooth).measure(self.select_rims(pair))

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        iou, grid = IoU(smooth=self.smooth), pair.grid
        fraction, _ = iou.describe_counts(self.select_rims(pair).counts, grid)
        depth = format_count(self.choose_width(grid), grid.element)
        return fraction, f"Rims {depth} deep. IoU of the whole masks {iou(pair)}"

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        element = "voxel" if 3 in dimensions else "pixel"
        depth = format_count(self.width, element) if self.width else "2% of the image diagonal"
        yield Statement(f"Boundary IoU compared inner rims of a depth of {depth}.")
