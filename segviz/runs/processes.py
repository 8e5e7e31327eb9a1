"""Running tasks in other processes: on this machine's cores, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

import joblib
import psutil

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.threads import use_one_core

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CASE_BYTES = 2 << 30  # what a large CT may need


def run_in_processes(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], jobs: int | None, scheduler: str | None
) -> Iterator[Outcome]:
    """Yield the outcomes in any order. Only a few tasks are under way at a time."""
    cluster = _connect(scheduler) if scheduler else nullcontext()
    with cluster, joblib.parallel_config("dask" if scheduler else "loky"):
        count = -1 if scheduler else min(jobs or _count_affordable(), len(tasks))
        run = joblib.Parallel(count, return_as="generator_unordered", batch_size=1)
        outcomes = run(joblib.delayed(_run_on_one_core)(work, task) for task in tasks)
        try:
            for outcome in outcomes:  # noqa: UP028 - "yield from" would close them at once
                yield outcome
        finally:
            # A question may end the run, and joblib warns of the tasks that it then cancels.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                outcomes.close()


def _connect(scheduler: str) -> AbstractContextManager[object]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            Option("scheduler"), ' needs an extra. In the segviz folder: pip install ".[dask]"'
        ) from None
    try:
        return Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None


def _run_on_one_core(work: Callable[[Task], Outcome], task: Task) -> Outcome:
    with use_one_core():
        return work(task)


def _count_affordable() -> int:
    return max(1, min(int(joblib.cpu_count()), psutil.virtual_memory().available // _CASE_BYTES))
