"""Running tasks in other processes: on this machine's cores, or on a Dask cluster."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import TypeVar

import joblib
import psutil
from joblib.externals.loky.process_executor import TerminatedWorkerError

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.threads import use_one_core
from segviz.runs.allowance import count_cores, measure_free_memory

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CASE_BYTES = 2 << 30  # what a large CT may need


def run_in_processes(
    work: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    jobs: int | None,
    scheduler: str | None,
    if_killed: Callable[[Task], Outcome],
) -> Iterator[Outcome]:
    """Yield the outcomes in any order. Only a few tasks are under way at a time.

    A killed worker takes the others with it, and nothing tells whose task was to blame. So each
    task that was under way runs again alone. One that is killed then too gives ``if_killed``.
    """
    with _use_cluster(scheduler) if scheduler else _use_this_machine() as killed:
        count = joblib.effective_n_jobs(-1) if scheduler else jobs or count_affordable()
        left = dict(enumerate(tasks))
        while left:
            if min(count, len(left)) > 1:
                with suppress(killed), closing(_run_together(work, dict(left), count)) as finished:
                    for index, outcome in finished:
                        del left[index]
                        yield outcome
            was_crowded = True
            for index in list(islice(left, count)):  # tasks begin in their order
                task = left.pop(index)
                try:
                    ((_, outcome),) = _run_together(work, {index: task}, 1)
                except killed:
                    outcome, was_crowded = if_killed(task), False
                yield outcome
            if was_crowded:
                count = max(1, count // 2)


def count_affordable() -> int:
    """How many cases the cores and the memory allow at a time."""
    return max(1, min(count_cores(), measure_free_memory() // _CASE_BYTES))


def _run_together(
    work: Callable[[Task], Outcome], tasks: Mapping[int, Task], count: int
) -> Generator[tuple[int, Outcome]]:
    workers = max(2, min(count, len(tasks)))  # given one, joblib would work in this process
    run = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    outcomes = run(joblib.delayed(_run_on_one_core)(work, *each) for each in tasks.items())
    try:
        for outcome in outcomes:  # noqa: UP028 - "yield from" would close them at once
            yield outcome
    finally:
        # A question may end the run, and joblib warns of the tasks that it then cancels.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            outcomes.close()


@contextmanager
def _use_this_machine() -> Iterator[type[Exception]]:
    """Give the error that a killed worker causes."""
    with joblib.parallel_config("loky", initializer=_end_with_parent, initargs=(os.getpid(),)):
        yield TerminatedWorkerError


@contextmanager
def _use_cluster(scheduler: str) -> Iterator[type[Exception]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            Option("scheduler"), ' needs an extra. In the segviz folder: pip install ".[dask]"'
        ) from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client, joblib.parallel_config("dask"):
        yield KilledWorker


def _end_with_parent(pid: int) -> None:
    """A parent that is killed outright cannot end its workers, so each watches it."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _run_on_one_core(
    work: Callable[[Task], Outcome], index: int, task: Task
) -> tuple[int, Outcome]:
    with use_one_core():
        return index, work(task)
