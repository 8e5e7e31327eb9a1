"""What every metric shares: its declaration, its spec, and the rule for empty masks."""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field, fields
from numbers import Real
from typing import Any, ClassVar

from segviz.core.arrays import Array
from segviz.core.errors import InputError, RefusalError
from segviz.core.pair import RegionPair, Status

EMPTY_REASONS = {
    Status.MISSED: "the prediction is empty",
    Status.SPURIOUS: "the reference is empty",
    Status.ABSENT: "the label is in neither mask",
}


@dataclass(frozen=True)
class Score:
    """A value, its unit (empty for a ratio), and the reason when it is NaN or infinite."""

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


def require_number(name: str, value: object, low: float, high: float = math.inf) -> None:
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        allowed = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a finite number {allowed}, not {value!r}.")


@dataclass(frozen=True)
class Metric(ABC):
    """Call a metric on a pair to get its :class:`Score`."""

    name: ClassVar[str]
    title: ClassVar[str]
    formula: ClassVar[str]
    pitfall: ClassVar[str]
    citation: ClassVar[str] = ""
    best: ClassVar[float]
    worst: ClassVar[float]
    is_length: ClassVar[bool] = False
    is_signed: ClassVar[bool] = False
    is_quality: ClassVar[bool] = True  # whether models may be ranked by it

    def __call__(self, pair: RegionPair) -> Score:
        unit = pair.grid.unit if self.is_length else ""
        status = pair.status
        if status is Status.ABSENT:
            value = self._of_absent()
        else:
            try:
                value = self._measure(pair) if status is Status.OK else self._of_one_empty(pair)
            except RefusalError as refusal:
                return Score(math.nan, unit, str(refusal))
        return Score(float(value), unit, "" if math.isfinite(value) else EMPTY_REASONS[status])

    def remark(self, pair: RegionPair) -> str:
        """Counts behind the score that belong in the table's notes."""
        return ""

    @property
    def is_higher_better(self) -> bool:
        return self.best > self.worst

    def to_badness(self, values: Array) -> Array:
        """Scores turned so that larger is worse. A signed error is as bad either way."""
        return -values if self.is_higher_better else abs(values)

    @abstractmethod
    def _measure(self, pair: RegionPair) -> float: ...

    def _of_one_empty(self, pair: RegionPair) -> float:
        return self.worst

    def _of_absent(self) -> float:
        return math.nan

    @property
    def spec(self) -> str:
        """The text that selects this metric, such as ``tversky:alpha=0.7``."""
        changed = [
            f"{entry.name}={_format_parameter(value)}"
            for entry in sorted(fields(self), key=lambda entry: entry.kw_only is True)
            if (value := getattr(self, entry.name)) != entry.default
        ]
        return f"{self.name}:{','.join(changed)}" if changed else self.name


@dataclass(frozen=True)
class Agreement(Metric):
    """A ratio whose best value is 1."""

    best = 1.0
    worst = 0.0

    _: KW_ONLY
    smooth: float = parameter(0, "added to numerator and denominator")

    def __post_init__(self) -> None:
        require_number("smooth", self.smooth, 0)

    def ratio(self, numerator: float, denominator: float) -> float:
        """The smoothed ratio. 0/0 is 0 even when smoothed, or a miss would score 1."""
        return (numerator + self.smooth) / (denominator + self.smooth) if denominator else 0.0

    def _of_one_empty(self, pair: RegionPair) -> float:
        return self._measure(pair) if self.smooth else 0.0

    def _of_absent(self) -> float:
        return 1.0 if self.smooth else math.nan


def _format_parameter(value: object) -> str:
    return str(value).removesuffix(".0")
