"""segviz beside surface-distance and MONAI: ``python -m benchmarks.peers [WORKLOAD]...``."""

import os
import sys

import numpy as np

from benchmarks import contenders
from benchmarks.measuring import measure
from benchmarks.workloads import WORKLOADS


def race(name: str, pairs: list[tuple]) -> None:
    def scores(contender, **options) -> np.ndarray:
        return np.concatenate([contender(*pair, **options) for pair in pairs])

    as_monai = scores(contenders.segviz, convention="monai")  # also loads the compiled code
    ours = measure(lambda: scores(contenders.segviz))
    print(f"{name}: segviz {ours}", flush=True)
    for peer, expected, tolerance in (
        (contenders.deepmind, ours.outcome, 1e-9),
        (contenders.monai, as_monai, 1e-4),  # it works in single precision
    ):
        theirs = measure(lambda peer=peer: scores(peer))
        np.testing.assert_allclose(theirs.outcome, expected, rtol=tolerance / 100, atol=tolerance)
        print(f"  {peer.__name__} {theirs}: {theirs.seconds / ours.seconds:.1f} times", flush=True)


if __name__ == "__main__":
    for workload in WORKLOADS:
        is_wanted = workload.__name__ in sys.argv[1:] or len(sys.argv) == 1
        if is_wanted and (workload.__name__ != "real" or "SEGVIZ_REAL_DATA" in os.environ):
            race(workload.__name__, list(workload()))
