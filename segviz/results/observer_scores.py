"""The part of ``Results`` that answers questions about observers."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.messages import Option
from segviz.core.progress import Progress, ignore_progress
from segviz.io.datasets.roles import check_observers
from segviz.io.match.panel import Panel
from segviz.io.options import ReadOptions
from segviz.results.filtered_scores import FilteredScores
from segviz.results.tabulation import Row, make_table
from segviz.runs import panels
from segviz.scoring.observers import estimate_tolerances
from segviz.scoring.settings import MetricsLike
from segviz.stats.agreement import name_pairs, tabulate_range
from segviz.stats.staleness import mark_models
from segviz.stats.summary import select_foreground, select_models

T = TypeVar("T")
_PLACE = {"case": "str", "label": "Int64", "name": "str"}


class ObserverScores(FilteredScores):
    def agreement(
        self, metrics: MetricsLike = "dice", *, progress: Progress = ignore_progress
    ) -> pd.DataFrame:
        """Score every two observers against each other, per case and label, from the masks.

        The reference is one of the observers, and is called ``reference``. Of each pair, the
        ``first`` takes the place of the reference.

        Parameters
        ----------
        metrics : str, Metric, function or a list of those
            As in :func:`score`. They need not be among those of the run.
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> masks = {"r2": [[1, 1, 1, 0]] * 2, "r3": [[1, 0, 0, 0]] * 2}
        >>> results = sv.score([[1, 1, 1, 0]] * 2, masks, observers=["r2", "r3"])
        >>> results.agreement("dice")[["first", "second", "dice"]]
               first second  dice
        0  reference     r2   1.0
        1  reference     r3   0.5
        2         r2     r3   0.5
        """
        settings = self._with_metrics(metrics)
        key = repr(settings.metrics)
        self._require_unchanged(self._select_scored(*self.info.observers))
        if key not in self._agreements or settings.custom_metrics:
            found = self._measure_panels(partial(panels.score_pairs, settings), progress)
            texts = dict.fromkeys(["first", "second", "status", "unit"], "str")
            table = self._tabulate(found, texts | dict.fromkeys(settings.metrics, "float64"))
            self._agreements[key] = table
        return self._agreements[key].copy()

    def observer_range(
        self, metric: str = "dice", *, progress: Progress = ignore_progress
    ) -> pd.DataFrame:
        """Say per model and label whether its mean lies within the observers' own range.

        ``low`` and ``high`` are the extremes among the means of the pairs of observers. Under a
        consensus they are those among the observers' means against the consensus of the others.
        ``standing`` is within, worse or better.

        Parameters
        ----------
        metric : str
            A column of the table.
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> masks = {"r2": [[1, 1, 1, 0]], "r3": [[1, 0, 0, 0]], "unet": [[1, 1, 0, 0]]}
        >>> masks = {name: rows * 2 for name, rows in masks.items()}
        >>> results = sv.score([[1, 1, 1, 0]] * 2, masks, observers=["r2", "r3"])
        >>> results.observer_range("dice")[["model", "mean", "low", "high", "standing"]]
          model  mean  low  high standing
        0  unet   0.8  0.5   1.0   within
        """
        info, rows = self.info, select_foreground(self.table, self.table)
        declared = info.get_metric(metric)
        self._require_observers()
        if declared.is_length or declared.is_size:
            info.choose_unit(info.segmenters)
        if info.consensus:
            observers = select_models(rows, info.observers)
        else:
            observers = name_pairs(self.agreement(metric, progress=progress))
        table = tabulate_range(select_models(rows, info.models), observers, metric, declared)
        return mark_models(table, self.changed())

    def staple(self, *, progress: Progress = ignore_progress) -> pd.DataFrame:
        """Estimate each observer's sensitivity and specificity by STAPLE, per case and label.

        All observers take part, whichever consensus the run has.

        Parameters
        ----------
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> masks = {"r2": [[1, 1, 0, 0]] * 2, "r3": [[1, 0, 0, 0]] * 2}
        >>> results = sv.score([[1, 1, 0, 0]] * 2, masks, observers=["r2", "r3"])
        >>> results.staple()[["observer", "sensitivity"]].round(2)
            observer  sensitivity
        0  reference          1.0
        1         r2          1.0
        2         r3          0.5
        """
        types = {"observer": "str", "sensitivity": "float64", "specificity": "float64"}
        return self._tabulate(self._measure_panels(panels.rate_observers, progress), types)

    def estimate_tau(
        self, observer: str | None = None, progress: Progress = ignore_progress
    ) -> dict[int, float]:
        """Find, per label, the distance within which 95% of the observers' boundaries agree.

        Parameters
        ----------
        observer : str, optional
            One prediction, to set against the reference alone. By default, the boundaries of all
            pairs of observers are pooled.
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> masks = {"second": [[1, 0, 0, 0]] * 2}
        >>> sv.score([[1, 1, 1, 0]] * 2, masks, spacing=0.5, observers="second").estimate_tau()
        {1: 1.0}
        """
        chosen = [] if observer is None else [observer]
        check_observers(self.info.segmenters, chosen)
        self.info.choose_unit(chosen or self.info.observers)
        found = self._measure_panels(panels.measure_spreads, progress, chosen)
        return estimate_tolerances(
            {label: x for label, x in pair.items() if (case, label) not in self._left_out}
            for case, pairs in found.items()
            for pair in pairs
        )

    @lazy
    def _agreements(self) -> dict[str, pd.DataFrame]:
        return {}

    def _require_observers(self) -> None:
        if not self.info.observers:
            raise InputError(
                "This run has no observers. Name the predictions that are people's with ",
                Option("observers"),
                ".",
            )

    def _measure_panels(
        self,
        measure: Callable[[Panel, ReadOptions], list[T]],
        progress: Progress,
        observers: Sequence[str] = (),
    ) -> dict[str, list[T]]:
        if not observers:
            self._require_observers()
        scored = self._select_scored(*observers or self.info.observers)
        self._require_unchanged(scored)
        return panels.measure_panels(panels.list_panels(self._plan, scored), measure, progress)

    def _tabulate(self, by_case: Mapping[str, list[Row]], types: Mapping[str, str]) -> pd.DataFrame:
        rows = (
            {"case": case, **row}
            for case, own in by_case.items()
            for row in sorted(own, key=lambda row: row["label"])
            if (case, row["label"]) not in self._left_out
        )
        return make_table(rows, {**_PLACE, **types})
