"""Running tasks on a Dask cluster. joblib would run them here whenever it has one core left."""

import math
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import TypeVar

from segviz.core.errors import InputError
from segviz.core.messages import Option

try:
    from distributed import Client, as_completed
    from distributed import KilledWorker as KilledWorker
except ImportError:
    raise InputError(
        Option("scheduler"), ' needs an extra. In the segviz folder: pip install ".[dask]"'
    ) from None

T = TypeVar("T")


def connect(scheduler: str) -> Client:
    try:
        return Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None


def count_threads(client: Client) -> int:
    """A cluster that scales by demand has none at first."""
    return max(2, sum(client.nthreads().values()))


def run_calls(client: Client, calls: Iterable[Callable[[], T]], count: int) -> Generator[T]:
    """Keep ``count`` calls under way, and more if the cluster grows meanwhile."""
    each_thread = count / count_threads(client)
    futures = (client.submit(call, pure=False) for call in calls)
    running = as_completed(list(islice(futures, count)))
    for future in running:
        outcome = future.result()
        room = math.ceil(each_thread * count_threads(client)) - running.count()
        running.update(list(islice(futures, max(0, room))))
        yield outcome
