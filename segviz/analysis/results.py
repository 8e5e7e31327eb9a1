"""A table of scores with the settings and versions that produced it."""

import html
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from segviz.analysis import export, tabulation
from segviz.analysis.cohort import consensus, pooling, review
from segviz.analysis.cohort.evaluation import Evaluation, Progress
from segviz.analysis.cohort.job import Job, Task, current_versions
from segviz.analysis.cohort.store import FORMAT, Store
from segviz.analysis.cohort.verdicts import Ledger
from segviz.analysis.cohort.workers import Workers
from segviz.analysis.record import Record
from segviz.analysis.summary import summarise
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.io.codebook import Codebook
from segviz.metrics.base import Metric

if TYPE_CHECKING:
    import pandas as pd


def silently(share: float, text: str) -> None:
    """Progress that goes nowhere."""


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
        return tabulation.table_of(self._completed, self.job)

    @lazy
    def notes(self) -> tuple[str, ...]:
        """Each note of the table once."""
        return tabulation.notes_of([record for record in self._completed if not record.error])

    @lazy
    def counts(self) -> "pd.DataFrame":
        return tabulation.counts_of(self._completed)

    @lazy
    def findings(self) -> "pd.DataFrame":
        """One row per finding, with what repairing it does to each metric. Made on first use."""
        if all(record.is_explained for record in self.records):
            return tabulation.findings_of(self._completed, self.metrics)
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
        scored = sum(record.model == model and not record.error for record in self._completed)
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
        return next((record.unit for record in self._completed if not record.error), "px")

    @property
    def size_unit(self) -> str:
        ndim = next((len(record.spacing) for record in self._completed if not record.error), 2)
        return self.unit + "²³"[ndim - 2]

    @property
    def manifest_columns(self) -> list[str]:
        return list(self.table.columns[list(self.table).index("notes") + 1 :])

    def detailed(self) -> "pd.DataFrame":
        """The table with each row's size, findings and verdict."""
        judged = self.ledger.joined(self.table, self._completed, always=True)
        return judged.assign(
            size=self._details["size"], findings=self._details["finding"].fillna("")
        )

    def changed(self) -> dict[tuple[str, str], list[str]]:
        """By model and case, the inputs that are no longer what was scored."""
        known = (self.ledger.store and self.ledger.store.fact("digests")) or {}
        evaluation, entries = (
            Evaluation(self.job, known_digests=known),
            {e.key: e for e in self.job.entries},
        )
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
        entry = next(entry for entry in self.job.entries if entry.key == (model, case))
        meanings = next((record.meanings for record in self.records if record.key == entry.key), {})
        return Task(entry, self.job.scoring, self.job.reading, self._codebook, meanings)

    def with_verdicts(self) -> "pd.DataFrame":
        """The table, with a reviewer's verdicts and notes if there are any."""
        return self.ledger.joined(self.table, self._completed)

    def to_csv(self) -> str:
        """The table and any verdicts at full precision, safe to open in a spreadsheet."""
        return export.to_csv(self.with_verdicts())

    def to_json(self) -> str:
        """The same as a list of rows; infinity is ``"inf"`` and NaN is ``null``."""
        return export.to_json(self.with_verdicts())

    @lazy
    def _completed(self) -> list[Record]:
        return tabulation.completed(self.records, self.job.scoring)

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
