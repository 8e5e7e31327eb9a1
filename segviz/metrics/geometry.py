"""How large the two masks are, where their centres lie, and on which slices they end."""

import math
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from segviz.core.axial import End, compare_ends
from segviz.core.pair import RegionPair
from segviz.core.region import Region
from segviz.formatting.numbers import format_amount, format_count, format_end
from segviz.metrics.base import Evidence, Metric, Statement, absent_parameter, penalty_parameter


class Volume(Metric):
    """The size of one mask. It describes the mask, and so has no best or worst value."""

    evidence = Evidence.OVERLAP
    is_size = True
    is_quality = False

    def select_region(self, pair: RegionPair) -> Region:
        raise NotImplementedError

    def measure(self, pair: RegionPair) -> float:
        return self.select_region(pair).size * pair.grid.voxel_size

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        grid = pair.grid
        count = format_count(self.select_region(pair).size, grid.element)
        if not grid.is_physical:
            return count, ""
        detail = (
            f"{format_amount(self.measure(pair) / 1000)} cm³" if grid.size_unit == "mm³" else ""
        )
        return f"{count} of {grid.voxel_size:.4g} {grid.size_unit}", detail


@dataclass(frozen=True)
class ReferenceVolume(Volume):
    """The volume of the reference, or its area in 2D, in the grid's unit. It has no parameters.

    Examples
    --------
    The reference has 4 pixels of 2×0.75 mm.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1], [1, 0, 0]], [[1, 1, 0], [0, 0, 0]], spacing=(2, 0.75))
    >>> print(sv.ReferenceVolume()(pair))
    6.000 mm²
    """

    name = "reference_volume"
    title = "Reference volume"
    full_name = "reference volume"
    formula = "the reference's voxels × the size of a voxel"
    pitfall = "It only describes the case, so segviz ranks neither models nor cases by it."

    def select_region(self, pair: RegionPair) -> Region:
        return pair.reference


@dataclass(frozen=True)
class PredictedVolume(Volume):
    """The volume of the prediction, or its area in 2D, in the grid's unit. It has no parameters.

    Examples
    --------
    The prediction has 2 pixels of 2×0.75 mm.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1], [1, 0, 0]], [[1, 1, 0], [0, 0, 0]], spacing=(2, 0.75))
    >>> print(sv.PredictedVolume()(pair))
    3.000 mm²
    """

    name = "predicted_volume"
    title = "Predicted volume"
    full_name = "predicted volume"
    formula = "the prediction's voxels × the size of a voxel"
    pitfall = (
        "A larger volume is neither better nor worse, so segviz ranks neither models nor cases by "
        "it. To judge a size, use volume_error."
    )

    def select_region(self, pair: RegionPair) -> Region:
        return pair.prediction


@dataclass(frozen=True)
class CentroidDistance(Metric):
    """The distance between the centres of mass of the two masks.

    Parameters
    ----------
    absent : float, optional
        The score of a label that is in neither mask, which then counts in every mean.
    penalty : float, optional
        The score of a label that only one mask has. By default it is infinite.

    Examples
    --------
    The two pixels lie 3 mm apart along one axis, and 4 mm along the other.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 0, 0], [0, 0, 0]], [[0, 0, 0], [0, 0, 1]], spacing=(3, 2))
    >>> print(sv.CentroidDistance()(pair))
    5.000 mm
    """

    name = "centroid_distance"
    title = "Centroid distance"
    full_name = "centroid distance"
    formula = "the distance between the two masks' centres of mass"
    pitfall = (
        "Errors on opposite sides cancel, so a mask that is too large on every side still gets the "
        "perfect score of 0."
    )
    best, worst = 0.0, math.inf
    is_length = True
    evidence = Evidence.OVERLAP

    _: KW_ONLY
    absent: float | None = absent_parameter()
    penalty: float | None = penalty_parameter()

    def __post_init__(self) -> None:
        self.check_empty_rules()

    def measure(self, pair: RegionPair) -> float:
        grid = pair.grid
        step = (pair.prediction.find_centre() - pair.reference.find_centre()) * grid.spacing
        if grid.is_sheared:
            step = np.asarray(grid.directions) @ step
        return float(np.linalg.norm(step))


class EndSlices(Metric):
    """The axial slices that are extra, or if negative missing, at one end of a structure."""

    pitfall = "One stray voxel can decide the count. In a mean, extra and missing slices cancel."
    best, worst = 0.0, math.inf
    is_signed = True
    is_whole = True
    evidence = Evidence.OVERLAP

    def select_end(self, pair: RegionPair) -> End:
        raise NotImplementedError

    def measure(self, pair: RegionPair) -> float:
        return self.select_end(pair).extra

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        end = self.select_end(pair)
        where = f"The reference ends on slice {end.reference}, the prediction on {end.prediction}"
        return format_end(end, pair.grid).capitalize(), where

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield Statement(
            "At each end of a structure, axial slices counted as positive where the prediction "
            "went further than the reference, and as negative where it stopped short."
        )


@dataclass(frozen=True)
class SuperiorSlices(EndSlices):
    """How many axial slices further than the reference the prediction goes towards the head.

    It is negative if slices are missing. It has no parameters, and needs a header's orientation.

    Examples
    --------
    >>> import nibabel
    >>> import numpy as np
    >>> import segviz as sv
    >>> masks = np.zeros((2, 4, 4, 9), np.uint8)
    >>> masks[0, ..., 2:7] = masks[1, ..., 1:5] = 1
    >>> pair = sv.Pair(*(nibabel.Nifti1Image(mask, np.eye(4)) for mask in masks))
    >>> sv.SuperiorSlices()(pair).value
    -2.0
    """

    name = "superior_slices"
    title = "Superior slices"
    full_name = "number of extra slices at the superior end"
    formula = "axial slices that are extra (+) or missing (−) at the end towards the head"

    def select_end(self, pair: RegionPair) -> End:
        return compare_ends(pair.reference, pair.prediction, pair.grid)[0]


@dataclass(frozen=True)
class InferiorSlices(EndSlices):
    """How many axial slices further than the reference the prediction goes towards the feet.

    It is negative if slices are missing. It has no parameters, and needs a header's orientation.

    Examples
    --------
    >>> import nibabel
    >>> import numpy as np
    >>> import segviz as sv
    >>> masks = np.zeros((2, 4, 4, 9), np.uint8)
    >>> masks[0, ..., 2:7] = masks[1, ..., 1:5] = 1
    >>> pair = sv.Pair(*(nibabel.Nifti1Image(mask, np.eye(4)) for mask in masks))
    >>> sv.InferiorSlices()(pair).value
    1.0
    """

    name = "inferior_slices"
    title = "Inferior slices"
    full_name = "number of extra slices at the inferior end"
    formula = "axial slices that are extra (+) or missing (−) at the end towards the feet"

    def select_end(self, pair: RegionPair) -> End:
        return compare_ends(pair.reference, pair.prediction, pair.grid)[1]
