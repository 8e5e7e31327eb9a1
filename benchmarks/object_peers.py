"""Time one peer of ``benchmarks.objects``. It is a script, so that it needs no segviz."""

import json
import os
import re
import sys
import time
from pathlib import Path

import numpy as np


def load_stardist():
    from stardist.matching import matching

    def score(reference, prediction) -> list[float]:
        x = matching(reference, prediction, thresh=0.5)
        return [x.tp, x.fn, x.fp, x.f1, x.mean_matched_score, x.panoptic_quality]

    return score


def load_panoptica():
    os.environ["PANOPTICA_CITATION_REMINDER"] = "false"
    import panoptica

    # Without its default surface distances, which segviz does not measure here either.
    evaluator = panoptica.Panoptica_Evaluator(
        expected_input=panoptica.InputType.UNMATCHED_INSTANCE,
        instance_matcher=panoptica.NaiveThresholdMatching(matching_threshold=0.5),
        instance_metrics=[panoptica.Metric.IOU],
        global_metrics=[panoptica.Metric.DSC],
    )

    def score(reference, prediction) -> list[float]:
        x = evaluator.evaluate(prediction, reference, verbose=False)["ungrouped"]
        return [x.tp, x.fn, x.fp, x.rq, x.sq, x.pq]

    return score


def measure_peak() -> float:
    """The megabytes that this process has held at most. ``getrusage`` counts its parent's too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


if __name__ == "__main__":
    peer = {"stardist": load_stardist, "panoptica": load_panoptica}[sys.argv[1]]()
    masks = np.load(sys.argv[2])
    peer(*masks[:, :100, :100].copy())  # so that compiling is not timed
    print("ready", flush=True)
    held, began = measure_peak(), time.perf_counter()
    scores = [float(each) for each in peer(*masks)]
    seconds = time.perf_counter() - began
    print(json.dumps({"seconds": seconds, "megabytes": measure_peak() - held, "scores": scores}))
