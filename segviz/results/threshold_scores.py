"""What a run says across thresholds: of each voxel's probability, and of each case as a whole."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.progress import Progress, ignore_progress
from segviz.results.scores import Scores
from segviz.scoring.settings import MetricsLike
from segviz.stats import diagnosis, sweeps


class ThresholdScores(Scores):
    def sweep(
        self,
        metrics: MetricsLike = "dice",
        *,
        models: Sequence[str] | None = None,
        labels: Sequence[int] | None = None,
        progress: Progress = ignore_progress,
    ) -> pd.DataFrame:
        """Give each model's mean against the threshold of its probability maps.

        Parameters
        ----------
        metrics : str, Metric, function or a list of those
            Metrics of the four counts need no file. Any other reads the maps again.
        models : sequence of str, optional
            The models to sweep, on the cases that they share. By default, all.
        labels : sequence of int, optional
            The labels to average. By default, all but the background.
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> curve = sv.score([[1, 1, 1, 0]] * 2, [[0.9, 0.4, 0.4, 0.1]] * 2).sweep()
        >>> curve.set_index("threshold")["dice"][[0.3, 0.5]].tolist()
        [1.0, 0.5]
        """
        settings, chosen = self._with_metrics(metrics), self.info.choose_models(models)
        rows = sweeps.select_map_rows(self._select_scored(*chosen), labels)
        coverage = self._coverage.among(chosen)
        if not (coverage.shared or coverage.is_even):
            raise InputError(coverage.describe())
        if not rows:
            which = f" of the labels {list(labels)}" if labels else ""
            raise InputError(f"No prediction is a map{which}, so there is no threshold to sweep.")
        if all(metric.needs_only_counts for metric in settings.metrics.values()):
            return sweeps.average_curves(
                (model, sweeps.sweep_counts(row, settings.metrics))
                for model in rows
                for row in rows[model]
            )
        measure = partial(sweeps.sweep_case, settings, labels)
        shared = [each for each in self._select_scored(*rows) if each.case in coverage.shared]
        measured = self._measure_again(measure, shared, progress)
        return sweeps.average_curves(
            (model, curves) for (model, _), own in measured.items() for curves in own
        )

    def best_thresholds(self, metrics: MetricsLike = "dice") -> pd.DataFrame:
        """Find the peak of each curve of :meth:`sweep`. Tuned on these cases, it flatters them.

        Parameters
        ----------
        metrics : str, Metric, function or a list of those
            As in :meth:`sweep`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1, 1, 0]] * 2, [[0.9, 0.4, 0.4, 0.1]] * 2)
        >>> results.best_thresholds()[["at 0.5", "best", "as typed"]]
           at 0.5  best as typed
        0     0.5   1.0  101/255
        """
        best = sweeps.tabulate_best_thresholds(self.sweep(metrics), self._with_metrics(metrics))
        return self._coverage.annotate(best)

    def soft_scores(self, labels: Sequence[int] | None = None) -> pd.DataFrame:
        """Set each model's mean Dice beside the soft scores and the hit rates of its maps.

        Parameters
        ----------
        labels : sequence of int, optional
            As in :meth:`sweep`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1, 0, 0]] * 2, [[0.75, 0.75, 0.25, 0.25]] * 2)
        >>> results.soft_scores()[["dice", "soft_dice", "auc"]]
           dice  soft_dice  auc
        0   1.0       0.75  1.0
        """
        rows = sweeps.select_map_rows(self._of_models, labels)
        return self._coverage.annotate(sweeps.tabulate_soft_scores(rows))

    def diagnosis(
        self,
        label: str = "label",
        score: str = "score",
        threshold: float = 0.5,
        *,
        models: Sequence[str] | None = None,
        with_scores: bool = False,
    ) -> pd.DataFrame:
        """Count each case as one yes or no: is the target present at all?

        Parameters
        ----------
        label, score : str
            The manifest's columns that hold the truth and the model's score. Without them, a
            target is present where its mask is not empty, and its score is the peak of its map.
        threshold : float
            A case is called present if its ``score`` column is above this.
        models : sequence of str, optional
            The models to judge, on the cases that they share. By default, all.
        with_scores : bool
            Whether to add the column ``ranked_scores``, from which ROC curves are drawn. Each cell
            has the sorted scores of the cases that are ``present`` and ``absent``.

        Examples
        --------
        >>> import segviz as sv
        >>> lesion, nothing = [[0, 1], [0, 1]], [[0, 0], [0, 0]]
        >>> results = sv.evaluate([lesion, lesion, nothing, nothing], [lesion] + [nothing] * 3)
        >>> results.diagnosis()[["cases", "present", "accuracy"]]
           cases  present  accuracy
        0      4        2      0.75
        """
        chosen = self.info.choose_models(models)
        inputs = [each for each in self._plan.inputs if each.model in chosen]
        found = list(diagnosis.diagnose_by_columns(inputs, label, score, threshold))
        if not found and (label, score) != ("label", "score"):
            raise InputError(f"The manifest has no columns {label!r} and {score!r} with values.")
        if not found and threshold != 0.5:
            raise InputError(
                "This threshold applies to a manifest's score column, and this run has none. "
                "Leave it out, and the masks decide whether a label is present."
            )
        found = found or diagnosis.diagnose_by_masks(self._select_scored(*chosen))
        table = pd.DataFrame(each.summarise() for each in found)
        if with_scores:
            table["ranked_scores"] = pd.Series([each.ranked_scores for each in found], dtype=object)
        return table.astype({"label": "Int64"}) if found else table
