"""Two models' scores, row against row."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.pair import Status
from segviz.formatting.numbers import format_count
from segviz.io.datasets.manifest import BLANKS
from segviz.metrics.base import Metric
from segviz.stats.bootstrap import Estimate, estimate_centre
from segviz.stats.signed_rank import compute_signed_rank_p

SIGNIFICANT = 0.05
FEWEST_GROUPS = 6  # with fewer, the signed-rank test cannot reach p < 0.05


@dataclass(frozen=True)
class PairedTest:
    """The second model against the first, on ``n`` groups. A win is the second model's.

    ``misses`` counts each model's infinite scores. If there are any, ``difference`` is a median.
    """

    metric: Metric
    n: int
    difference: Estimate
    p: float
    wins: int = 0
    ties: int = 0
    losses: int = 0
    misses: tuple[int, int] = (0, 0)
    undefined_rows: int = 0
    is_identical: bool = False

    @property
    def statistic(self) -> str:
        return "median" if any(self.misses) else "mean"

    @property
    def gain(self) -> float:
        """The difference, turned so that it is positive if the second model is ahead."""
        return self.difference.value if self.metric.is_higher_better else -self.difference.value

    @property
    def lead(self) -> float:
        """Like ``gain``. A median overlooks a few misses, so they decide first."""
        return self.misses[0] - self.misses[1] or self.gain

    @property
    def is_clear(self) -> bool:
        """Whether the test, the interval and the count of misses agree on who is ahead."""
        excludes_zero = self.difference.low > 0 or self.difference.high < 0
        return self.p < SIGNIFICANT and excludes_zero and not self.lead * self.gain < 0

    @property
    def note(self) -> str:
        return " ".join(self._list_caveats())

    def _list_caveats(self) -> Iterator[str]:
        if self.n == 0:
            yield "No shared case has this score."
        if self.n and self.undefined_rows:
            rows = format_count(self.undefined_rows, "row")
            yield f"The test leaves out {rows} in which a model's score is undefined."
        if self.n == 1:
            yield "One case gives no interval."
        if self.is_identical:
            yield "The scores are identical."
        if any(self.misses):
            first, second = self.misses
            infinite = format_count(first, "infinite score")
            yield f"Median, as the first model has {infinite} and the second {second}."
        if self.metric.is_signed:
            yield "Of the absolute error."
        if not self.metric.has_direction:
            yield "A win is a higher score, as the metric does not say which way is better."


def assign_groups(table: pd.DataFrame, group: str | None) -> pd.DataFrame:
    """Return the rows that were scored, each with the ``group`` in which it is resampled."""
    rows = table[table["status"] != Status.FAILED]
    if group is None:
        return rows.assign(group=rows["case"])
    offered = ["case", *table.columns[list(table).index("notes") + 1 :]]
    spellings = {group.casefold(), name_clashing_column(group).casefold()}
    column = next((name for name in offered if name.casefold() in spellings), None)
    if column is None:
        raise InputError(
            f"There is no column {group!r} to group by. This run has {', '.join(offered)}. "
            "More come from a table given with ",
            Option("manifest"),
            ".",
        )
    filled = rows[~rows[column].str.lower().isin(BLANKS)]
    known = filled.groupby("case")[column].agg(["first", "nunique"])
    odd = rows["case"][rows["case"].map(known["nunique"]) != 1]
    if len(odd):
        raise InputError(f"The case {odd.iloc[0]} needs exactly one {group} in the manifest.")
    return rows.assign(group=rows["case"].map(known["first"]))


def name_unit(group: str | None) -> str:
    """Name what counts once in a test. For the column ``Patient_ID`` it is ``patient``."""
    words = re.sub("(?<=[a-z])(?=[A-Z])|_", " ", group or "case").lower()
    return re.sub(" (id|uid|no|number)$", "", words)


def name_clashing_column(name: str) -> str:
    """Name a manifest's column whose own name the table has already."""
    return f"manifest {name}"


