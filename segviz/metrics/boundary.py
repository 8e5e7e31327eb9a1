"""Metrics of the distances between two surfaces."""

import math
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from segviz.core.both import Both
from segviz.core.errors import InputError
from segviz.core.pair import RegionPair
from segviz.core.surface import Surface
from segviz.formatting.numbers import format_amount
from segviz.metrics.base import (
    Agreement,
    Citation,
    Evidence,
    Metric,
    Statement,
    absent_parameter,
    parameter,
    penalty_parameter,
    require_number,
)
from segviz.metrics.citations import HEIMANN

_NIKOLOV = Citation(
    "Nikolov et al., 2018",
    "Nikolov S, Blackwell S, Zverovitch A, et al. Deep learning to achieve clinically "
    "applicable segmentation of head and neck anatomy for radiotherapy. arXiv:1809.04430, "
    "2018.",
)
CONVENTIONS = {
    "deepmind": f"surface elements weighted by their size ({_NIKOLOV.short})",
    "monai": "unweighted boundary voxels, as in MONAI",
    "medpy": "unweighted boundary voxels, as in MedPy",
}


@dataclass(frozen=True)
class Boundary(Metric):
    """A metric of surfaces, which libraries define in different ways."""

    evidence = Evidence.SURFACES

    _: KW_ONLY
    convention: str = parameter("deepmind", "deepmind, monai or medpy")

    def __post_init__(self) -> None:
        if self.convention not in CONVENTIONS:
            raise InputError(
                f"convention must be one of {', '.join(CONVENTIONS)}, not {self.convention!r}."
            )
        self.check_empty_rules()

    @property
    def counts_voxels(self) -> bool:
        return self.convention != "deepmind"

    def select_surfaces(self, pair: RegionPair) -> Both[Surface]:
        return pair.rinds if self.counts_voxels else pair.surfaces

    def is_measured(self, pair: RegionPair) -> bool:
        return ("rinds" if self.counts_voxels else "surfaces") in vars(pair)

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        method = CONVENTIONS[self.convention]
        if self.counts_voxels:
            marked = f"marked convention={self.convention}"
            yield Statement(f"Surface metrics {marked}, in {unit}, used {method}.")
        else:
            yield Statement(f"Surface metrics, in {unit}, used {method}.", (_NIKOLOV,))


@dataclass(frozen=True)
class SurfaceDice(Agreement, Boundary):
    """Surface Dice: the share of both surfaces, by area, that lies within tau of the other.

    It is also called the normalised surface distance (NSD).

    Parameters
    ----------
    tau : float, optional
        The tolerance, in the masks' unit. Without it, :func:`score` and :func:`evaluate` supply
        their own ``tau``, and a direct call raises :class:`InputError`.
    convention : {"deepmind", "monai", "medpy"}, default "deepmind"
        Whose definition to follow. DeepMind's weighs surface elements by their area. The other two
        count boundary voxels. MedPy has no surface Dice, so ``"medpy"`` gives MONAI's.
    smooth : float, default 0
        A term added to the numerator and the denominator.
    absent : float, optional
        The score of a label that is in neither mask, which then counts in every mean.

    Examples
    --------
    Two single pixels lie 3 pixels apart. Of each pixel's four corners, two are 2 pixels from the
    other pixel, and two are 3 pixels from it.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 0, 0, 0], [0, 0, 0, 0]], [[0, 0, 0, 1], [0, 0, 0, 0]])
    >>> print(sv.SurfaceDice(tau=2)(pair))
    0.500
    """

    name = "surface_dice"
    title = "Surface Dice"
    full_name = "surface Dice coefficient"
    formula = "(area of each surface within tau of the other) / (area of both)"
    pitfall = "An error just beyond tau costs as much as an error 100 mm away."
    citation = _NIKOLOV
    uses_tau = True

    tau: float | None = parameter(None, "tolerance in the grid's unit; it has no default")
    _: KW_ONLY
    absent: float | None = absent_parameter()

    def __post_init__(self) -> None:
        super().__post_init__()
        Boundary.__post_init__(self)
        if self.tau is not None:
            require_number("tau", self.tau, 0)

    def measure_areas(self, pair: RegionPair) -> tuple[float, float]:
        """Return the area within tau, and all the area."""
        within = sum(
            surface.area_within(self.require_tau()) for surface in self.select_surfaces(pair)
        )
        return within, sum(surface.area for surface in self.select_surfaces(pair))

    def measure(self, pair: RegionPair) -> float:
        return self.divide(*self.measure_areas(pair))

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        tau, surfaces = self.require_tau(), self.select_surfaces(pair)
        fraction = self.format_fraction(
            [format_amount(surface.area_within(tau)) for surface in surfaces],
            [format_amount(surface.area) for surface in surfaces],
        )
        recall, precision = (
            f"{each.area_within(tau) / each.area:.3f}" if each.area else "–" for each in surfaces
        )
        counted_in = f"{pair.grid.element}s" if self.counts_voxels else pair.grid.surface_unit
        return f"{fraction} {counted_in}", f"Boundary precision {precision}, recall {recall}"


