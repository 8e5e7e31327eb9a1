"""A table of scores with the settings and versions that produced it."""

import html
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from segviz.analysis import export, observers, tabulation
from segviz.analysis.cohort import consensus, pooling, review, sweeps
from segviz.analysis.cohort.diagnosis import Calls, calls_of_columns, calls_of_masks
from segviz.analysis.cohort.evaluation import Evaluation
from segviz.analysis.cohort.job import Job, Task, current_versions, measured
from segviz.analysis.cohort.store import FORMAT, Store
from segviz.analysis.cohort.verdicts import Ledger
from segviz.analysis.cohort.workers import Workers
from segviz.analysis.compare.comparison import Comparison
from segviz.analysis.compare.robustness import boundary_variants, robustness
from segviz.analysis.progress import Progress, silently
from segviz.analysis.record import Record
from segviz.analysis.scoring import MetricsLike, Scoring
from segviz.analysis.summary import summarise
from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.io.codebook import Codebook
from segviz.io.cohort import Entry
from segviz.metrics.base import Metric
from segviz.metrics.overlap import Overlap

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Scores per model, case and label. It holds paths, never arrays."""

    job: Job
    records: Sequence[Record]
    versions: Mapping[str, str] = field(default_factory=current_versions)
    ledger: Ledger = field(default_factory=Ledger)

    @classmethod
    def of(
        cls,
        job: Job,
        store: Store | None = None,
        workers: Workers | None = None,
        progress: Progress = silently,
        *,
        explains: bool = False,
        records: Sequence[Record] = (),
    ) -> "Results":
        """Score a job, taking over whatever the store or ``records`` hold that is still true."""
        evaluation = Evaluation(job, {record.key: record for record in records})
        if store:
            evaluation = Evaluation(
                job,
                store.records(job),
                store.fact("digests") or {},
                lambda record: store.keep(job, [record]),
            )
        evaluation.update(workers or Workers(), progress, explains=explains)
        results = cls(job, evaluation.ordered, ledger=Ledger(store))
        if store:
            store.set_facts(digests=evaluation.known_digests)
            results._write_copies(store)
        return results

    @classmethod
    def load(cls, run: str | os.PathLike[str]) -> "Results":
        """Open a saved run as it is, without reading any mask."""
        store = Store(run)
        job = store.job()
        return cls(
            job, Evaluation(job, store.records(job)).ordered, store.fact("versions"), Ledger(store)
        )

    def save(self, run: str | os.PathLike[str]) -> None:
        """Write to a new folder, or into a run with the same settings, whose verdicts stay."""
        store = Store(run)
        store.begin(self.job)
        store.set_facts(versions=self.versions)
        store.keep(self.job, self.records)
        self.ledger.copy_to(store)
        replace(self, ledger=Ledger(store))._write_copies(store)

    @lazy
    def table(self) -> "pd.DataFrame":
        """One row per model, case and label; one in all for a case that failed."""
        return tabulation.table_of(self.completed, self.job)

    @lazy
    def notes(self) -> tuple[str, ...]:
        """Each note of the table once."""
        return tabulation.notes_of([record for record in self.completed if not record.error])

    @lazy
    def counts(self) -> "pd.DataFrame":
        return tabulation.counts_of(self.completed)

    @lazy
    def findings(self) -> "pd.DataFrame":
        """One row per finding, with what repairing it does to each metric. Made on first use."""
        if all(record.is_explained for record in self.records):
            return tabulation.findings_of(self.completed, self.metrics)
        if len(self.job.due) < len(self.records):  # from arrays, which are not kept
            raise InputError("These scores came from arrays. Use explain() on a Pair instead.")
        return Results.of(self.job, explains=True, records=self.records).findings

    @property
    def settings(self) -> dict[str, Any]:
        return self.job.settings

    @property
    def metrics(self) -> list[str]:
        """The columns that hold scores."""
        return list(self.job.scoring.metrics)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(entry.model for entry in self.job.entries))

    @property
    def unpaired(self) -> "pd.DataFrame":
        """The cases that lack a reference or a prediction."""
        import pandas as pd

        lacking = [
            (entry.model, entry.case, "prediction" if entry.reference else "reference")
            for entry in self.job.entries
            if bool(entry.reference) != bool(entry.prediction)
        ]
        return pd.DataFrame(lacking, columns=["model", "case", "lacks"])

    def coverage(self, model: str) -> str:
        """Such as ``52 of 55``: the cases that were scored, of those that have a reference."""
        scored = sum(record.model == model and not record.error for record in self.completed)
        listed = [
            e for e in self.job.entries if e.model == model and (e.reference or not e.prediction)
        ]
        return f"{scored:,} of {len(listed):,}"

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
        return pooling.pooled(self.counts)

    def worst(self, metric: str = "dice", n: int = 10) -> "pd.DataFrame":
        """The ``n`` worst rows by a metric, misses first."""
        return review.worst_first(self.table, metric, self.metric(metric)).head(n)

    def costs(self, metric: str = "dice") -> "pd.DataFrame":
        """How often each finding occurs, and what repairing it would gain in the mean."""
        return review.costs(self.table, self.findings, metric, self.metric(metric))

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
        metrics = {name: each for name, each in self.job.scoring.metrics.items() if each.is_quality}
        cases = frozenset(e.case for e in self.job.entries if e.reference or not e.prediction)
        return Comparison(self.table, metrics, chosen, cases, group, seed)

    def compare(self, *models: str, group: str | None = None, seed: int = 0) -> "pd.DataFrame":
        """Per label and metric, second minus first, with its interval and Wilcoxon's p.

        ``group`` names a manifest column, such as the patient, whose cases count as one.
        """
        return self.comparison(*models, group=group, seed=seed).table()

    def robustness(
        self, first: str, second: str, *, group: str | None = None, progress: Progress = silently
    ) -> "pd.DataFrame":
        """Who is ahead under other tolerances, means and conventions. It opens the files again."""
        comparison = self.comparison(first, second, group=group)
        step = min(
            (min(record.spacing) for record in self.completed if not record.error), default=1
        )
        measured = self.revisit(
            partial(boundary_variants, self.job.scoring, step), [first, second], progress
        )
        return robustness(comparison, self.counts, measured)

    def estimate_tau(self, observer: str, progress: Progress = silently) -> dict[int, float]:
        """Per label, the distance within which 95% of two observers' boundaries agree."""
        if observer not in self.models:
            raise InputError(
                f"The observer must be one of the predictions: {', '.join(self.models)}."
            )
        return observers.tolerances(self.revisit(observers.spreads, [observer], progress).values())

    @property
    def has_maps(self) -> bool:
        return any("map" in row for record in self.records for row in record.rows)

    def sweep(
        self,
        metrics: MetricsLike = "dice",
        *,
        labels: Sequence[int] | None = None,
        progress: Progress = silently,
    ) -> "pd.DataFrame":
        """Each model's mean against the threshold. Only overlap metrics need no file again."""
        scoring = self._scoring(metrics)
        if not (rows := sweeps.mapped_rows(self.completed, labels)):
            raise InputError("No prediction is a map, so there is no threshold to sweep.")
        counted = {
            name: each for name, each in scoring.metrics.items() if isinstance(each, Overlap)
        }
        if len(counted) == len(scoring.metrics):
            return sweeps.mean_curves(
                (model, sweeps.counted_curves(row, counted))
                for model in rows
                for row in rows[model]
            )
        measured = self.revisit(
            partial(sweeps.measured_curves, scoring, labels), list(rows), progress
        )
        return sweeps.mean_curves((key[0], each) for key, own in measured.items() for each in own)

    def best_thresholds(self, metrics: MetricsLike = "dice") -> "pd.DataFrame":
        """The peak of each curve of :meth:`sweep`. Tuned on these cases, it flatters them."""
        return sweeps.best_thresholds(self.sweep(metrics), self._scoring(metrics))

    def calls(
        self, label: str = "label", score: str = "score", threshold: float = 0.5
    ) -> list[Calls]:
        """What :meth:`diagnosis` counts."""
        listed = list(calls_of_columns(self.job.entries, label, score, threshold))
        if not listed and (label, score) != ("label", "score"):
            raise InputError(f"The manifest has no columns {label!r} and {score!r} with values.")
        return listed or calls_of_masks(self.completed)

    def diagnosis(
        self, label: str = "label", score: str = "score", threshold: float = 0.5
    ) -> "pd.DataFrame":
        """Whether each finding is present at all: by these manifest columns, or the masks."""
        import pandas as pd

        table = pd.DataFrame(calls.row() for calls in self.calls(label, score, threshold))
        return table.astype({"label": "Int64"}) if len(table) else table

    def revisit(
        self, measure: Callable[[Case], T], models: Sequence[str], progress: Progress = silently
    ) -> dict[tuple[str, str], T]:
        """Open these models' cases again, as they were read for the table, and measure each."""
        keys = [r.key for r in self.completed if r.model in models and not r.error]
        if len(self.job.due) < len(self.records):
            raise InputError(
                "These scores came from arrays, which are not kept. Score files instead."
            )
        if changed := [key for key in self.changed() if key in keys]:
            raise InputError(
                f"The files of {changed[0][1]} have changed or gone since they were scored."
            )
        found = {}
        for key, outcome in Workers().map(
            partial(measured, measure), [self.task(*key) for key in keys]
        ):
            found[key] = outcome
            progress(len(found) / len(keys), f"Measuring again: {len(found):,} of {len(keys):,}")
        return {key: found[key] for key in keys}

    def metric(self, column: str) -> Metric:
        if column not in self.metrics:
            raise InputError(f"{column!r} was not scored. Choose from {', '.join(self.metrics)}.")
        return self.job.scoring.metrics[column]

    def metric_title(self, column: str) -> str:
        metric = self.metric(column)
        title = " ".join([metric.title, *column.split(":", 1)[1:]])
        return f"{title} ({self.unit})" if metric.is_length else title

    @property
    def unit(self) -> str:
        return next((record.unit for record in self.completed if not record.error), "px")

    @property
    def size_unit(self) -> str:
        ndim = next((len(record.spacing) for record in self.completed if not record.error), 2)
        return self.unit + "²³"[ndim - 2]

    @property
    def manifest_columns(self) -> list[str]:
        return list(self.table.columns[list(self.table).index("notes") + 1 :])

    def detailed(self) -> "pd.DataFrame":
        """The table with each row's size, findings and verdict."""
        judged = self.ledger.joined(self.table, self.completed, always=True)
        return judged.assign(
            size=self._details["size"], findings=self._details["finding"].fillna("")
        )

    def changed(self) -> dict[tuple[str, str], list[str]]:
        """By model and case, the inputs that are no longer what was scored."""
        known = (self.ledger.store and self.ledger.store.fact("digests")) or {}
        evaluation, entries = Evaluation(self.job, known_digests=known), self._entries
        differing = {
            record.key: [
                role
                for role in entries[record.key].inputs
                if now.get(role) != record.digests.get(role)
            ]
            for record in self.records
            if record.digests and (now := evaluation.digests_of(entries[record.key]))
        }
        return {key: roles for key, roles in differing.items() if roles}

    def task(self, model: str, case: str) -> Task:
        """What reads one case exactly as it was read for the table."""
        entry, meanings = self._entries[model, case], self._meanings.get((model, case), {})
        return Task(entry, self.job.scoring, self.job.reading, self._codebook, meanings)

    def with_verdicts(self) -> "pd.DataFrame":
        """The table, with a reviewer's verdicts and notes if there are any."""
        return self.ledger.joined(self.table, self.completed)

    def to_csv(self) -> str:
        """The table and any verdicts at full precision, safe to open in a spreadsheet."""
        return export.to_csv(self.with_verdicts())

    def to_json(self) -> str:
        """The same as a list of rows; infinity is ``"inf"`` and NaN is ``null``."""
        return export.to_json(self.with_verdicts())

    @lazy
    def completed(self) -> list[Record]:
        return tabulation.completed(self.records, self.job.scoring)

    def _scoring(self, metrics: MetricsLike) -> Scoring:
        return Scoring.of(metrics, self.job.scoring.tolerances, self.job.scoring.smooth)

    @lazy
    def _entries(self) -> dict[tuple[str, str], Entry]:
        return {entry.key: entry for entry in self.job.entries}

    @lazy
    def _meanings(self) -> dict[tuple[str, str], dict[str, str]]:
        return {record.key: record.meanings for record in self.records}

    @lazy
    def _details(self) -> "pd.DataFrame":
        kinds = self.findings.groupby(review.ROW)["finding"].agg(
            lambda each: ", ".join(dict.fromkeys(each))
        )
        sized = self.table[review.ROW].merge(self.counts, "left", review.ROW)
        return sized.merge(kinds.astype("str").reset_index(), "left", review.ROW)

    @lazy
    def _codebook(self) -> Codebook | None:
        return consensus.codebook_of(self.records, self.job.reading)

    def _write_copies(self, store: Store) -> None:
        store.write_copy("table.csv", self.to_csv())
        facts = {"format": FORMAT, "settings": self.settings, "versions": self.versions}
        store.write_copy("settings.json", json.dumps(facts, indent=2))

    def _sections(self) -> list["pd.DataFrame"]:
        tables = [self.table.drop(columns="notes"), *[self.summary()] * (len(self.table) > 1)]
        return [export.readable(table) for table in tables]

    def __repr__(self) -> str:
        tables = (table.to_string(index=False, max_rows=60) for table in self._sections())
        return "\n\n".join([*tables, *self.notes])

    def _repr_html_(self) -> str:
        tables = (table.to_html(index=False, max_rows=60, border=0) for table in self._sections())
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(tables)}<ul>{notes}</ul></div>'
