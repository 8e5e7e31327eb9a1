"""Running tasks on this machine's cores or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import psutil

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.threads import use_one_core

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_WORTH_PROCESSES = 4.0  # seconds of work; starting them and their imports takes about two
_CASE_BYTES = 2 << 30  # what a large CT may need


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {self.jobs}.")

    def run_all(self, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> Iterator[Outcome]:
        """Yield the outcomes in any order. Only a few tasks are under way at a time."""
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
        if done == len(tasks):
            return
        import joblib  # which takes longer to import than most runs of one case take

        with self._connect_cluster() as backend, joblib.parallel_config(backend):
            jobs = min(self.jobs or _count_affordable(joblib.cpu_count()), len(tasks) - done)
            run = joblib.Parallel(
                -1 if self.scheduler else jobs, return_as="generator_unordered", batch_size=1
            )
            yield from run(joblib.delayed(_run_on_one_core)(work, task) for task in tasks[done:])

    @contextmanager
    def _connect_cluster(self) -> Iterator[str]:
        """Yield the name of joblib's backend."""
        if not self.scheduler:
            yield "loky"
            return
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                Option("scheduler"), ' needs an extra. In the segviz folder: pip install ".[dask]"'
            ) from None
        try:
            client = Client(self.scheduler, timeout=10)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {self.scheduler}: {error}") from None
        with client:
            yield "dask"


def _run_on_one_core(work: Callable[[Task], Outcome], task: Task) -> Outcome:
    with use_one_core():
        return work(task)


def _count_affordable(cores: int) -> int:
    return max(1, min(cores, psutil.virtual_memory().available // _CASE_BYTES))
