"""One score of many rows. The summary, the requirements and the paper's table all take it here."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from segviz.core.arrays import Array, Floats
from segviz.core.lazy import lazy
from segviz.core.pair import Counts, Status
from segviz.formatting.text import join_with_and
from segviz.metrics.base import Evidence, Metric
from segviz.scoring.average import Average
from segviz.stats.absent_rows import AbsentRows
from segviz.stats.bootstrap import Estimate, compute_interval, draw_resamples
from segviz.stats.coverage import Coverage

_COUNTS = ["tp", "fp", "fn"]


@dataclass(frozen=True, eq=False)
class Averager:
    """Averages some rows of one model, absent ones included.

    ``tabulate_counts`` gives each row's ``tp``, ``fp`` and ``fn``, and the ``voxels`` of its case.
    ``coverage`` selects the rows whose averages may stand side by side. A table of many
    classes lacks its ``absent_rows``, which whoever selects the rows must restore.
    """

    average: Average
    metrics: Mapping[str, Metric]
    tabulate_counts: Callable[[], pd.DataFrame]
    coverage: Coverage
    absent_rows: AbsentRows = field(default_factory=AbsentRows)

    def among(self, models: Iterable[str]) -> "Averager":
        """Cover the cases that these models share, whatever the others lack."""
        return replace(self, coverage=self.coverage.among(models))

    @property
    def name(self) -> str:
        """Such as ``rows``, or ``pooled (labels for hd95)``."""
        if others := self._list_unpooled():
            return f"{self.average} ({Average.LABELS} for {', '.join(others)})"
        return str(self.average)

    def describe(self) -> str:
        """Say in whole sentences which average each metric gets, and over which cases."""
        text = f"The average is “{self.average}”: {self.average.meaning}."
        if others := list(dict.fromkeys(self.metrics[x].title for x in self._list_unpooled())):
            text += (
                f" {join_with_and(others)} cannot be pooled; there it is {Average.LABELS.meaning}."
            )
        return f"{text} {self.coverage.describe()}".strip()

    def compute(self, rows: pd.DataFrame, column: str) -> float:
        return float(
            self._resample(rows, column, np.zeros(len(rows), int), np.ones((1, 1), int))[0]
        )

    def estimate(self, rows: pd.DataFrame, column: str) -> Estimate:
        """Add a bootstrap interval, for which the rows of one ``group`` are drawn together."""
        if self.average.adapt_to(self.metrics[column]) is not Average.POOLED:
            rows = rows[_is_scored(rows, column, self.metrics[column])]
        rows = rows[rows["status"] != Status.FAILED]
        groups, places = np.unique(rows["group"].to_numpy(), return_inverse=True)
        if not len(groups):
            return Estimate()
        resampled = self._resample(rows, column, places, draw_resamples(len(groups), 0))
        defined = resampled[~np.isnan(resampled)]
        if not len(defined):
            return Estimate()
        return Estimate(self.compute(rows, column), *compute_interval(defined, len(groups)))

    def pools_maps(self, column: str) -> bool:
        """Whether the column adds up maps, which count even where both masks are empty."""
        metric = self.metrics[column]
        return self.average.adapt_to(metric) is Average.POOLED and metric.evidence == Evidence.MAP

    def count_pooled(self, rows: pd.DataFrame, column: str) -> int:
        counts = rows[["model", "case", "label"]].merge(self._counts)
        return sum(column in each for each in counts["fractions"])

    @lazy
    def _counts(self) -> pd.DataFrame:
        return self.tabulate_counts()

    def _list_unpooled(self) -> list[str]:
        return [
            column
            for column, metric in self.metrics.items()
            if self.average.adapt_to(metric) is not self.average
        ]

    def _resample(self, rows: pd.DataFrame, column: str, places: Array, draws: Array) -> Floats:
        """Average once per row of ``draws``, which says how often each of the ``places`` counts."""
        metric = self.metrics[column]
        if (average := self.average.adapt_to(metric)) is Average.POOLED:
            counts = rows[["model", "case", "label"]].assign(place=places).merge(self._counts)
            if metric.is_fraction:
                parts = _pool_fractions(counts, column, metric, draws)
            else:
                parts = _pool_counts(counts, metric, draws)
        else:
            kept = _is_scored(rows, column, self.metrics[column])
            parts = _average_parts(rows[kept], column, average, places[kept], draws)
        with np.errstate(invalid="ignore"):  # a part that was not drawn has no mean
            means = np.array(list(parts)).reshape(-1, len(draws))
            return np.asarray(np.nansum(means, axis=0) / (~np.isnan(means)).sum(axis=0))


def _pool_counts(counts: pd.DataFrame, metric: Metric, draws: Array) -> Iterator[Floats]:
    def add_up(own: pd.DataFrame, name: str) -> list[int]:
        by_place = np.bincount(own["place"], own[name], draws.shape[1])
        return [round(total) for total in (draws @ by_place).tolist()]

    # A case without the label still adds true negatives.
    voxels = add_up(counts.drop_duplicates("case"), "voxels")
    for _, own in counts.groupby("label"):
        totals = zip(*(add_up(own, name) for name in _COUNTS), voxels, strict=True)
        yield np.array(
            [
                metric.score_counts(Counts(tp, fp, fn, size - tp - fp - fn))
                if tp + fp + fn
                else math.nan  # even when smoothed
                for tp, fp, fn, size in totals
            ]
        )


def _pool_fractions(
    counts: pd.DataFrame, column: str, metric: Metric, draws: Array
) -> Iterator[Floats]:
    parts = max((len(each.get(column, ())) for each in counts["fractions"]), default=0)
    nothing = (0,) * max(parts, 2)
    for _, own in counts.groupby("label"):
        fractions = np.array([each.get(column, nothing) for each in own["fractions"]], float)
        drawn = draws[:, own["place"]]
        with np.errstate(invalid="ignore"):  # an infinite sum that was not drawn adds nothing
            sums = np.array([np.nansum(drawn * each, axis=1) for each in fractions.T])
        above, below = metric.pool_numerator(sums[:-1]), sums[-1]
        is_scored = drawn @ np.array([column in each for each in own["fractions"]]) > 0
        # As in one case, no match among some objects is 0 even where the ratio would be 0/0.
        yield np.where(is_scored, above / np.where(below > 0, below, 1), math.nan)


def _is_scored(rows: pd.DataFrame, column: str, metric: Metric) -> Array:
    # A count is 0 in two empty masks. Without it, a spurious object there would lower the mean.
    unscored = [Status.FAILED] if metric.is_count else [Status.ABSENT, Status.FAILED]
    is_left_out = rows["status"].isin(unscored) | rows[column].isna()
    return ~is_left_out.to_numpy()


def _average_parts(
    rows: pd.DataFrame, column: str, average: Average, places: Array, draws: Array
) -> Iterator[Floats]:
    """Give the mean of each label, or else the one mean of all rows."""
    values, shares = rows[column].to_numpy(), np.ones(len(rows))
    if average is Average.CASES:
        shares /= rows.groupby("case")[column].transform("size").to_numpy()
    parts = rows["label"].to_numpy(int) if average is Average.LABELS else np.zeros(len(rows))
    for part in np.unique(parts):
        own = parts == part
        total, weight = (
            draws @ np.bincount(places[own], each[own], draws.shape[1])
            for each in (values * shares, shares)
        )
        yield total / weight
