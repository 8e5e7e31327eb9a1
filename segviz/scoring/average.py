"""The ways to make one score of a model's rows."""

from enum import StrEnum, auto

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.metrics.base import Metric


class Average(StrEnum):
    ROWS = auto()
    CASES = auto()
    LABELS = auto()
    POOLED = auto()

    @classmethod
    def of(cls, name: str) -> "Average":
        if name not in list(cls):
            raise InputError(Option("average"), f" must be one of {', '.join(cls)}, not {name!r}.")
        return cls(name)

    def adapt_to(self, metric: Metric) -> "Average":
        """Only counts can be pooled. Other metrics get the nearest thing: labels weigh alike."""
        return Average.LABELS if self is Average.POOLED and not metric.can_be_pooled else self

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Average.ROWS: "the mean over all pairs of a case and a label",
    Average.CASES: "the mean of the per-case means",
    Average.LABELS: "the mean of the per-label means",
    Average.POOLED: "the mean over labels, after each label's counts are added over all cases",
}
