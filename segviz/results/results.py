"""The questions that can be asked of a run."""

import html
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting.tables import format_cells
from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.overlap import Overlap
from segviz.results import tabulation
from segviz.results.run import Run
from segviz.scoring import observers
from segviz.scoring.settings import MetricsLike, ScoreSettings
from segviz.stats import pooling, review, sweeps
from segviz.stats.comparison import Comparison
from segviz.stats.diagnosis import Diagnoses, diagnose_by_columns, diagnose_by_masks
from segviz.stats.robustness import (
    count_threshold_variants,
    measure_boundary_variants,
    tabulate_robustness,
)
from segviz.stats.summary import summarise

if TYPE_CHECKING:
    import pandas as pd


class Results(Run):
    """Scores per model, case and label, with their summaries, findings and comparisons."""

    @lazy
    def findings(self) -> "pd.DataFrame":
        """One row per finding, with what repairing it does to each metric. Made on first use."""
        if all(record.is_explained for record in self.records):
            return tabulation.findings_of(self.completed, self.metrics)
        if len(self.job.due) < len(self.records):  # from arrays, which are not kept
            raise InputError("These scores came from arrays. Use explain() on a Pair instead.")
        return Results.of(self.job, explains=True, records=self.records).findings

    def summary(self, *, by_label: bool = False) -> "pd.DataFrame":
        """Means per model, with how many rows were missed, spurious, absent or failed.

        With a background row in the table, each model gets the mean without and with it.
        """
        summary = summarise(self.table, self.metrics, by_label=by_label)
        if len(summary) and not by_label and len({entry.case for entry in self.job.entries}) > 1:
            summary.insert(1, "cases", summary["model"].map(self.coverage))
        return summary

    def pooled(self) -> "pd.DataFrame":
        """Dice as macro and micro mean, per case and pooled, and generalised Dice."""
        return pooling.pool_dice(self.counts)

    def worst(self, metric: str = "dice", n: int = 10) -> "pd.DataFrame":
        """The ``n`` worst rows by a metric, misses first."""
        return review.sort_worst_first(self.table, metric, self.metric(metric)).head(n)

    def costs(self, metric: str = "dice") -> "pd.DataFrame":
        """How often each finding occurs, and what repairing it would gain in the mean."""
        return review.tabulate_costs(self.table, self.findings, metric, self.metric(metric))

    @property
    def is_comparable(self) -> bool:
        has_scores = any(record.rows for record in self.records)
        return len(self.models) > 1 and has_scores and bool(self.comparison().metrics)

    def comparison(self, *models: str, group: str | None = None, seed: int = 0) -> Comparison:
        """Of the named models, or of all."""
        chosen = list(models) or self.models
        if len(set(chosen)) < max(2, len(chosen)) or not set(chosen) <= set(self.models):
            raise InputError(
                "A comparison takes two or more different models. This run has "
                f"{', '.join(self.models)}."
            )
        metrics = {
            name: each for name, each in self.job.score_settings.metrics.items() if each.is_quality
        }
        cases = frozenset(e.case for e in self.job.entries if e.reference or not e.prediction)
        return Comparison(self.table, metrics, chosen, cases, group, seed)

    def compare(self, *models: str, group: str | None = None, seed: int = 0) -> "pd.DataFrame":
        """Per label and metric, second minus first, with its interval and Wilcoxon's p.

        ``group`` names a manifest column, such as the patient, whose cases count as one.
        """
        return self.comparison(*models, group=group, seed=seed).table()

    def robustness(
        self,
        first: str,
        second: str,
        *,
        group: str | None = None,
        progress: Progress = ignore_progress,
    ) -> "pd.DataFrame":
        """Who is ahead under other tolerances, means and conventions. It opens the files again."""
        comparison = self.comparison(first, second, group=group)
        step = min(
            (min(record.spacing) for record in self.completed if not record.error), default=1
        )
        settings = self.job.score_settings
        own = [each.tau for each in settings.metrics.values() if isinstance(each, SurfaceDice)]
        settings = ScoreSettings.of(tau=settings.tolerances if None in own or not own else own[0])
        measured = self.revisit(
            partial(measure_boundary_variants, settings, step), [first, second], progress
        )
        own_records = [record for record in self.completed if record.model in (first, second)]
        return tabulate_robustness(
            comparison, self.counts, measured, count_threshold_variants(own_records)
        )

    def estimate_tau(self, observer: str, progress: Progress = ignore_progress) -> dict[int, float]:
        """Per label, the distance within which 95% of two observers' boundaries agree."""
        if observer not in self.models:
            raise InputError(
                f"The observer must be one of the predictions: {', '.join(self.models)}."
            )
        return observers.estimate_tolerances(
            self.revisit(observers.measure_spreads, [observer], progress).values()
        )

    @property
    def has_maps(self) -> bool:
        return any("map" in row for record in self.records for row in record.rows)

    def sweep(
        self,
        metrics: MetricsLike = "dice",
        *,
        labels: Sequence[int] | None = None,
        progress: Progress = ignore_progress,
    ) -> "pd.DataFrame":
        """Each model's mean against the threshold. Only overlap metrics need no file again."""
        settings = self._scoring(metrics)
        if not (rows := sweeps.select_map_rows(self.completed, labels)):
            which = f" of the labels {list(labels)}" if labels else ""
            raise InputError(f"No prediction is a map{which}, so there is no threshold to sweep.")
        counted = {
            name: each for name, each in settings.metrics.items() if isinstance(each, Overlap)
        }
        if len(counted) == len(settings.metrics):
            return sweeps.average_curves(
                (model, sweeps.counted_curves(row, counted))
                for model in rows
                for row in rows[model]
            )
        measured = self.revisit(partial(sweeps.sweep_case, settings, labels), list(rows), progress)
        return sweeps.average_curves(
            (key[0], each) for key, own in measured.items() for each in own
        )

    def best_thresholds(self, metrics: MetricsLike = "dice") -> "pd.DataFrame":
        """The peak of each curve of :meth:`sweep`. Tuned on these cases, it flatters them."""
        return sweeps.tabulate_best_thresholds(self.sweep(metrics), self._scoring(metrics))

    def calls(
        self, label: str = "label", score: str = "score", threshold: float = 0.5
    ) -> list[Diagnoses]:
        """What :meth:`diagnosis` counts."""
        listed = list(diagnose_by_columns(self.job.entries, label, score, threshold))
        if not listed and (label, score) != ("label", "score"):
            raise InputError(f"The manifest has no columns {label!r} and {score!r} with values.")
        if not listed and threshold != 0.5:
            raise InputError("That threshold is for a score column. Masks follow the run's own.")
        return listed or diagnose_by_masks(self.completed)

    def diagnosis(
        self, label: str = "label", score: str = "score", threshold: float = 0.5
    ) -> "pd.DataFrame":
        """Whether each finding is present at all: by these manifest columns, or the masks."""
        import pandas as pd

        table = pd.DataFrame(calls.row() for calls in self.calls(label, score, threshold))
        return table.astype({"label": "Int64"}) if len(table) else table

    def detailed(self) -> "pd.DataFrame":
        """The table with each row's size, findings and verdict."""
        judged = self.ledger.joined(self.table, self.completed, always=True)
        return judged.assign(
            size=self._details["size"], findings=self._details["finding"].fillna("")
        )

    def _scoring(self, metrics: MetricsLike) -> ScoreSettings:
        return ScoreSettings.of(
            metrics, self.job.score_settings.tolerances, self.job.score_settings.smooth
        )

    @lazy
    def _details(self) -> "pd.DataFrame":
        kinds = self.findings.groupby(review.ROW)["finding"].agg(
            lambda each: ", ".join(dict.fromkeys(each))
        )
        sized = self.table[review.ROW].merge(self.counts, "left", review.ROW)
        return sized.merge(kinds.astype("str").reset_index(), "left", review.ROW)

    def _sections(self) -> list["pd.DataFrame"]:
        tables = [self.table.drop(columns="notes"), *[self.summary()] * (len(self.table) > 1)]
        return [format_cells(table) for table in tables]

    def __repr__(self) -> str:
        tables = (table.to_string(index=False, max_rows=60) for table in self._sections())
        return "\n\n".join([*tables, *self.notes])

    def _repr_html_(self) -> str:
        tables = (table.to_html(index=False, max_rows=60, border=0) for table in self._sections())
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(tables)}<ul>{notes}</ul></div>'
