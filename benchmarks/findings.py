"""What findings add to the scores, and how they grow: ``python -m benchmarks.findings``.

Name ``retina``, ``pictures`` or ``volumes`` to run one part. The retinas need ``SEGVIZ_REAL_DATA``.
Times are the processor's, in one process, with the default metrics.
"""

import os
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import segviz as sv
from benchmarks.phantom import SPACING, abdomen
from benchmarks.workloads import tile_vessels

evaluate = partial(sv.evaluate, tau=2, jobs=1)


def measure_seconds(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def retina() -> None:
    if "SEGVIZ_REAL_DATA" not in os.environ:
        print("retina: skipped, since SEGVIZ_REAL_DATA is not set")
        return
    folder = Path(os.environ["SEGVIZ_REAL_DATA"], "retina")
    masks = [sorted((folder / observer).iterdir()) for observer in ("observer1", "observer2")]
    evaluate(*(each[:1] for each in masks), findings=True)  # imports what is needed
    alone, explained = (
        measure_seconds(partial(evaluate, *masks, findings=findings), 3)
        for findings in (False, True)
    )
    print(
        f"{len(masks[0])} retinas: scores {alone:.2f} s, with findings {explained:.2f} s: "
        f"{explained / alone:.1f} times"
    )


def compare_sizes(name: str, small: list[np.ndarray], large: list[np.ndarray], **options) -> None:
    def run(pair: list[np.ndarray], findings: bool) -> None:
        evaluate(pair[:1], pair[1:], findings=findings, **options)

    run(small, findings=True)  # loads the compiled code
    tracemalloc.start()
    run(small, findings=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{name}: findings take {peak / small[0].size:.1f} bytes a voxel at the smaller size")
    for title, findings in (("scores", False), ("with findings", True)):
        before = measure_seconds(partial(run, small, findings), 3)
        after = measure_seconds(partial(run, large, findings), 3)
        print(f"  {title}: {before:.2f} s to {after:.2f} s: {after / before:.1f} times")


def pictures() -> None:
    compare_sizes("2590² to 8192² pixels", tile_vessels(2590), tile_vessels(8192))


def volumes() -> None:
    small = list(abdomen((100, 256, 256)))
    large = [np.tile(each, (10, 1, 1)) for each in small]
    compare_sizes("100 to 1,000 slices", small, large, spacing=SPACING)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (retina, pictures, volumes)}
    for name in sys.argv[1:] or parts:
        parts[name]()
