"""Bringing a job's records up to date, scoring only what is new or changed."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from segviz.core.progress import Progress
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.fingerprints import compute_fingerprint
from segviz.runs import consensus
from segviz.runs.plan import RunPlan, Task, current_versions, plans_of
from segviz.runs.records import CaseResult
from segviz.runs.workers import Workers


@dataclass
class Evaluation:
    """``keep`` is called with each new record at once, so that a killed run loses none."""

    job: RunPlan
    records: dict[tuple[str, str], CaseResult] = field(default_factory=dict)
    known_digests: dict[str, str] = field(default_factory=dict)
    keep: Callable[[CaseResult], None] = lambda record: None

    def update(self, workers: Workers, progress: Progress, *, explains: bool) -> None:
        due = {entry.key: entry for entry in self.job.due}
        digests = {key: self.digests_of(entry) for key, entry in due.items()}
        self.records = {
            key: record
            for key, record in self.records.items()
            if record.digests == digests.get(key)
            and not record.error
            and record.is_explained >= explains
        }

        def score(tasks: Iterable[Task], doing: str) -> None:
            listed = [
                replace(task, explains=explains, digests=digests[task.entry.key]) for task in tasks
            ]
            started, before = time.monotonic(), len(due) - len(listed)
            if listed:
                progress(before / len(due), f"{doing} {len(listed):,} of {len(due):,}")
            for done, record in enumerate(workers.map(Task.run, listed), 1):
                self.records[record.key] = record
                self.keep(record)
                left = (time.monotonic() - started) / done * (len(listed) - done)
                progress(
                    (before + done) / len(due),
                    f"{doing} {before + done:,} of {len(due):,}, {_duration(left)} left",
                )

        blank = Task(next(iter(self.job.entries)), self.job.score_settings, self.job.read_options)
        score(
            (replace(blank, entry=entry) for key, entry in due.items() if key not in self.records),
            "Scoring",
        )
        meanings = consensus.meanings_of(self.ordered)
        odd = (key for key, record in self.records.items() if record.meanings != meanings[key])
        score(
            (replace(blank, entry=due[key], meanings=meanings[key]) for key in odd),
            "Reading like the rest:",
        )
        if encoding := consensus.codebook_of(self.ordered, self.job.read_options):
            redone = (
                replace(blank, entry=due[key], meanings=record.meanings, encoding=encoding)
                for key, record in self.records.items()
                if record.surveys
                and plans_of(consensus.surveys_of(record), encoding) != record.plans
            )
            score(redone, "Numbering like the rest:")

    @property
    def ordered(self) -> list[CaseResult]:
        due = {entry.key for entry in self.job.due}
        # An entry without any file was scored from arrays.
        kept = (e for e in self.job.entries if e.key in due or not (e.reference or e.prediction))
        return [self.records[entry.key] for entry in kept if entry.key in self.records]

    def digests_of(self, entry: CaseInputs) -> dict[str, str]:
        """Of all that a score depends on, the software included."""
        inputs = {role: source for role, source in entry.inputs.items() if role != "image"}
        return {
            role: compute_fingerprint(source, self.known_digests) for role, source in inputs.items()
        } | current_versions()


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
