"""The comparison of a table's models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from segviz.core.arrays import Array, Floats
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.numbers import format_count, format_p_value, format_signed
from segviz.metrics.base import Metric
from segviz.stats.bootstrap import BEYOND, draw_resamples
from segviz.stats.paired import assign_groups, compare_pairs, pair_scores, pivot_models, shown

if TYPE_CHECKING:
    import pandas as pd

SIGNIFICANT = 0.05
_LEADING = [
    "label",
    "metric",
    "n",
    "difference",
    "low",
    "high",
    "p",
    "p_holm",
    "wins",
    "ties",
    "losses",
]


@dataclass(frozen=True, eq=False)
class Comparison:
    """``cases`` are all that have a reference. ``group`` names a column such as the patient."""

    scores: "pd.DataFrame"
    metrics: Mapping[str, Metric]
    models: Sequence[str]
    cases: frozenset[str]
    group: str | None = None
    seed: int = 0

    @lazy
    def rows(self) -> "pd.DataFrame":
        return assign_groups(self.scores[self.scores["model"].isin(self.models)], self.group)

    @property
    def unit(self) -> str:
        return self.group or "case"

    def table(self) -> "pd.DataFrame":
        """Every two models, per label and metric. Holm's correction spans all its rows."""
        import pandas as pd

        names, found = self.rows.groupby("label")["name"].max(), []
        for models in combinations(self.models, 2):
            left_out = len(self.cases) - self.shared(models)
            pairs = {
                column: pair_scores(self.rows, models, column, each)
                for column, each in self.metrics.items()
            }
            by_label: dict[str, dict[Any, pd.DataFrame]] = {
                column: dict(list(each.groupby("label"))) for column, each in pairs.items()
            }
            found += [
                {
                    "label": label,
                    "metric": column,
                    "name": name,
                    "first": models[0],
                    "second": models[1],
                    "left_out": left_out,
                }
                | compare_pairs(by_label[column].get(label, pairs[column][:0]), metric, self.seed)
                for label, name in names.items()
                for column, metric in self.metrics.items()
            ]
        if not found:
            raise InputError("No case was scored, so there is nothing to compare.")
        table = pd.DataFrame(found)
        is_tested = table["n"] > 0
        table.loc[is_tested, "p_holm"] = correct_by_holm(table.loc[is_tested, "p"].to_numpy())
        return table[[*_LEADING, "statistic", "name", "first", "second", "left_out", "note"]]

    def shared(self, models: Sequence[str]) -> int:
        counts = self.rows[self.rows["model"].isin(models)].groupby("case")["model"].nunique()
        return int((counts == len(models)).sum())

    def coverage(self, models: Sequence[str]) -> str:
        shared = self.shared(models)
        left_out = f"; {len(self.cases) - shared:,} left out as unpaired or failed" * (
            shared < len(self.cases)
        )
        return (
            f"{' and '.join(models)} share {shared:,} of "
            f"{format_count(len(self.cases), 'case')}{left_out}."
        )

    def pairs(self, column: str) -> "pd.DataFrame":
        """The first two models' rows, the largest regression first."""
        metric = self.metrics[column]
        pairs = shown(
            pair_scores(self.rows, (self.models[0], self.models[1]), column, metric)
        ).dropna(subset="difference")
        pairs["name"] = pairs["label"].map(self.rows.groupby("label")["name"].max())
        return pairs.sort_values(
            "difference", ascending=metric.is_higher_better, kind="stable", ignore_index=True
        )

    def overall(self, column: str) -> dict[str, Any]:
        """The first two models, on each unit's mean over its labels."""
        metric = self.metrics[column]
        pairs = pair_scores(self.rows, (self.models[0], self.models[1]), column, metric)
        return compare_pairs(pairs[pairs["label"] != BACKGROUND], metric, self.seed)

    def sentence(self, column: str, title: str) -> str:
        found, (first, second) = self.overall(column), self.models[:2]
        if found["n"] < 2 or "identical" in found["note"]:
            return f"{title}: {found['note']}"
        leader = self.leader(found, self.metrics[column])
        ending = f"{leader} is better"
        if not is_clear(found, self.metrics[column]):
            ending = "the evidence does not separate them"
        if any(misses := found["misses"]):
            ending += f". {first} has {format_count(misses[0], 'infinite score')}, "
            ending += f"and {second} {misses[1]}"
        return (
            f"{title} over all labels: the {found['statistic']} of {second} minus {first} is "
            f"{format_signed(found['difference'])} (95% interval {format_signed(found['low'])} to "
            f"{format_signed(found['high'])}, p {format_p_value(found['p'])}). {second} "
            f"wins {found['wins']}, "
            f"ties {found['ties']} and loses {found['losses']} of "
            f"{format_count(found['n'], self.unit)}: {ending}."
        )

    def leader(self, found: Mapping[str, Any], metric: Metric) -> str:
        """A median overlooks a few misses, so they decide first."""
        first, second = found.get("misses", (0, 0))
        gain = first - second or _gain(found, metric)
        return self.models[1] if gain > 0 else self.models[0] if gain < 0 else "neither"

    def ranking(self, column: str) -> "pd.DataFrame":
        """The share of resamples in which each model takes each rank, on the cases that all share.

        Models rank by their mean, and before that by their number of infinite scores.
        """
        import pandas as pd

        metric = self.metrics[column]
        wide = (
            pivot_models(self.rows[self.rows["label"] != BACKGROUND], column, metric)
            .reindex(columns=list(self.models))
            .dropna()
        )
        if wide.empty:
            raise InputError("No case has this score for every model.")
        badness = wide * (-1 if metric.is_higher_better else 1)
        misses, rest = (
            each.groupby("unit").mean().to_numpy()
            for each in (badness == BEYOND, badness.mask(badness == BEYOND, 0))
        )
        weights = draw_resamples(len(rest), self.seed)
        misses, rest = ((weights @ each).round(10)[..., None] for each in (misses, rest))
        is_behind = (misses > misses.mT) | ((misses == misses.mT) & (rest > rest.mT))
        ranks = is_behind.sum(axis=2)
        shares = {
            f"rank {rank + 1}": (ranks == rank).mean(axis=0) for rank in range(len(self.models))
        }
        return (
            pd.DataFrame({"model": self.models, **shares})
            .iloc[np.argsort(ranks.mean(axis=0), kind="stable")]
            .reset_index(drop=True)
        )


def is_clear(found: Mapping[str, Any], metric: Metric) -> bool:
    """The test, the interval and the count of misses agree on who is better."""
    first, second = found["misses"]
    is_apart = found["p"] < SIGNIFICANT and (found["low"] > 0 or found["high"] < 0)
    return bool(is_apart and not (first - second) * _gain(found, metric) < 0)


def _gain(found: Mapping[str, Any], metric: Metric) -> float:
    return float(found["difference"] * (1 if metric.is_higher_better else -1))


def correct_by_holm(p: Array) -> Floats:
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
