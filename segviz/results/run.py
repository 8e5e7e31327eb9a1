"""A job with its records: scoring, saving and reopening it, and its table."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting import tables
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.match.label_encoding import LabelEncoding
from segviz.metrics.base import Metric
from segviz.results import tabulation
from segviz.runs import consensus
from segviz.runs.pipeline import Evaluation
from segviz.runs.plan import RunPlan, Task, current_versions, measured
from segviz.runs.records import CaseResult
from segviz.runs.store import FORMAT, Store
from segviz.runs.verdicts import Verdicts
from segviz.runs.workers import Workers

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """It holds paths, never arrays."""

    job: RunPlan
    records: Sequence[CaseResult]
    versions: Mapping[str, str] = field(default_factory=current_versions)
    ledger: Verdicts = field(default_factory=Verdicts)

    @classmethod
    def of(
        cls,
        job: RunPlan,
        store: Store | None = None,
        workers: Workers | None = None,
        progress: Progress = ignore_progress,
        *,
        explains: bool = False,
        records: Sequence[CaseResult] = (),
    ) -> Self:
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
        results = cls(job, evaluation.ordered, ledger=Verdicts(store))
        if store:
            store.set_facts(digests=evaluation.known_digests)
            results._write_copies(store)
        return results

    @classmethod
    def load(cls, run: str | os.PathLike[str]) -> Self:
        """Open a saved run as it is, without reading any mask."""
        store = Store(run)
        job = store.job()
        return cls(
            job,
            Evaluation(job, store.records(job)).ordered,
            store.fact("versions"),
            Verdicts(store),
        )

    def save(self, run: str | os.PathLike[str]) -> None:
        """Write to a new folder, or into a run with the same settings, whose verdicts stay."""
        store = Store(run)
        store.begin(self.job)
        store.set_facts(versions=self.versions)
        store.keep(self.job, self.records)
        self.ledger.copy_to(store)
        replace(self, ledger=Verdicts(store))._write_copies(store)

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

    @property
    def settings(self) -> dict[str, Any]:
        return self.job.settings

    @property
    def metrics(self) -> list[str]:
        """The columns that hold scores."""
        return list(self.job.score_settings.metrics)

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

    def revisit(
        self,
        measure: Callable[[Case], T],
        models: Sequence[str],
        progress: Progress = ignore_progress,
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
        return self.job.score_settings.metrics[column]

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
        return Task(entry, self.job.score_settings, self.job.read_options, self._codebook, meanings)

    def with_verdicts(self) -> "pd.DataFrame":
        """The table, with a reviewer's verdicts and notes if there are any."""
        return self.ledger.joined(self.table, self.completed)

    def to_csv(self) -> str:
        """The table and any verdicts at full precision, safe to open in a spreadsheet."""
        return tables.to_csv(self.with_verdicts())

    def to_json(self) -> str:
        """The same as a list of rows; infinity is ``"inf"`` and NaN is ``null``."""
        return tables.to_json(self.with_verdicts())

    @lazy
    def completed(self) -> list[CaseResult]:
        return tabulation.completed(self.records, self.job.score_settings)

    @lazy
    def _entries(self) -> dict[tuple[str, str], CaseInputs]:
        return {entry.key: entry for entry in self.job.entries}

    @lazy
    def _meanings(self) -> dict[tuple[str, str], dict[str, str]]:
        return {record.key: record.meanings for record in self.records}

    @lazy
    def _codebook(self) -> LabelEncoding | None:
        return consensus.codebook_of(self.records, self.job.read_options)

    def _write_copies(self, store: Store) -> None:
        store.write_copy("table.csv", self.to_csv())
        facts = {"format": FORMAT, "settings": self.settings, "versions": self.versions}
        store.write_copy("settings.json", json.dumps(facts, indent=2))
