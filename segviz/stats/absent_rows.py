"""The rows that a table of many classes leaves out, because neither mask has their label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segviz.core.lazy import lazy
from segviz.core.pair import Status
from segviz.runs.records import CaseResult, LabelResult
from segviz.scoring.settings import ScoreSettings

_FEW_LABELS = 15
_MOST_FILLERS = 0.75  # of all rows


def is_sparse(results: Sequence[CaseResult], settings: ScoreSettings) -> bool:
    """Whether each case has a few of many labels, and the others get no score that counts."""
    if any(metric.absent is not None for metric in settings.metrics.values()):
        return False
    if max((len(result.labels) for result in results), default=0) <= _FEW_LABELS:
        return False
    fillers = sum(row.is_filler for result in results for row in result.labels)
    return fillers > _MOST_FILLERS * sum(len(result.labels) for result in results)


def select_listed(result: CaseResult) -> Sequence[LabelResult]:
    """Select a case's rows in a sparse table. One is kept, or the case would seem unscored."""
    return [row for row in result.labels if not row.is_filler] or result.labels[:1]


@dataclass(frozen=True, eq=False)
class AbsentRows:
    """``results`` are those of a sparse table, or else none."""

    results: Sequence[CaseResult] = ()

    def __bool__(self) -> bool:
        return bool(self.results)

    def restore(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Add what the cases of these rows lack, for the numbers that count absent rows too."""
        if not self or self._left_out.empty:
            return rows
        keys = ["model", "case"]
        of_cases = rows.columns.difference(self._left_out.columns.drop(keys))
        added = rows[of_cases].drop_duplicates(keys).merge(self._left_out, on=keys)
        added = added[rows.columns].astype(rows.dtypes)
        return pd.concat([rows, added], ignore_index=True)

    @lazy
    def _left_out(self) -> pd.DataFrame:
        """All cases share one filler per label, so its cells are made once and then repeated."""
        fillers: dict[int, LabelResult] = {}
        labels, sizes = [], []
        for result in self.results:
            listed = {row.label for row in select_listed(result)}
            own = {row.label: row for row in result.labels if row.label not in listed}
            fillers |= own
            labels += list(own)
            sizes.append(len(own))
        cells = pd.DataFrame(
            [
                {"label": label, "name": row.name, "status": str(Status.ABSENT), **row.scores}
                for label, row in fillers.items()
            ],
            index=list(fillers),
        )
        cases = pd.DataFrame([result.key for result in self.results], columns=["model", "case"])
        parts = cases.iloc[np.arange(len(cases)).repeat(sizes)], cells.loc[labels]
        return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
