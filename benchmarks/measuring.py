"""Medians of repeated runs, and peak memory."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_RUNS, _PATIENCE = 9, 6  # seconds, after which no further run is started


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    outcome: Any

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def measure(work: Callable[[], Any]) -> Measurement:
    """Memory is what Python, NumPy and Numba hold beyond the input."""
    seconds: list[float] = []
    while len(seconds) < _RUNS and sum(seconds) < _PATIENCE:
        start = time.perf_counter()
        outcome = work()
        seconds.append(time.perf_counter() - start)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Measurement(statistics.median(seconds), peak / 1e6, outcome)
