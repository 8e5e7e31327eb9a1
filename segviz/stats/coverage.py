"""Which cases each model has scores for, so that means side by side cover the same ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from segviz.core.lazy import lazy
from segviz.formatting.numbers import format_count
from segviz.formatting.text import join_with_and
from segviz.io.datasets.inputs import CaseKey
from segviz.runs.records import CaseResult


@dataclass(frozen=True, eq=False)
class Coverage:
    """``scored`` has the cases of each model. One without any has no mean, and limits none.

    The cases of ``observers`` limit no mean either, unless :meth:`among` names them.
    """

    scored: Mapping[str, frozenset[str]]
    observers: Mapping[str, frozenset[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, keys: Iterable[CaseKey]) -> "Coverage":
        cases: dict[str, set[str]] = {}
        for model, case in keys:
            cases.setdefault(model, set()).add(case)
        return cls({model: frozenset(own) for model, own in cases.items()})

    @classmethod
    def of_results(cls, results: Iterable[CaseResult]) -> "Coverage":
        return cls.of(result.key for result in results if not result.error)

    @classmethod
    def of_rows(cls, rows: pd.DataFrame) -> "Coverage":
        """The rows must be all that were scored, and no others."""
        return cls.of(zip(rows["model"].tolist(), rows["case"].tolist(), strict=True))

    def among(self, models: Iterable[str]) -> "Coverage":
        known = {**self.scored, **self.observers}
        return Coverage({model: known[model] for model in models if model in known})

    def set_apart(self, observers: Sequence[str]) -> "Coverage":
        models = self.among(model for model in self.scored if model not in observers)
        return Coverage(models.scored, self.among(observers).scored) if models.scored else self

    @lazy
    def shared(self) -> frozenset[str]:
        return self._all.intersection(*self.scored.values())

    @lazy
    def _all(self) -> frozenset[str]:
        return frozenset[str]().union(*self.scored.values())

    @property
    def is_even(self) -> bool:
        return len(self.shared) == len(self._all)

    def count_shared(self, model: str) -> int:
        return len(self.shared) if model in self.scored else 0

    def count_lacking(self, model: str) -> int:
        """Count the cases that another model has scores for, and this one has not."""
        return len(self._all) - len(self.scored.get(model, ()))

    def select(self, rows: pd.DataFrame) -> pd.DataFrame:
        # isin would convert all the cases anew for each label's rows.
        return rows[np.fromiter(map(self.shared.__contains__, rows["case"].tolist()), bool)]

    def annotate(self, means: pd.DataFrame) -> pd.DataFrame:
        """Where the models differ in their cases, say so in two more columns."""
        if self.is_even or means.empty:
            return means
        counts = {"shared cases": self.count_shared, "lacking cases": self.count_lacking}
        return means.assign(**{name: means["model"].map(count) for name, count in counts.items()})

    def describe_gaps(self, models: Sequence[str] | None = None) -> str:
        gaps = [
            f"{model} lacks {format_count(count, 'case')}"
            for model in self.scored
            if (models is None or model in models) and (count := self.count_lacking(model))
        ]
        return f"{join_with_and(gaps)} that another model has." if gaps else ""

    def describe(self) -> str:
        """Say which cases the means cover, if the models differ in their cases."""
        if self.is_even:
            return ""
        if not self.shared:
            return "The models share no case, so no means can stand side by side."
        return (
            f"All means cover only the {format_count(len(self.shared), 'case')} that the models "
            f"share, as {self.describe_gaps()} This flatters a model that lacks its hard cases."
        )


def select_shared(results: Sequence[CaseResult]) -> list[CaseResult]:
    shared = Coverage.of_results(results).shared
    return [result for result in results if result.case in shared and not result.error]
