"""Running tasks in other processes: on this machine's cores, or on a Dask cluster."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import joblib
import psutil
from joblib.externals.loky.process_executor import TerminatedWorkerError

from segviz.core.threads import use_one_core
from segviz.runs.allowance import count_cores, measure_free_memory

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CASE_BYTES = 2 << 30  # what a large CT may need


class _Pool(NamedTuple):
    """How to run calls, how many at a time, and the error that a killed worker causes."""

    run: Callable[[Sequence[Callable[[], Any]], int], Generator[Any]]
    size: int
    killed: type[Exception]


def run_in_processes(
    work: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    jobs: int | None,
    scheduler: str | None,
    if_killed: Callable[[Task], Outcome],
) -> Iterator[Outcome]:
    """Yield the outcomes in any order. Only a few tasks are under way at a time.

    A killed worker takes other tasks with it, and nothing tells which was to blame. So each task
    that was under way runs again alone. One that is killed then too gives ``if_killed``.
    """
    left = {index: partial(_run_on_one_core, work, index, x) for index, x in enumerate(tasks)}
    with _use_cluster(scheduler) if scheduler else _use_this_machine(jobs) as (run, count, killed):
        while left:
            if (together := min(count, len(left))) > 1:
                with suppress(killed), closing(run(list(left.values()), together)) as finished:
                    for index, outcome in finished:
                        del left[index]
                        yield outcome
            was_crowded = True
            for index in list(islice(left, count)):  # tasks begin in their order
                try:
                    ((_, outcome),) = run([left.pop(index)], 1)
                except killed:
                    outcome, was_crowded = if_killed(tasks[index]), False
                yield outcome
            if was_crowded:
                count = max(1, count // 2)


def count_affordable() -> int:
    """How many cases the cores and the memory allow at a time."""
    return max(1, min(count_cores(), measure_free_memory() // _CASE_BYTES))


@contextmanager
def _use_cluster(scheduler: str) -> Iterator[_Pool]:
    from segviz.runs import dask_cluster  # which needs the extra

    with dask_cluster.connect(scheduler) as client:
        # Twice as many, so that no thread waits for the network.
        count = 2 * dask_cluster.count_threads(client)
        yield _Pool(partial(dask_cluster.run_calls, client), count, dask_cluster.KilledWorker)


@contextmanager
def _use_this_machine(jobs: int | None) -> Iterator[_Pool]:
    with joblib.parallel_config("loky", initializer=_end_with_parent, initargs=(os.getpid(),)):
        yield _Pool(_run_calls, jobs or count_affordable(), TerminatedWorkerError)


def _run_calls(calls: Sequence[Callable[[], Outcome]], count: int) -> Generator[Outcome]:
    workers = max(2, count)  # given one, joblib would work in this process
    run = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    outcomes = run(joblib.delayed(call)() for call in calls)
    try:
        for outcome in outcomes:  # noqa: UP028 - "yield from" would close them at once
            yield outcome
    finally:
        # A question may end the run, and joblib warns of the tasks that it then cancels.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            outcomes.close()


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
