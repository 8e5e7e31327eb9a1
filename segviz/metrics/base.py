"""What every metric shares: its declaration, its spec, and the rule for empty masks."""

import copy
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import KW_ONLY, Field, dataclass, field, fields, is_dataclass, replace
from enum import StrEnum
from numbers import Real
from typing import Any, ClassVar, Self, cast

import numpy as np

from segviz.core.arrays import Array, Floats
from segviz.core.both import Both
from segviz.core.branches import BranchCoverage
from segviz.core.errors import InputError, RefusalError
from segviz.core.grid import Grid
from segviz.core.lazy import lazy
from segviz.core.matching import Matching
from segviz.core.messages import Option
from segviz.core.pair import Counts, RegionPair, Status
from segviz.core.paths import Path
from segviz.core.skeleton import Skeleton
from segviz.core.surface import Surface

EMPTY_REASONS = {
    Status.MISSED: "the prediction is empty",
    Status.SPURIOUS: "the reference is empty",
    Status.ABSENT: "the label is in neither mask",
}


class Evidence(StrEnum):
    """What a metric counts, and so what its picture shows."""

    OVERLAP = "overlap"
    SKELETONS = "skeletons"
    SURFACES = "surfaces"
    RIMS = "rims"
    PATHS = "paths"
    OBJECTS = "objects"
    MAP = "map"


@dataclass(frozen=True)
class Citation:
    """A published work, as a sentence cites it and as a bibliography lists it."""

    short: str
    full: str


@dataclass(frozen=True)
class Statement:
    """One sentence of a methods paragraph, with the works that it cites."""

    text: str
    citations: tuple[Citation, ...] = ()


@dataclass(frozen=True)
class SkeletonTally:
    """What the legend of a metric's skeletons counts.

    ``labels`` name the covered and the uncovered part of the reference's skeleton, if the usual
    names do not fit.
    """

    counted_in: str
    labels: tuple[str, ...] = ()
    counts_prediction: bool = True


@dataclass(frozen=True)
class Score:
    """The result of calling a metric on a pair.

    Attributes
    ----------
    value : float
        The score.
    unit : str
        The unit of a length, such as ``"mm"``. It is empty for a ratio.
    reason : str
        Why the value is NaN or infinite. It is empty otherwise.

    Examples
    --------
    >>> import segviz as sv
    >>> sv.HD()(sv.Pair([[1, 1], [0, 0]], [[0, 0], [0, 0]]))
    Score(value=inf, unit='px', reason='the prediction is empty')
    """

    value: float
    unit: str = ""
    reason: str = ""

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        if math.isnan(self.value):
            return f"undefined: {self.reason}"
        text = f"{self.value:.3f} {self.unit}".rstrip()
        return f"{text} ({self.reason})" if self.reason else text


def parameter(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"meaning": meaning})


def absent_parameter() -> Any:
    return parameter(None, "the score of a label in neither mask, which then counts in the means")


def penalty_parameter() -> Any:
    return parameter(None, "the distance that a miss counts as, in place of infinity")


def require_number(name: str, value: object, low: float, high: float = math.inf) -> None:
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        allowed = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a finite number {allowed}, not {value!r}.")


