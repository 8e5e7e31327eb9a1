"""Which subgroups score worse than the rest, by more than chance allows among so many.

Scores are ranked within each label, so a subgroup is not blamed for having the harder labels. The
rows of one patient are dependent, so their ranks are split in two parts: the patient's mean, and
what each row adds to it. Chance is simulated by exchanging the means between patients, and by
turning the signs of all of a patient's remainders together. Each subgroup is then held against the
most extreme subgroup of each simulation, which corrects for their number and their overlap.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.arrays import Array, Floats
from segviz.formatting.numbers import format_count, format_p_value, format_score
from segviz.metrics.base import Metric
from segviz.stats.averaging import Averager
from segviz.stats.bootstrap import RESAMPLES
from segviz.stats.paired import SIGNIFICANT
from segviz.stats.summary import IN_ONE_MASK, select_scored

LEAST_GROUPS = 3
_BATCHES = 20  # which bounds the memory
_COLUMNS = {
    **dict.fromkeys(["model", "by", "subgroup"], "str"),
    **dict.fromkeys(["cases", "n", "missed"], "int64"),
    "statistic": "str",
    **dict.fromkeys(["score", "rest", "p_adjusted"], "float64"),
}


def scan_subgroups(
    rows: pd.DataFrame, divisions: Sequence[pd.Series], averager: Averager, column: str, seed: int
) -> pd.DataFrame:
    """Test every subgroup of each division against the other rows, model by model.

    The rows have their ``group``. A row whose subgroup is NaN always belongs to the rest.
    """
    scored = select_scored(rows)
    scored = scored[scored[column].notna() | scored["status"].isin(IN_ONE_MASK)]
    found = [
        row
        for _, own in scored.groupby("model", sort=False)
        for row in _test_model(own, divisions, averager, column, seed)
    ]
    table = pd.DataFrame(found, columns=list(_COLUMNS)).astype(_COLUMNS)
    # Only the worse side is tested. Doubling holds it to the standard of a two-sided test.
    table["p_adjusted"] = (2 * table["model"].nunique() * table["p_adjusted"]).clip(upper=1)
    table["stands_out"] = table["p_adjusted"] < SIGNIFICANT
    return table.sort_values("p_adjusted", kind="stable", ignore_index=True)


def conclude_scan(scan: pd.DataFrame, title: str, group: str | None) -> str:
    unit = group or "case"
    if scan.empty:
        return (
            f"No subgroup was tested. Each {unit} counts once, and a test needs {LEAST_GROUPS} "
            "in the subgroup and as many outside it."
        )
    tried = scan[["by", "subgroup"]].drop_duplicates()
    count = len(scan.loc[scan["stands_out"], ["by", "subgroup"]].drop_duplicates())
    outcome = {0: "none has", 1: "1 has"}.get(count, f"{count} have")
    return (
        f"Of {format_count(len(tried), 'subgroup')} tested, {outcome} a clearly worse {title} than "
        f"the rest. Each {unit} counts once, and p is corrected for all subgroups and models."
    )


def describe_standouts(scan: pd.DataFrame, title: str) -> list[str]:
    return [
        f"{row['model']}, {row['by']} {row['subgroup']} ({format_count(row['cases'], 'case')}, "
        f"{row['missed']:,} missed): {row['statistic']} {title} {format_score(row['score'])} "
        f"against {format_score(row['rest'])} in the rest, p {format_p_value(row['p_adjusted'])}."
        for row in scan[scan["stands_out"]].to_dict("records")
    ]


def compute_adjusted_p(ranks: Floats, groups: Array, members: Array, seed: int) -> Floats:
    """Give a one-sided p for each column of ``members``, which marks the rows of a subgroup.

    ``ranks`` are centred, and higher is worse. ``groups`` number the patients from 0.
    """
    sizes = np.bincount(groups)
    means = np.bincount(groups, ranks) / sizes
    remainders = ranks - means[groups]
    shared = _estimate_shared_variance(ranks, remainders, len(sizes))
    # The mean of many rows varies less. Only once that is evened out can patients be exchanged.
    weights = 1 / (shared + (1 - shared) / sizes)
    levels = np.sqrt(weights) * (means - np.average(means, weights=weights))
    shares = np.column_stack([np.bincount(groups, each) / sizes for each in members.T])
    between = np.sqrt(weights)[:, None] * (shares - np.average(shares, 0, weights))
    between -= between.mean(axis=0)
    sums = np.column_stack([np.bincount(groups, each * remainders) for each in members.T])
    within = sums / (1 - shared)
    spread = np.sqrt(levels.var() * (between**2).sum(axis=0) + (within**2).sum(axis=0))
    spread[spread < 1e-9] = np.inf  # nothing varies, so nothing stands out
    observed = (levels @ between + within.sum(axis=0)) / spread

    rng, shape = np.random.default_rng(seed), (RESAMPLES // _BATCHES, len(sizes))
    reached = np.zeros(len(observed))
    for _ in range(_BATCHES):
        exchanged = rng.permuted(np.broadcast_to(levels, shape), axis=1)
        simulated = (exchanged @ between + rng.choice([-1.0, 1.0], shape) @ within) / spread
        reached += (simulated.max(axis=1, keepdims=True) >= observed - 1e-9).sum(axis=0)
    return (reached + 1) / (RESAMPLES + 1)


def _estimate_shared_variance(ranks: Floats, remainders: Floats, groups: int) -> float:
    """Estimate the share of the variance that a patient's rows have in common."""
    if len(ranks) == groups or not ranks.any():
        return 0.0
    own = (remainders**2).sum() / (len(ranks) - groups)
    return float(np.clip(1 - own / ranks.var(ddof=1), 0, 0.95))


def _rank_within_labels(rows: pd.DataFrame, column: str, metric: Metric) -> Floats:
    """A miss ranks worst, whatever the metric makes of it."""
    is_miss = rows["status"].isin(IN_ONE_MASK)
    badness = pd.Series(np.where(is_miss, np.inf, metric.to_badness(rows[column].to_numpy())))
    by_label = badness.groupby(rows["label"].to_numpy(int))
    return ((by_label.rank() - 0.5) / by_label.transform("size") - 0.5).to_numpy()


def _test_model(
    rows: pd.DataFrame, divisions: Sequence[pd.Series], averager: Averager, column: str, seed: int
) -> Iterator[dict[str, Any]]:
    groups, members = pd.factorize(rows["group"], sort=True)[0], {}
    for division in divisions:
        own = division[rows.index]
        counts = rows["group"].groupby(own, observed=True).nunique()
        for name in counts.index[counts >= LEAST_GROUPS]:
            is_member = (own == name).to_numpy()
            if len(np.unique(groups[~is_member])) >= LEAST_GROUPS:
                members[division.name, name] = is_member
    if not members:
        return
    ranks = _rank_within_labels(rows, column, averager.metrics[column])
    adjusted = compute_adjusted_p(ranks, groups, np.column_stack(list(members.values())), seed)
    by_median = np.isinf(rows[column]).any()
    for ((by, name), is_member), p in zip(members.items(), adjusted, strict=True):
        inside, rest = rows[is_member], rows[~is_member]
        score, other = (
            each[column].median() if by_median else averager.compute(each, column)
            for each in (inside, rest)
        )
        yield {
            "model": rows["model"].iloc[0],
            "by": by,
            "subgroup": name,
            "cases": inside["case"].nunique(),
            "n": len(inside),
            "missed": (inside["status"] == "missed").sum(),
            "statistic": "median" if by_median else "mean",
            "score": score,
            "rest": other,
            "p_adjusted": p,
        }
