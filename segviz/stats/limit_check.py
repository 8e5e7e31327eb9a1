"""The outcome of checking limits. The terminal, the report and the app all show this object."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from segviz.core.lazy import lazy
from segviz.formatting.numbers import format_count
from segviz.io.datasets.inputs import CaseKey
from segviz.stats.organ_limits import Outcome, name_organ
from segviz.stats.staleness import describe_changes, mark_cases

Row = dict[Any, Any]


@dataclass(frozen=True, eq=False, repr=False)
class LimitCheck:
    """Whether each organ and each mean keeps its limits, as :meth:`Results.check_limits` gives it.

    Attributes
    ----------
    passed : bool
        Whether nothing falls short. It is also the truth of the object itself.
    shortfalls : list of str
        One line for each thing that falls short.
    table : pandas.DataFrame
        One row per model, case, organ and limit, with the ``value`` and the ``outcome``: pass,
        fail, or absent for an organ in neither mask. A case without scores has one row, and fails.
    cases : pandas.DataFrame
        One row per model and case, with its ``outcome`` and the count of organs for each outcome.
    means : pandas.DataFrame
        One row per model and limit on the mean.
    limits : list of str
        The limits, as they would be typed.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1, 2, 2]] * 2, [[1, 1, 2, 0]] * 2, names="1=eye,2=lens")
    >>> check = results.check_limits("*:dice>=0.8")
    >>> check.cases[["outcome", "passed", "failed", "failing"]]
      outcome  passed  failed failing
    0    fail       1       1    lens
    >>> check.shortfalls
    ['prediction/case, lens: dice is 0.667, not >= 0.8']
    """

    limits: list[str]
    table: pd.DataFrame
    means: pd.DataFrame
    has_organs: bool = field(kw_only=True)  # whether any limit is for an organ
    keys: Sequence[CaseKey] = field(kw_only=True)
    changed: Collection[CaseKey] = field(kw_only=True)
    gaps: Sequence[str] = field(kw_only=True)  # the cases without scores, in a few words

    @property
    def passed(self) -> bool:
        return not self.shortfalls

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join([self.describe(), *self.shortfalls])

    @lazy
    def shortfalls(self) -> list[str]:
        means = self.means[self.means["outcome"] == Outcome.FAIL]
        found = [
            *self.gaps,
            describe_changes(self.changed),
            *(f"{x}: {y}" for x, y in zip(means["model"], means["reason"], strict=True)),
            *self._list_failing_organs(),
        ]
        if self.has_organs and self.table["outcome"].eq(Outcome.ABSENT).all():
            found.append("no case has an organ with a limit")
        return [text.removesuffix(".") for text in dict.fromkeys(found) if text]

    @lazy
    def rows_by_organ(self) -> dict[CaseKey, dict[int | None, list[Row]]]:
        """The table's rows by case and label. A case without scores has the label ``None``."""
        cases: dict[CaseKey, dict[int | None, list[Row]]] = {
            x: defaultdict(list) for x in self.keys
        }
        for row in self.table.to_dict("records"):
            label = None if pd.isna(row["label"]) else row["label"]
            cases[row["model"], row["case"]][label].append(row)
        return {key: dict(organs) for key, organs in cases.items()}

    @lazy
    def cases(self) -> pd.DataFrame:
        rows = []
        for (model, case), organs in self.rows_by_organ.items():
            outcomes = {label: combine_outcomes(own) for label, own in organs.items()}
            counts = Counter(x for label, x in outcomes.items() if label is not None)
            failing = [
                own[0]["reason"] if label is None else name_organ(label, own[0]["name"])
                for label, own in organs.items()
                if outcomes[label] is Outcome.FAIL
            ]
            outcome = combine_outcomes([row for own in organs.values() for row in own])
            rows.append(
                (model, case, str(outcome), *map(counts.__getitem__, Outcome), ", ".join(failing))
            )
        columns = ["model", "case", "outcome", "passed", "failed", "absent", "failing"]
        return mark_cases(pd.DataFrame(rows, columns=columns), self.changed)

    def describe(self) -> str:
        """Say in one line how many cases and means pass."""
        parts = []
        for model, own in self.cases.groupby("model", sort=False):
            outcomes, counted = Counter(own["outcome"]), []
            if self.has_organs:
                counted.append(f"{outcomes[Outcome.PASS]:,} of {format_count(len(own), 'case')}")
            if means := self.means["outcome"][self.means["model"] == model].tolist():
                counted.append(f"{means.count(Outcome.PASS)} of {format_count(len(means), 'mean')}")
            parts.append(f"{model}: {' and '.join(counted)} passed.")
        return " ".join(parts)

    def _list_failing_organs(self) -> Iterator[str]:
        for (model, case), organs in self.rows_by_organ.items():
            for label, own in organs.items():
                reasons = dict.fromkeys(x["reason"] for x in own if x["outcome"] == Outcome.FAIL)
                if reasons and label is not None:
                    organ = name_organ(label, own[0]["name"])
                    yield f"{model}/{case}, {organ}: {'; '.join(reasons)}"


def combine_outcomes(rows: Sequence[Row]) -> Outcome:
    """One failure fails all, and nothing passes unless something was measured."""
    found = {row["outcome"] for row in rows}
    return next((x for x in (Outcome.FAIL, Outcome.PASS) if x in found), Outcome.ABSENT)