class Metric(ABC):
    """The base of all metrics. Call one on a pair, or on two masks, to get its :class:`Score`.

    To write your own, define :meth:`measure`, and declare as many of the attributes as apply.

    Attributes
    ----------
    name : str
        The metric's column. By default it is the name of the class, in lower case.
    title : str
        What pages and reports call the metric. By default it is ``name``.
    full_name : str
        What a paper calls the metric the first time, such as ``Hausdorff distance``.
    best, worst : float
        The two ends of the scale. A label that only one mask has gets ``worst``.
    is_length : bool
        Whether the score is in the masks' unit.
    uses_tau : bool
        Whether the metric needs a tolerance. :meth:`measure` then finds it in ``self.tau``.
    evidence : {"overlap", "skeletons", "surfaces", "rims", "paths", "objects", "map"} or None
        What :func:`plot` draws for the metric. With ``None`` it has no picture.
    formula, pitfall : str
        One line each, which the app shows as help.

    Examples
    --------
    >>> import segviz as sv
    >>> print(sv.Dice()([[1, 1], [1, 0]], [[1, 0], [0, 0]]))
    0.500
    >>> class MissedPixels(sv.Metric):
    ...     best, worst, evidence = 0, float("inf"), "overlap"
    ...
    ...     def measure(self, pair):
    ...         return pair.counts.fn
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], ["dice", MissedPixels()])
    >>> results.table[["dice", "missed_pixels"]]
       dice  missed_pixels
    0   0.5            2.0
    """

    name: str
    title: str
    full_name: str = ""
    formula: str = ""
    pitfall: str = ""
    citation: Citation | None = None
    best: float = math.nan
    worst: float = math.nan
    is_length: bool = False
    is_signed: bool = False
    is_quality: bool = True  # whether models may be ranked by it
    is_size: bool = False  # an area or a volume, which describes a mask and ranks nothing
    is_count: bool = False
    is_whole: bool = False  # so that a row's score is shown without decimals
    measures_misses: bool = False  # in place of giving them the worst score
    weighs_objects_alike: bool = False  # so that findings list every missed or spurious one
    absent: float | None = None
    penalty: float | None = None
    uses_tau: bool = False
    tau: float | None = None
    evidence: Evidence | None = None
    companions: ClassVar[tuple[str, ...]] = ()  # specs without which this metric would mislead
    read_pair: ClassVar[Callable[..., RegionPair]]  # set by the layer above, which can read masks

    def __init_subclass__(cls) -> None:
        def title(metric: Metric) -> str:
            return metric.name  # which may be set for each object

        # An inherited name would put two different metrics in one column.
        if "name" not in vars(cls):
            cls.name = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()
        if "title" not in vars(cls):
            cls.title = cast(str, lazy(title))
        if "full_name" not in vars(cls):
            cls.full_name = ""

    def __call__(
        self, reference: Any, prediction: Any = None, label: int | str | None = None, **options: Any
    ) -> Score:
        """Score a :class:`Pair`, or two masks with the ``label`` and options that a pair takes."""
        if self.uses_tau:
            self.require_tau()
        if isinstance(reference, RegionPair):
            if prediction is None and label is None and not options:
                return self._score_pair(reference)
        elif prediction is not None:
            return self._score_pair(Metric.read_pair(reference, prediction, label, **options))
        raise InputError(f"Call {self.title} on a reference and a prediction, or on a Pair alone.")

    def _score_pair(self, pair: RegionPair) -> Score:
        unit = self.choose_unit(pair.grid.unit, pair.grid.size_unit)
        try:
            if pair.status is Status.OK:
                value = float(self.measure(pair))
            elif pair.status is Status.ABSENT:
                value = self._score_absent()
            else:
                value = float(self.measure_empty(pair))
        except RefusalError as refusal:
            return Score(math.nan, unit, str(refusal))
        if math.isfinite(value):
            return Score(value, unit)
        reason = self.explain_infinity(pair) if math.isinf(value) else ""
        reason = EMPTY_REASONS.get(pair.status, reason or f"the metric returned {value}")
        return Score(value, unit, reason)

    def choose_unit(self, length_unit: str, size_unit: str) -> str:
        """Give the unit of the score, which is empty for a ratio or a count."""
        if self.is_size:
            return size_unit
        return length_unit if self.is_length else ""

    def explain_infinity(self, pair: RegionPair) -> str:
        """Say why a pair in which both masks have the label has an infinite score."""
        return ""

    @abstractmethod
    def measure(self, pair: RegionPair) -> float:
        """Compute the score of a pair in which both masks have the label."""

    def measure_empty(self, pair: RegionPair) -> float:
        """Compute the score of a pair in which only one mask has the label."""
        if self.penalty is not None:
            return self.penalty
        return self.measure(pair) if self.measures_misses or math.isnan(self.worst) else self.worst

    def _score_absent(self) -> float:
        return math.nan if self.absent is None else self.absent

    def check_empty_rules(self) -> None:
        for name, value in (("absent", self.absent), ("penalty", self.penalty)):
            if value is not None:
                require_number(name, value, 0)

    @property
    def is_fraction(self) -> bool:
        """Whether :meth:`measure_fraction` gives the score, in parts that add up over cases."""
        return False

    def measure_fraction(self, pair: RegionPair) -> tuple[float, ...]:
        """Give the parts of the numerator, and last the denominator."""
        raise NotImplementedError(f"{self.name} is no fraction")

    def pool_numerator(self, sums: Floats) -> Floats:
        """Make a numerator of its parts, which run along the first axis, each summed over cases."""
        return np.asarray(sums.sum(axis=0))

    def pools_absent(self, pair: RegionPair) -> bool:
        """Whether a pair adds its fraction to the pool even if the label is in neither mask."""
        return False

    @property
    def can_be_pooled(self) -> bool:
        return self.needs_only_counts or self.is_fraction

    @property
    def needs_only_counts(self) -> bool:
        """Whether :meth:`score_counts` gives the score, so that a sweep needs no masks."""
        return False

    def score_counts(self, counts: Counts) -> float:
        raise NotImplementedError(f"{self.name} needs more than the four counts")

    def select_skeletons(self, pair: RegionPair) -> Both[Skeleton]:
        """Return the skeletons that this metric counts."""
        return pair.skeletons()

    def tally_skeletons(self, grid: Grid) -> SkeletonTally:
        """Say what the legend counts of :meth:`select_skeletons`."""
        return SkeletonTally(f"{grid.element}s")

    def select_branches(self, pair: RegionPair) -> BranchCoverage | None:
        """Return the branches that this metric counts, if it counts any."""
        return None

    def select_surfaces(self, pair: RegionPair) -> Both[Surface]:
        """Return the surfaces that this metric counts."""
        return pair.surfaces

    @property
    def counts_voxels(self) -> bool:
        """Whether :meth:`select_surfaces` gives boundary voxels, not elements at voxel corners."""
        return False

    def select_rims(self, pair: RegionPair) -> RegionPair:
        """Return the rims whose overlap this metric counts, as a pair of their own."""
        return pair.rims(1)

    def select_path(self, pair: RegionPair) -> Path:
        """Return the outline whose length this metric counts."""
        return pair.path

    def select_tau_grid(self, grid: Grid) -> Grid | None:
        """Return the grid whose steps may be too coarse for this metric's tau, if any."""
        return grid

    def select_objects(self, pair: RegionPair) -> Matching:
        """Return the objects that this metric counts as found, missed and spurious."""
        return pair.objects.match(0.5 if pair.has_instances else 0)

    def choose_iou(self, pair: RegionPair) -> float | None:
        """Give the IoU that a match needs, if :meth:`with_iou` can change it."""
        return None

    def with_iou(self, iou: float) -> Self:
        return self

    def is_measured(self, pair: RegionPair) -> bool:
        """Whether the pair already holds the evidence, so that the score comes at once."""
        return self.evidence == Evidence.OVERLAP

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        """Give the two lines under a finite score, such as its fraction with the real counts."""
        if self.needs_only_counts:
            return self.describe_counts(pair.counts, pair.grid)
        return self.formula, self.remark(pair)

    def describe_counts(self, counts: Counts, grid: Grid) -> tuple[str, str]:
        """Give the two lines under the result of :meth:`score_counts`."""
        return self.formula, ""

    def remark(self, pair: RegionPair) -> str:
        """Give the counts behind the score that belong in the table's notes."""
        return ""

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        """Say what a reader of a paper must know to reproduce this metric."""
        yield from ()

    def describe_matching(self, *, instances: bool) -> str:
        """Give the IoU at which objects are matched one to one, such as ``above 0.5``, if any."""
        return ""

    @property
    def has_direction(self) -> bool:
        """Whether the metric says which way is better. If it does not, higher ranks first."""
        return self.best != self.worst and not math.isnan(self.best - self.worst)

    @property
    def is_higher_better(self) -> bool:
        return not self.best < self.worst

    def to_badness(self, values: Array) -> Array:
        """Turn scores so that larger is worse. A signed error is as bad either way."""
        if self.is_higher_better:
            return -values
        return abs(values) if self.is_signed else values

    def require_tau(self) -> float:
        if self.tau is None:
            raise InputError(
                f"{self.name} needs a tolerance and has no default. Give it with ",
                Option("tau"),
                ", as a number in the masks' unit.",
            )
        return self.tau

    def with_tau(self, tau: float | None) -> Self:
        changed = copy.copy(self)
        vars(changed)["tau"] = tau  # most metrics are frozen
        return changed

    def with_default_smooth(self, smooth: float) -> Self:
        """Return the metric with a run's smoothing term, unless it has its own or takes none."""
        return self

    @property
    def parameters(self) -> dict[str, object]:
        """The parameters that differ from their defaults."""
        declared: tuple[Field[Any], ...] = fields(self) if is_dataclass(self) else ()
        return {
            entry.name: getattr(self, entry.name)
            for entry in sorted(declared, key=lambda entry: entry.kw_only is True)
            if entry.repr
            and not np.array_equal(getattr(self, entry.name), cast(Any, entry.default))
        }

    @property
    def spec(self) -> str:
        """The text that selects this metric, such as ``tversky:alpha=0.7``."""
        arguments = [
            f"{name}={value}".removesuffix(".0") for name, value in self.parameters.items()
        ]
        return f"{self.name}:{','.join(arguments)}" if arguments else self.name