def pivot_models(rows: pd.DataFrame, column: str, metric: Metric) -> pd.DataFrame:
    """Give each model a column, by group, case and label. A signed error loses its sign.

    A model that rightly leaves out a label that another invents gets the best score there.
    """
    badness = metric.to_badness(rows[column].to_numpy())
    scores = -badness if metric.is_higher_better else badness
    is_absent = (rows["status"] == Status.ABSENT).to_numpy()
    values = rows.assign(score=np.where(is_absent, metric.best, scores), is_absent=is_absent)
    wide, absent = (
        values.pivot(index=["group", "case", "label"], columns="model", values=name)
        for name in ("score", "is_absent")
    )
    # Past 150 labels a case has rows only for those in its own masks.
    wide = wide.mask(absent.isna() & absent.notna().groupby("case").transform("any"), metric.best)
    return wide[absent.eq(False).any(axis=1)]


def fill_gaps(
    rows: pd.DataFrame, models: Sequence[str], column: str, metric: Metric
) -> pd.DataFrame:
    """Like :func:`pivot_models`, with the worst score wherever a model lacks a case."""
    wide = pivot_models(rows, column, metric).reindex(columns=list(models))
    worst = metric.worst
    if metric.is_signed or math.isnan(worst):
        worst = -math.inf if metric.is_higher_better else math.inf
    cases = wide.index.get_level_values("case")
    for model in models:
        wide.loc[~cases.isin(rows.loc[rows["model"] == model, "case"]), model] = worst
    return wide


def pair_scores(
    rows: pd.DataFrame, models: tuple[str, str], column: str, metric: Metric
) -> pd.DataFrame:
    """Give ``first``, ``second`` and their ``difference``; NaN where either has no score."""
    own = rows[rows["model"].isin(models)]
    shared = own[own.groupby("case")["model"].transform("nunique") == 2]
    if len(shared):
        wide = pivot_models(shared, column, metric)
    else:
        wide = shared.set_index(["group", "case", "label"])
    return subtract_models(wide, models)


def subtract_models(wide: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    both = wide.reindex(columns=list(models)).set_axis(["first", "second"], axis=1).astype(float)
    is_tie = both["second"] == both["first"]  # as two misses are
    return both.assign(difference=(both["second"] - both["first"]).mask(is_tie, 0)).reset_index()


def compare_pairs(pairs: pd.DataFrame, metric: Metric, seed: int = 0) -> PairedTest:
    """The rows of one group are averaged first, so that each group counts once."""
    defined = pairs.dropna(subset="difference")
    miss_shares, finite_means = _average_groups(defined)
    differences = np.where(miss_shares != 0, np.copysign(np.inf, miss_shares), finite_means)
    first, second = np.isinf(defined[["first", "second"]].to_numpy()).sum(axis=0).tolist()
    gains = differences if metric.is_higher_better else -differences
    return PairedTest(
        metric,
        len(differences),
        estimate_centre(differences, by_median=bool(first or second), seed=seed),
        _compute_p(miss_shares, finite_means),
        wins=int((gains > 0).sum()),
        ties=int((gains == 0).sum()),
        losses=int((gains < 0).sum()),
        misses=(first, second),
        undefined_rows=len(pairs) - len(defined),
        is_identical=len(defined) == len(pairs) > 0 and not defined["difference"].any(),
    )


def compute_p_by_label(pairs: pd.DataFrame) -> dict[int, float]:
    """Give only the p of :func:`compare_pairs`, for each label that has a pair to test."""
    defined = pairs.dropna(subset="difference")
    return {
        label: _compute_p(*_average_groups(defined[defined["label"] == label]))
        for label in defined["label"].unique().tolist()
    }


def _compute_p(miss_shares: Array, finite_means: Array) -> float:
    # The test needs only ranks: past every finite difference, and there by the share of misses.
    beyond = (np.abs(finite_means).max(initial=0) + 1) * (np.sign(miss_shares) + miss_shares)
    return compute_signed_rank_p(np.where(miss_shares != 0, beyond, finite_means))


def _average_groups(pairs: pd.DataFrame) -> tuple[Array, Array]:
    """Average the signs of the infinite differences, and apart from them the finite differences.

    Where a group's misses cancel, its other rows decide.
    """
    differences = pairs["difference"].to_numpy()
    is_miss, places = np.isinf(differences), pd.factorize(pairs["group"], sort=True)[0]
    signs, finite = np.where(is_miss, np.sign(differences), 0), np.where(is_miss, 0, differences)
    sizes = np.bincount(places)
    return np.bincount(places, signs) / sizes, np.bincount(places, finite) / sizes
