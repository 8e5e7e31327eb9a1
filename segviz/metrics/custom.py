"""Metrics that users bring: plain functions, and what a saved run remembers of them."""

from collections.abc import Callable
from dataclasses import dataclass

from segviz.core.errors import RefusalError
from segviz.core.pair import RegionPair
from segviz.metrics.base import Evidence, Metric

MetricLike = str | Metric | Callable[[RegionPair], float]


class FunctionMetric(Metric):
    """A function of a pair. It has no worst value, so it also scores pairs with an empty mask."""

    def __init__(self, function: Callable[[RegionPair], float]) -> None:
        self.function = function
        named = getattr(function, "func", function)  # through functools.partial
        self.name = self.title = getattr(named, "__name__", type(named).__name__).strip("<>")

    def measure(self, pair: RegionPair) -> float:
        return self.function(pair)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FunctionMetric) and other.function == self.function


@dataclass(frozen=True)
class Declaration:
    """All that a table needs to know of a metric. Code is never saved, so a run keeps this."""

    name: str
    title: str
    formula: str = ""
    pitfall: str = ""
    best: float = Metric.best
    worst: float = Metric.worst
    is_length: bool = False
    is_signed: bool = False
    is_quality: bool = True
    uses_tau: bool = False
    tau: float | None = None
    evidence: Evidence | None = None
    full_name: str = ""

    @classmethod
    def of(cls, metric: Metric) -> "Declaration":
        return cls(**{name: getattr(metric, name) for name in cls.__dataclass_fields__})


class SavedMetric(Metric):
    """A user's metric in a run that was opened again. Its scores stand, but it measures nothing."""

    def __init__(self, declaration: Declaration) -> None:
        vars(self).update(vars(declaration))

    def measure(self, pair: RegionPair) -> float:
        raise RefusalError("a saved run keeps this metric's scores but not its code")

    measure_empty = measure