@dataclass(frozen=True)
class Agreement(Metric):
    """A ratio whose best value is 1."""

    best = 1.0
    worst = 0.0

    _: KW_ONLY
    smooth: float = parameter(0, "added to numerator and denominator")

    def __post_init__(self) -> None:
        require_number("smooth", self.smooth, 0)
        self.check_empty_rules()

    def divide(self, numerator: float, denominator: float) -> float:
        """Take the smoothed ratio. 0/0 is 0 even when smoothed, or a miss would score 1."""
        return (numerator + self.smooth) / (denominator + self.smooth) if denominator else 0.0

    def format_fraction(self, numerator: list[str], denominator: list[str]) -> str:
        """Write out what :meth:`divide` computes, from the terms that each side adds up."""
        sides = []
        for terms in (numerator, denominator):
            summed = [*terms, f"{self.smooth:g}"] if self.smooth else terms
            sides.append(f"({' + '.join(summed)})" if len(summed) > 1 else summed[0])
        return " / ".join(sides)

    def with_default_smooth(self, smooth: float) -> Self:
        return self if self.smooth or not smooth else replace(self, smooth=smooth)

    def measure_empty(self, pair: RegionPair) -> float:
        return self.measure(pair) if self.smooth else self.worst

    def _score_absent(self) -> float:
        return self.best if self.smooth and self.absent is None else super()._score_absent()
