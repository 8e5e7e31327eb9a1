"""Deciding where tasks run: here, or in other processes."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from segviz import runs
from segviz.core.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_WORTH_PROCESSES = 4.0  # seconds of work; starting them and their imports takes about two


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {self.jobs}.")

    def run_all(self, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> Iterator[Outcome]:
        """Yield the outcomes in any order."""
        done = 0
        if self.jobs is None and self.scheduler is None:
            # Small runs end before processes would have started. The first case pays for imports.
            for task in tasks:
                started = time.monotonic()
                yield work(task)
                done, seconds = done + 1, time.monotonic() - started
                is_typical = done > 1 or seconds > _WORTH_PROCESSES
                if is_typical and seconds * (len(tasks) - done) > _WORTH_PROCESSES:
                    break
        if done < len(tasks):
            yield from runs.run_in_processes(work, tasks[done:], self.jobs, self.scheduler)
