"""The comparison of a table's models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.notes import Note
from segviz.formatting.numbers import format_count, format_p_value, format_percent, format_signed
from segviz.formatting.text import join_with_and
from segviz.metrics.base import Metric
from segviz.stats.bootstrap import draw_resamples
from segviz.stats.coverage import Coverage
from segviz.stats.paired import (
    PairedTest,
    assign_groups,
    compare_pairs,
    compute_p_by_label,
    fill_gaps,
    name_unit,
    pair_scores,
    subtract_models,
)
from segviz.stats.signed_rank import correct_by_holm
from segviz.stats.summary import select_foreground


@dataclass(frozen=True, eq=False)
class Comparison:
    """Models on the cases that they share, as :meth:`Results.comparison` gives them.

    Examples
    --------
    >>> import segviz as sv
    >>> reference, half = [[1, 1, 1, 0]] * 2, [[1, 0, 0, 0]] * 2
    >>> results = sv.score(reference, {"unet": half, "swin": reference}, "dice")
    >>> results.comparison().pairs("dice")[["case", "first", "second", "difference"]]
       case  first  second  difference
    0  case    0.5     1.0         0.5
    >>> results.comparison().ranking("dice")
      model  rank 1  rank 2
    0  swin     1.0     0.0
    1  unet     0.0     1.0
    """

    scores: pd.DataFrame  # of all the run's models
    metrics: Mapping[str, Metric]
    models: Sequence[str]
    cases: frozenset[str]  # all that have a reference
    group: str | None = None
    seed: int = 0
    tuned: Mapping[str, Note] = field(default_factory=dict)  # by model, on its threshold
    observers: Sequence[str] = ()

    @lazy
    def rows(self) -> pd.DataFrame:
        return assign_groups(self.scores[self.scores["model"].isin(self.models)], self.group)

    @lazy
    def _names(self) -> "pd.Series[str]":
        return self.rows.groupby("label")["name"].max()

    @lazy
    def _coverage(self) -> Coverage:
        return Coverage.of_rows(self.rows)

    @lazy
    def _corrected(self) -> dict[tuple[frozenset[str], str, int], float]:
        """Holm's p by pair, metric and label.

        The family is the whole run. Otherwise a p would shrink for whoever first looked at all the
        pairs and then chose one.
        """
        rows = assign_groups(self.scores, self.group)
        units = dict(zip(rows["model"].tolist(), rows["unit"].tolist(), strict=True))
        family = {
            (frozenset(two), column, label): p
            for two in combinations(rows["model"].unique().tolist(), 2)
            if units[two[0]] == units[two[1]]
            for column, metric in self.metrics.items()
            for label, p in compute_p_by_label(pair_scores(rows, two, column, metric)).items()
        }
        corrected = correct_by_holm(np.array(list(family.values())))
        return dict(zip(family, corrected.tolist(), strict=True))

    @lazy
    def family(self) -> str:
        """The tests over which ``p_holm`` is corrected, in words."""
        models = {model for two, _, _ in self._corrected for model in two}
        tests = format_count(len(self._corrected), "test")
        if len(models) > 2:
            people = models.intersection(self.observers)
            counts = {"model": len(models - people), "observer": len(people)}
            whom = " and ".join(format_count(n, noun) for noun, n in counts.items() if n)
            return f"the run's {tests} (every label, metric and pair of its {whom})"
        return f"the run's {tests} (every label and metric)"

    def describe_family(self) -> str:
        return f"Holm's correction spans {self.family}."

    def tabulate(self) -> pd.DataFrame:
        """Test every two models, per label and metric. Holm's correction spans the whole run."""
        table = pd.DataFrame(
            row for models in combinations(self.models, 2) for row in self._test_labels(models)
        )
        if table.empty:
            raise InputError("No case was scored, so there is nothing to compare.")
        return table

    def list_caveats(self, models: tuple[str, str]) -> list[str]:
        """List what holds for every test between these two."""
        return [f"The threshold of {x} may be tuned here." for x in models if x in self.tuned]

    def _test_labels(self, models: tuple[str, str]) -> Iterator[dict[str, Any]]:
        left_out = len(self.cases) - self._count_shared(models)
        caveats = self.list_caveats(models)
        pairs = {
            column: pair_scores(self.rows, models, column, metric)
            for column, metric in self.metrics.items()
        }
        for label, name in zip(self._names.index.tolist(), self._names, strict=True):
            for column, own in pairs.items():
                test = compare_pairs(own[own["label"] == label], self.metrics[column], self.seed)
                yield {
                    "label": label,
                    "metric": column,
                    "n": test.n,
                    "difference": test.difference.value,
                    "low": test.difference.low,
                    "high": test.difference.high,
                    "p": test.p,
                    "p_holm": self._corrected.get((frozenset(models), column, label), 1.0),
                    "wins": test.wins,
                    "ties": test.ties,
                    "losses": test.losses,
                    "statistic": test.statistic,
                    "name": name,
                    "first": models[0],
                    "second": models[1],
                    "left_out": left_out,
                    "note": " ".join(filter(None, [test.note, *caveats])),
                    "holm_family": self.family,
                }

    def _count_shared(self, models: Sequence[str]) -> int:
        return min(map(self._coverage.among(models).count_shared, models))

    def describe_coverage(self, models: Sequence[str]) -> str:
        shared, listed = self._count_shared(models), len(self.cases)
        text = f"{' and '.join(models)} share {shared:,} of {format_count(listed, 'case')}"
        if shared < listed:
            text += f"; {listed - shared:,} left out as unpaired or failed"
        return f"{text}. {self._coverage.among(models).describe_gaps()}".strip()

    def pairs(self, column: str) -> pd.DataFrame:
        """List the first two models' scores by a metric, with the largest regression first."""
        pairs = self._pair_first_two(column).dropna(subset="difference")
        return pairs.assign(name=pairs["label"].map(self._names)).sort_values(
            "difference",
            ascending=self.metrics[column].is_higher_better,
            kind="stable",
            ignore_index=True,
        )

    def _pair_first_two(self, column: str) -> pd.DataFrame:
        return pair_scores(
            self.rows, (self.models[0], self.models[1]), column, self.metrics[column]
        )

    def conclude(self, column: str, title: str) -> str:
        """Say how the first two models compare, on each group's mean over its labels."""
        caveats = [self.tuned[model].word() for model in self.models[:2] if model in self.tuned]
        return " ".join([self._word_test(column, title), *caveats])

    def _word_test(self, column: str, title: str) -> str:
        pairs, metric = self._pair_first_two(column), self.metrics[column]
        test = compare_pairs(select_foreground(pairs, self.rows), metric, self.seed)
        if test.n < 2 or test.is_identical:
            return f"{title}: {test.note}"
        first, second = self.models[:2]
        ending = "the evidence does not separate them"
        if test.is_clear:
            claim = "is better" if metric.has_direction else "scores higher"
            ending = f"{self.name_leader(test) or 'neither'} {claim}"
            if (leader := self.name_leader(test)) and not self._leads_despite_gaps(leader, column):
                ending = f"{leader} leads, but not clearly if the cases it lacks count as misses"
        if any(test.misses):
            misses = format_count(test.misses[0], "infinite score")
            ending += f". {first} has {misses}, and {second} {test.misses[1]}"
        value, low, high = map(format_signed, vars(test.difference).values())
        return (
            f"{title} over all labels: the {test.statistic} of {second} minus {first} is {value} "
            f"(95% interval {low} to {high}, uncorrected p {format_p_value(test.p)}). "
            f"{second} wins {test.wins}, ties {test.ties} and loses {test.losses} of "
            f"{format_count(test.n, name_unit(self.group))}: {ending}."
        )

    def count_lacking(self, model: str) -> int:
        """Count the cases that another model of this comparison has and this one lacks."""
        return self._coverage.among(self.models).count_lacking(model)

    def _leads_despite_gaps(self, leader: str, column: str) -> bool:
        """A model must not win by having written no file for its hard cases."""
        two, metric = self.models[:2], self.metrics[column]
        if not self._coverage.among(two).count_lacking(leader):
            return True
        (other,) = set(two) - {leader}
        rows = select_foreground(self.rows, self.rows)
        rows = rows[rows["model"].isin(two) & rows["case"].isin(self._coverage.scored[other])]
        pairs = subtract_models(fill_gaps(rows, two, column, metric), two)
        test = compare_pairs(pairs, metric, self.seed)
        return test.is_clear and self.name_leader(test) == leader

    def name_leader(self, test: PairedTest) -> str | None:
        if test.lead > 0:
            return self.models[1]
        return self.models[0] if test.lead < 0 else None

    def ranking(self, column: str) -> pd.DataFrame:
        """Give the share of resamples in which each model takes each rank by a metric.

        Models rank by fewest infinite scores, and then by their mean. Where a model lacks a case
        that another has, it gets the worst score.
        """
        ranks, _ = self._resample_ranks(column)
        shares = {
            f"rank {rank + 1}": (ranks == rank).mean(axis=0) for rank in range(len(self.models))
        }
        order = np.argsort(ranks.mean(axis=0), kind="stable")
        return pd.DataFrame({"model": self.models, **shares}).iloc[order].reset_index(drop=True)

    def describe_ranking(self, column: str, title: str) -> str:
        """Say who most often ranks first. A shared first place is called a tie."""
        ranks, count = self._resample_ranks(column)
        is_first = ranks == 0
        leader = int(is_first.sum(axis=0).argmax())
        equals = [x for i, x in enumerate(self.models) if (ranks[:, i] == ranks[:, leader]).all()]
        claim = f"{join_with_and(equals)} {'tie for' if len(equals) > 1 else 'ranks'} first"
        if count < 2:
            return f"{claim} by {title}. One {name_unit(self.group)} gives nothing to resample."
        is_shared = is_first.sum(axis=1) > len(equals)
        alone, tied = ((is_first[:, leader] & x).mean() for x in (~is_shared, is_shared))
        text = f"{claim} by {title} in {format_percent(alone)} of resamples"
        if not tied:
            return f"{text}."
        return f"{text}. In a further {format_percent(tied)}, another model shares that place."

    def _resample_ranks(self, column: str) -> tuple[Array, int]:
        """Give each model's rank, from 0, in each resample, and the number of groups."""
        metric = self.metrics[column]
        foreground = select_foreground(self.rows, self.rows)
        wide = fill_gaps(foreground, self.models, column, metric).dropna()
        if wide.empty:
            raise InputError("No case has this score for every model.")
        badness = -wide if metric.is_higher_better else wide
        is_miss = badness == np.inf
        weights = draw_resamples(wide.groupby("group").ngroups, self.seed)
        misses, rest = (
            (weights @ each.groupby("group").mean().to_numpy()).round(10)[..., None]
            for each in (is_miss, badness.mask(is_miss, 0))
        )
        is_behind = (misses > misses.mT) | ((misses == misses.mT) & (rest > rest.mT))
        return is_behind.sum(axis=2), weights.shape[1]
