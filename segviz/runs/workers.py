"""Running tasks on this machine's cores or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TypeVar

from segviz.core.errors import InputError

Item = TypeVar("Item")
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

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
        """Outcomes in any order. Only a few items are under way at a time."""
        import joblib

        done = 0
        if self.jobs is None and self.scheduler is None:
            # Small jobs end before processes would have started. The first case pays for imports.
            for item in items:
                started = time.monotonic()
                yield work(item)
                done, seconds = done + 1, time.monotonic() - started
                if seconds * (len(items) - done) > _WORTH_PROCESSES and (
                    done > 1 or seconds > _WORTH_PROCESSES
                ):
                    break
        if done < len(items):
            with self._backend():
                jobs = (
                    -1
                    if self.scheduler
                    else min(self.jobs or _count_affordable_workers(), len(items) - done)
                )
                run = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
                yield from run(joblib.delayed(work)(item) for item in items[done:])

    @contextmanager
    def _backend(self) -> Iterator[None]:
        import joblib

        with ExitStack() as stack:
            if self.scheduler:
                try:
                    from distributed import Client
                except ImportError:
                    raise InputError(
                        '--scheduler needs an extra. In the segviz folder: pip install ".[dask]"'
                    ) from None
                try:
                    stack.enter_context(Client(self.scheduler, timeout=10))
                except (OSError, ValueError) as error:
                    raise InputError(
                        f"No Dask scheduler answers at {self.scheduler}: {error}"
                    ) from None
                stack.enter_context(joblib.parallel_config("dask"))
            yield


def _count_affordable_workers() -> int:
    import joblib
    import psutil

    return max(1, min(int(joblib.cpu_count()), psutil.virtual_memory().available // _CASE_BYTES))
