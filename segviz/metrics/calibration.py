"""Whether a map's probabilities mean what they say."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from segviz.core.arrays import Floats
from segviz.core.calibration import BINS, CalibrationBins
from segviz.core.errors import RefusalError
from segviz.core.pair import RegionPair
from segviz.formatting.numbers import format_amount
from segviz.metrics.base import Citation, Statement, parameter, require_number
from segviz.metrics.soft import OfMap

_GUO = Citation(
    "Guo et al., 2017",
    "Guo C, Pleiss G, Sun Y, Weinberger KQ. On calibration of modern neural networks. "
    "International Conference on Machine Learning, 2017. arXiv:1706.04599.",
)
_BRIER = Citation(
    "Brier, 1950",
    "Brier GW. Verification of forecasts expressed in terms of probability. Monthly Weather "
    "Review 78(1):1–3, 1950.",
)


@dataclass(frozen=True)
class OfCalibration(OfMap):
    """The reference alone decides which voxels are near, so a model cannot choose them."""

    best = 0.0
    worst = 1.0

    near: float | None = parameter(None, "count only voxels within this distance of the reference")

    def __post_init__(self) -> None:
        if self.near is not None:
            require_number("near", self.near, 0)

    @property
    def is_fraction(self) -> bool:
        return True

    def pools_absent(self, pair: RegionPair) -> bool:
        """Otherwise the threshold would decide whether a case without the structure counts."""
        return self.near is None and pair.has_probabilities

    def measure(self, pair: RegionPair) -> float:
        *parts, voxels = self.measure_fraction(pair)
        return sum(map(abs, parts)) / voxels

    def select_bins(self, pair: RegionPair) -> CalibrationBins:
        bins = pair.bin_probabilities(self.near)
        if not bins.size:
            raise RefusalError("the reference is empty, so nothing is near it")
        return bins

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        *parts, voxels = self.measure_fraction(pair)
        total = format_amount(sum(map(abs, parts)))
        unit = pair.grid.unit
        where = "" if self.near is None else f"within {self.near:g} {unit} of the reference"
        return f"{total} / {voxels:,.0f} {pair.grid.element}s", where

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        if self.near is not None:
            yield Statement(
                f"Calibration was also measured in the reference and within {self.near:g} {unit} "
                "of it."
            )


@dataclass(frozen=True)
class ECE(OfCalibration):
    """The expected calibration error (ECE) over 15 equal bins of the foreground probability.

    Parameters
    ----------
    near : float, optional
        Count only the reference and the voxels within this distance of it, in the masks' unit.
        The column of the whole picture is then added beside it.

    Examples
    --------
    The two pixels at 0.9 are both in the reference, and the two at 0.3 are both outside it. That
    gives (2 × 0.1 + 2 × 0.3) / 4.

    >>> import segviz as sv
    >>> print(sv.ECE()(sv.Pair([[1, 1], [0, 0]], [[0.9, 0.9], [0.3, 0.3]])))
    0.200
    """

    name = "ece"
    title = "ECE"
    full_name = "expected calibration error"
    formula = (
        "the gap between the mean probability and the share of voxels in the reference, averaged "
        "over 15 bins of probability by their sizes"
    )
    pitfall = (
        "A large background that is easy to predict brings the score close to 0. Read it beside "
        "ece:near=5, which counts only voxels near the reference."
    )
    citation = _GUO
    companions = ("ece",)

    def measure_fraction(self, pair: RegionPair) -> tuple[float, ...]:
        bins = self.select_bins(pair)
        return *bins.excess, bins.size

    def pool_numerator(self, sums: Floats) -> Floats:
        """One case's excess in a bin cancels another's shortfall, so the signs go last."""
        return super().pool_numerator(abs(sums))

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        yield Statement(
            f"The expected calibration error (ECE) used {BINS} equal bins of the foreground "
            "probability, weighted by their counts."
        )
        yield from super().describe_method(dimensions, unit)


@dataclass(frozen=True)
class Brier(OfCalibration):
    """The Brier score: the mean squared error of the foreground probability.

    Parameters
    ----------
    near : float, optional
        As in :class:`ECE`.

    Examples
    --------
    The four errors are 0.1, 0.1, 0.3 and 0.3, and their squares add up to 0.2.

    >>> import segviz as sv
    >>> print(sv.Brier()(sv.Pair([[1, 1], [0, 0]], [[0.9, 0.9], [0.3, 0.3]])))
    0.050
    """

    name = "brier"
    title = "Brier score"
    full_name = "Brier score"
    formula = "the mean of (p − r)²"
    pitfall = (
        "A large background that is easy to predict brings the score close to 0. Read it beside "
        "brier:near=5, which counts only voxels near the reference."
    )
    citation = _BRIER
    companions = ("brier",)

    def measure_fraction(self, pair: RegionPair) -> tuple[float, ...]:
        bins = self.select_bins(pair)
        return bins.squared_error, bins.size
