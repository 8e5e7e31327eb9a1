"""Two models' scores, row against row."""

from typing import TYPE_CHECKING, Any

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.pair import Status
from segviz.io.datasets.manifest import BLANKS
from segviz.metrics.base import Metric
from segviz.stats.bootstrap import BEYOND, bounded, estimate_centre, unbounded

if TYPE_CHECKING:
    import pandas as pd

_ENUMERATED = 13


def assign_groups(table: "pd.DataFrame", group: str | None) -> "pd.DataFrame":
    """The rows that were scored, each with the ``unit`` in which it is resampled."""
    rows = table[table["status"] != Status.FAILED]
    if group is None:
        return rows.assign(unit=rows["case"])
    offered = ["case", *table.columns[list(table).index("notes") + 1 :]]
    column = next(
        (
            name
            for name in offered
            if name.removeprefix("manifest ").casefold()
            == group.removeprefix("manifest ").casefold()
        ),
        None,
    )
    if column is None:
        raise InputError(
            f"There is no column {group!r} to group by. This run has {', '.join(offered)}. "
            "More come from a table given with ",
            Option("manifest"),
            ".",
        )
    known = (
        rows[rows[column].str.lower().isin(BLANKS).eq(False)]
        .groupby("case")[column]
        .agg(["first", "nunique"])
    )
    if len(odd := rows["case"][rows["case"].map(known["nunique"]) != 1]):
        raise InputError(f"The case {odd.iloc[0]} needs exactly one {group} in the manifest.")
    return rows.assign(unit=rows["case"].map(known["first"]))


def pivot_models(rows: "pd.DataFrame", column: str, metric: Metric) -> "pd.DataFrame":
    """One column per model, by unit, case and label; infinity is bounded.

    A model that rightly leaves out a label that another invents gets the best score there.
    """
    sign = -1 if metric.is_higher_better else 1
    scores = sign * metric.to_badness(rows[column].to_numpy())
    is_absent = (rows["status"] == Status.ABSENT).to_numpy()
    values = rows.assign(
        score=bounded(np.where(is_absent, metric.best, scores)), is_absent=is_absent
    )
    wide, absent = (
        values.pivot(index=["unit", "case", "label"], columns="model", values=name)
        for name in ("score", "is_absent")
    )
    # Past 150 labels a case has rows only for those in its own masks.
    wide = wide.mask(absent.isna() & absent.notna().groupby("case").transform("any"), metric.best)
    return wide[absent.eq(False).any(axis=1)]


def pair_scores(
    rows: "pd.DataFrame", models: tuple[str, str], column: str, metric: Metric
) -> "pd.DataFrame":
    """``first``, ``second`` and their ``difference``, NaN where either has no score."""
    own = rows[rows["model"].isin(models)]
    shared = own[own.groupby("case")["model"].transform("nunique") == 2]
    wide = (
        pivot_models(shared, column, metric)
        if len(shared)
        else shared.set_index(["unit", "case", "label"])
    )
    both = wide.reindex(columns=list(models)).set_axis(["first", "second"], axis=1).astype(float)
    return both.assign(difference=both["second"] - both["first"]).reset_index()


def compare_pairs(pairs: "pd.DataFrame", metric: Metric, seed: int = 0) -> dict[str, Any]:
    """The rows of one unit are averaged first, so that each unit counts once."""
    defined = pairs.dropna(subset="difference")
    differences = _unit_means(defined)
    misses = (defined[["first", "second"]].abs() == BEYOND).sum().tolist()
    by_median = any(misses)
    found, gains = (
        estimate_centre(differences, by_median=by_median, seed=seed),
        differences * (1 if metric.is_higher_better else -1),
    )
    notes = {
        "No shared case has this score.": not len(differences),
        "One case gives no interval.": len(differences) == 1,
        "The scores are identical.": len(differences) and not defined["difference"].any(),
        "Median, as the first model has {} infinite scores and the second {}.".format(
            *misses
        ): by_median,
        "Of the absolute error.": metric.is_signed,
        f"Undefined for a model in {len(pairs) - len(defined)} rows.": 0
        < len(defined)
        < len(pairs),
    }
    return {
        "n": len(differences),
        "difference": found.value,
        "low": found.low,
        "high": found.high,
        "p": compute_signed_rank_p(differences),
        "p_holm": 1.0,
        "wins": int((gains > 0).sum()),
        "ties": int((gains == 0).sum()),
        "losses": int((gains < 0).sum()),
        "misses": tuple(misses),
        "statistic": "median" if by_median else "mean",
        "note": " ".join(note for note, applies in notes.items() if applies),
    }


def _unit_means(pairs: "pd.DataFrame") -> Array:
    """Misses are summed apart: where they cancel, the other rows decide."""
    is_miss = pairs["difference"].abs() > BEYOND / 2
    misses, rest = (pairs["difference"].where(side, 0) for side in (is_miss, ~is_miss))
    misses, rest = (each.groupby(pairs["unit"]).mean() for each in (misses / BEYOND, rest))
    return np.where(misses != 0, misses * BEYOND, rest)


def compute_signed_rank_p(differences: Array) -> float:
    """SciPy's two-sided Wilcoxon test, and 1 where nothing differs."""
    from scipy.stats import rankdata, wilcoxon

    if len(differences) > _ENUMERATED and differences.any():
        return float(wilcoxon(differences).pvalue)
    # SciPy tries every sign here too, but takes a third of a second whenever there are ties.
    moved = differences[differences != 0]
    ranks = rankdata(np.abs(moved))
    sums = (np.arange(2 ** len(moved))[:, None] >> np.arange(len(moved)) & 1) @ ranks
    observed = ranks[moved > 0].sum()
    return min(1.0, 2 * float(min(np.mean(sums <= observed), np.mean(sums >= observed))))


def shown(pairs: "pd.DataFrame") -> "pd.DataFrame":
    """With infinity as itself."""
    return pairs.assign(
        **{name: unbounded(pairs[name].to_numpy()) for name in ("first", "second", "difference")}
    )