@dataclass(frozen=True)
class Distance(Boundary):
    """A length whose best value is 0."""

    best = 0.0
    worst = math.inf
    is_length = True

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        return "The picture splits both boundaries at this distance.", ""


def _describe_percentile(convention: str) -> Statement:
    if convention == "medpy":
        return Statement("As in MedPy, both directions were pooled before a percentile was taken.")
    return Statement("Percentiles of distance were taken per direction, and the larger reported.")


@dataclass(frozen=True)
class HD(Distance):
    """The Hausdorff distance (HD): how far either surface strays from the other.

    Parameters
    ----------
    percentile : float, default 100
        The percentile of the distances to report, from 0 to 100.
    convention : {"deepmind", "monai", "medpy"}, default "deepmind"
        Whose definition to follow. DeepMind's weighs surface elements by their area. The other two
        count boundary voxels.

    Examples
    --------
    Two single pixels lie 3 pixels apart. Of each pixel's four corners, two are 2 pixels from the
    other pixel, and two are 3 pixels from it.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 0, 0, 0], [0, 0, 0, 0]], [[0, 0, 0, 1], [0, 0, 0, 0]])
    >>> print(sv.HD()(pair))
    3.000 px
    >>> print(sv.HD(percentile=50)(pair))
    2.000 px
    """

    name = "hd"
    title = "HD"
    full_name = "Hausdorff distance"
    formula = (
        "the greatest distance from either boundary to the other; with a percentile, the larger of "
        "the two directions' percentiles, weighted by area"
    )
    pitfall = "One stray voxel far from the structure decides the whole score."
    citation = Citation(
        "Huttenlocher et al., 1993",
        "Huttenlocher DP, Klanderman GA, Rucklidge WJ. Comparing images using the Hausdorff "
        "distance. IEEE TPAMI 15(9):850–863, 1993.",
    )

    percentile: float = parameter(100, "0 to 100")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("percentile", self.percentile, 0, 100)

    def measure(self, pair: RegionPair) -> float:
        if not self.counts_voxels:
            return max(
                surface.percentile(self.percentile) for surface in self.select_surfaces(pair)
            )
        directions = [rind.distances for rind in pair.rinds]
        if self.convention == "medpy":
            directions = [np.concatenate(directions)]
        return max(float(np.percentile(each, self.percentile)) for each in directions)

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield from super().describe_method(dimensions, unit)
        if self.percentile < 100:
            yield _describe_percentile(self.convention)


@dataclass(frozen=True)
class HD95(Distance):
    """The 95th-percentile Hausdorff distance (HD95).

    Parameters
    ----------
    convention : {"deepmind", "monai", "medpy"}, default "deepmind"
        Whose definition to follow. DeepMind's weighs surface elements by their area. The other two
        count boundary voxels.
    absent : float, optional
        The score of a label that is in neither mask, which then counts in every mean.
    penalty : float, optional
        The score of a label that only one mask has. By default it is infinite.

    Examples
    --------
    A stray pixel reaches 10 pixels beyond a square, but it has under 5% of the boundary.

    >>> import segviz as sv
    >>> square = [[1] * 20 + [0] * 10] * 20
    >>> pair = sv.Pair(square, [[1] * 20 + [0] * 9 + [1], *square[1:]])
    >>> print(sv.HD95()(pair))
    0.000 px
    >>> print(sv.HD()(pair))
    10.000 px
    """

    name = "hd95"
    title = "HD95"
    full_name = "95th-percentile Hausdorff distance"
    citation = HD.citation
    formula = (
        "the Hausdorff distance without the farthest 5% of each boundary, which is hd:percentile=95"
    )
    pitfall = (
        "The score jumps when distant errors make up more than 5% of a boundary. Libraries also "
        "define it in different ways."
    )

    _: KW_ONLY
    absent: float | None = absent_parameter()
    penalty: float | None = penalty_parameter()

    def measure(self, pair: RegionPair) -> float:
        return HD(95, convention=self.convention).measure(pair)

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        return HD(95, convention=self.convention).describe_method(dimensions, unit)


@dataclass(frozen=True)
class ASSD(Distance):
    """The average symmetric surface distance (ASSD).

    Parameters
    ----------
    convention : {"deepmind", "monai", "medpy"}, default "deepmind"
        Whose definition to follow. DeepMind's weighs surface elements by their area. The other two
        count boundary voxels.

    Examples
    --------
    Two single pixels lie 3 pixels apart. Of each pixel's four corners, two are 2 pixels from the
    other pixel, and two are 3 pixels from it.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 0, 0, 0], [0, 0, 0, 0]], [[0, 0, 0, 1], [0, 0, 0, 0]])
    >>> print(sv.ASSD()(pair))
    2.500 px
    """

    name = "assd"
    title = "ASSD"
    full_name = "average symmetric surface distance"
    citation = HEIMANN
    formula = (
        "the mean distance from each boundary to the other, over both boundaries and weighted by "
        "area"
    )
    pitfall = (
        "It is a mean, so a long boundary that is drawn well can hide a serious error in one place."
    )

    def measure(self, pair: RegionPair) -> float:
        total = sum(
            float((surface.distances * surface.areas).sum())
            for surface in self.select_surfaces(pair)
        )
        return total / sum(surface.area for surface in self.select_surfaces(pair))
