"""The part of ``Results`` that asks whether the maps' probabilities mean what they say."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.pair import NO_PROBABILITIES, Status
from segviz.core.progress import Progress, ignore_progress
from segviz.metrics.base import require_number
from segviz.results.scores import Scores
from segviz.runs.records import CaseResult, LabelResult
from segviz.scoring.calibration import find_near, summarise_labels
from segviz.stats.calibration import CalibrationRow, tabulate_calibration, tabulate_reliability
from segviz.stats.staleness import mark_models


class CalibrationScores(Scores):
    def calibration(
        self,
        *models: str,
        labels: Sequence[int] | None = None,
        near: float | None = None,
        progress: Progress = ignore_progress,
    ) -> pd.DataFrame:
        """Give each label's pooled ECE and Brier score, everywhere and near the reference.

        Parameters
        ----------
        *models : str
            The models' names. By default, all. The figures cover the cases that they share, and a
            model without probabilities has none.
        labels : sequence of int, optional
            By default, all but the background.
        near : float, optional
            The distance from the reference, in the masks' unit. By default it is that of a column
            such as ``ece:near=3``, or else five times a voxel's shortest side. The run keeps the
            bins for that default, and any other distance reads the maps again.
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 0, 0, 0]] * 2, [[0.9, 0.5, 0.0, 0.0]] * 2)
        >>> results.calibration(near=1)[["region", "voxels", "ece", "brier"]]
                  region  voxels   ece  brier
        0  whole picture       8  0.15  0.065
        1    within 1 px       4  0.30  0.130
        """
        rows = self._list_calibration_rows(models, labels, near, progress)
        return self._mark(tabulate_calibration(rows), models)

    def reliability(
        self,
        *models: str,
        labels: Sequence[int] | None = None,
        near: float | None = None,
        progress: Progress = ignore_progress,
    ) -> pd.DataFrame:
        """List the points of the reliability chart, with all cases and labels added.

        Each row is a bin. ``probability`` is its mean, and ``observed`` is the share of its voxels
        that lie in the reference.

        Parameters
        ----------
        *models, labels, near, progress
            As in :meth:`calibration`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 0, 0, 0]] * 2, [[0.75, 0.75, 0.25, 0.25]] * 2)
        >>> results.reliability()[["region", "voxels", "probability", "observed"]].head(2)
                  region  voxels  probability  observed
        0  whole picture       4         0.25       0.0
        1  whole picture       4         0.75       0.5
        """
        rows = self._list_calibration_rows(models, labels, near, progress)
        return self._mark(tabulate_reliability(rows), models)

    def _mark(self, table: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
        coverage = self._coverage.among(self.info.choose_models(models))
        return mark_models(coverage.annotate(table), self.changed())

    def _list_calibration_rows(
        self,
        models: Sequence[str],
        labels: Sequence[int] | None,
        near: float | None,
        progress: Progress,
    ) -> list[CalibrationRow]:
        def select(result: CaseResult) -> list[LabelResult]:
            return [
                x for x in result.labels if (x.label in labels if labels else not x.is_background)
            ]

        def is_lacking(row: LabelResult) -> bool:
            """A mask among maps has no bins, and neither has a run of an earlier format."""
            if row.calibration is None:
                return bool(row.map) or row.status is not Status.ABSENT
            return near not in (None, row.calibration.distance)

        if near is not None:
            require_number("near", near, 0)
        results, settings = self._select_probabilities(models), self._plan.score_settings
        measure = partial(summarise_labels, settings, find_near(settings) if near is None else near)
        lacking = [each for each in results if any(map(is_lacking, select(each)))]
        measured = self._measure_again(measure, lacking, progress) if lacking else {}
        rows = [
            CalibrationRow(result.model, row.label, row.name, result.unit, summary)
            for result in results
            for row in select(result)
            if (summary := measured.get(result.key, {}).get(row.label, row.calibration))
        ]
        if not rows:
            raise InputError(f"No map has the labels {list(labels or ())}.")
        return rows

    def _select_probabilities(self, models: Sequence[str]) -> list[CaseResult]:
        """Select the shared cases of the models that gave probabilities."""
        chosen = self.info.choose_models(models)
        coverage, scored = self._coverage.among(chosen), self._select_scored(*chosen)
        if not (coverage.shared or coverage.is_even):
            raise InputError(coverage.describe())
        maps = [(each.model, row.map) for each in scored for row in each.labels if row.map]
        if not (wanted := {model for model, map in maps if not map.is_relative}):
            reason = NO_PROBABILITIES if maps else "no prediction is a map"
            raise InputError(f"There is no calibration to measure: {reason}.")
        return [each for each in scored if each.model in wanted and each.case in coverage.shared]
