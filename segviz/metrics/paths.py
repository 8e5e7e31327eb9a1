"""The length of outline that must be redrawn."""

import math
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from segviz.core.axial import find_axial_axis
from segviz.core.errors import InputError, RefusalError
from segviz.core.grid import Grid
from segviz.core.pair import RegionPair
from segviz.core.paths import Path
from segviz.formatting.numbers import format_amount, format_count, format_percent
from segviz.metrics.base import Citation, Evidence, Metric, Statement, parameter, require_number

_CONVENTIONS = "segviz", "platipy"


@dataclass(frozen=True)
class APL(Metric):
    """The added path length (APL): how much of the reference's outline must be redrawn.

    In each axial slice, it is the length of the reference's outline that lies more than tau from
    the prediction's outline in that slice. The slices are summed. A 2D mask is one slice.

    Parameters
    ----------
    tau : float, optional
        The tolerance, in the masks' unit. Without it, :func:`score` and :func:`evaluate` supply
        their own ``tau``, and a direct call raises :class:`InputError`.
    convention : {"segviz", "platipy"}, default "segviz"
        segviz measures the length of the outline. platipy counts its pixels, and rounds tau up to
        whole pixels.

    Examples
    --------
    The prediction lacks the lower of two pixels. Their outline has two straight pieces of length
    1, and four slanted pieces of length 0.707. Two slanted pieces lie beyond the prediction.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 0], [1, 0]], [[1, 0], [0, 0]])
    >>> print(sv.APL(tau=0)(pair))
    1.414 px
    """

    name = "apl"
    title = "APL"
    full_name = "added path length"
    formula = "the length of the reference's outline beyond tau of the prediction's, slice by slice"
    pitfall = (
        "It grows with the size of the organ and the number of slices. Parts that only need to be "
        "deleted cost nothing."
    )
    citation = Citation(
        "Vaassen et al., 2020",
        "Vaassen F, Hazelaar C, Vaniqui A, et al. Evaluation of measures for assessing "
        "time-saving of automatic organ-at-risk segmentation in radiotherapy. Physics and Imaging "
        "in Radiation Oncology 13:1–6, 2020.",
    )
    best, worst = 0.0, math.inf
    is_length = True
    measures_misses = True
    uses_tau = True
    evidence = Evidence.PATHS

    tau: float | None = parameter(None, "tolerance in the grid's unit; it has no default")
    _: KW_ONLY
    convention: str = parameter("segviz", "segviz, or platipy for its count of pixels")

    def __post_init__(self) -> None:
        if self.convention not in _CONVENTIONS:
            raise InputError(f"convention must be segviz or platipy, not {self.convention!r}.")
        if self.tau is not None:
            require_number("tau", self.tau, 0)

    @property
    def counts_voxels(self) -> bool:
        return self.convention == "platipy"

    def select_path(self, pair: RegionPair) -> Path:
        return pair.pixel_path if self.counts_voxels else pair.path

    def is_measured(self, pair: RegionPair) -> bool:
        return ("pixel_path" if self.counts_voxels else "path") in vars(pair)

    def select_tau_grid(self, grid: Grid) -> Grid | None:
        if self.counts_voxels:  # which rounds tau up to a pixel
            return None
        if grid.ndim == 2:
            return grid
        normal = find_axial_axis(grid)
        return None if normal is None else grid.drop_axis(normal)

    def measure(self, pair: RegionPair) -> float:
        if not pair.reference.size:  # a score of 0 would reward a model for inventing an organ
            raise RefusalError("the reference is empty, so there is no outline to redraw")
        return self.select_path(pair).length_beyond(self.require_tau())

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        path, tau = self.select_path(pair), self.require_tau()
        added, whole = path.length_beyond(tau), path.length
        fraction = f"{format_amount(added)} of {format_amount(whole)} {pair.grid.unit} of outline"
        detail = f"{format_percent(added / whole if whole else 0)} must be redrawn"
        if self.counts_voxels:
            fraction += ", as platipy counts it"
        if path.normal is not None:
            slices = path.voxels[:, path.normal]
            touched, spanned = (
                np.count_nonzero(np.bincount(x)) for x in (slices[path.beyond(tau)], slices)
            )
            detail += f", on {touched:,} of {format_count(int(spanned), 'axial slice')}"
        return fraction, detail

    def remark(self, pair: RegionPair) -> str:
        grid = pair.grid
        if grid.ndim == 2 or grid.orientation or grid.axes or not pair.reference.size:
            return ""
        normal = find_axial_axis(grid)
        return (
            "" if normal is None else f"no header names the axial axis, so axis {normal} was taken"
        )

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        where = " in the same axial slice, summed over slices" if 3 in dimensions else ""
        yield Statement(
            f"The added path length, in {unit}, was the length of the reference outline further "
            f"than the tolerance from the predicted outline{where}. A missed structure counted "
            "with its whole outline, and a spurious one was left out."
        )
        if self.counts_voxels:
            yield Statement(
                "Where marked convention=platipy, each outline pixel counted as the mean pixel "
                "spacing and the tolerance was rounded up to whole pixels, as in platipy 0.7.2."
            )
