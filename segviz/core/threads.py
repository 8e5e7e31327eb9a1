"""Two halves of the work, such as the reference's and the prediction's, on two cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_is_alone = ContextVar("is_alone", default=True)


def run_for_both(first: Callable[[], T], second: Callable[[], U], *, is_large: bool) -> tuple[T, U]:
    """Run both functions. If both fail, the first one's error is raised."""
    if not (is_large and _is_alone.get()):
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(second)
        return first(), later.result()


@contextmanager
def use_one_core() -> Iterator[None]:
    """For a cohort, which gives each case its own."""
    token = _is_alone.set(False)
    try:
        yield
    finally:
        _is_alone.reset(token)
