"""Deciding where tasks run: here, or in other processes."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NoReturn, TypeVar

from segviz import runs
from segviz.core.errors import InputError
from segviz.core.threads import use_one_core

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_WORTH_PROCESSES = 4.0  # seconds of work; starting them and their imports takes about two


def _give_up(_task: object) -> NoReturn:
    raise InputError("A process was killed while it read a case, probably for lack of memory.")


@dataclass(frozen=True)
class Workers:
    """With ``isolates``, no task runs in this process, so that none can get it killed."""

    jobs: int | None = None
    scheduler: str | None = None
    isolates: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {self.jobs}.")

    def run_all(
        self,
        work: Callable[[Task], Outcome],
        tasks: Sequence[Task],
        if_killed: Callable[[Task], Outcome] = _give_up,
    ) -> Iterator[Outcome]:
        """Yield the outcomes in any order. ``if_killed`` gives that of a task whose worker dies."""
        done, may_run_here = 0, not (self.scheduler or self.isolates)
        if may_run_here and self.jobs is None:
            # Small runs end before processes would have started. The first case pays for imports.
            for task in tasks:
                started = time.monotonic()
                yield work(task)
                done, seconds = done + 1, time.monotonic() - started
                is_typical = done > 1 or seconds > _WORTH_PROCESSES
                if is_typical and seconds * (len(tasks) - done) > _WORTH_PROCESSES:
                    break
        left = tasks[done:]
        if may_run_here and (self.jobs == 1 or len(left) == 1):
            for task in left:
                with use_one_core():
                    outcome = work(task)
                yield outcome
        elif left:
            yield from runs.run_in_processes(work, left, self.jobs, self.scheduler, if_killed)
