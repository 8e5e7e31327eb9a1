"""10,000 objects beside StarDist and panoptica: ``python -m benchmarks.objects [PYTHON]``.

``PYTHON`` is an interpreter that has the two peers, if this one does not.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

import segviz as sv
from benchmarks.crowd import draw_crowd
from benchmarks.measuring import Measurement, measure
from segviz.core.errors import AmbiguityError

_LIMIT = 60  # seconds, after which a peer is stopped
_COLUMNS = "objects_found", "objects_missed", "objects_spurious", "object_f1", "sq", "pq"


def run_peer(python: str, name: str, masks: tuple, folder: Path) -> dict | None:
    """Its seconds, memory and scores, or nothing if it reached the limit."""
    np.save(folder / "masks.npy", masks)
    words = [python, Path(__file__).with_name("object_peers.py"), name, folder / "masks.npy"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        # The limit must not count the imports, or the bound would flatter segviz.
        any(line == "ready\n" for line in process.stdout)
        try:
            printed = process.communicate(timeout=_LIMIT)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            return None
    if process.returncode:
        sys.exit(f"{name} failed. Install it with: {python} -m pip install stardist panoptica")
    return json.loads(printed.splitlines()[-1])


def race(python: str, masks: tuple, folder: Path) -> Measurement:
    ours = measure(lambda: sv.score(*masks, instances=True).table)
    print(f"{masks[0].max():,} objects in {len(masks[0])}²: segviz {ours}", flush=True)
    # Both peers also match at an IoU of exactly 0.5.
    specs = [f"{column}:convention=stardist" for column in _COLUMNS]
    expected = sv.score(*masks, specs, instances=True).table[specs].to_numpy(float)[0]
    for name in ("stardist", "panoptica"):
        theirs = run_peer(python, name, masks, folder)
        if theirs is None:
            print(f"  {name} stopped at {_LIMIT} s: over {_LIMIT / ours.seconds:.0f} times")
            continue
        # StarDist works in single precision.
        np.testing.assert_allclose(theirs["scores"], expected, rtol=1e-6)
        cost = Measurement(theirs["seconds"], theirs["megabytes"], None)
        print(f"  {name} {cost}: {cost.seconds / ours.seconds:.1f} times, same scores", flush=True)
    return ours


def time_files(masks: tuple, folder: Path) -> None:
    references, predictions = folders = folder / "references", folder / "predictions"
    for each, mask in zip(folders, masks, strict=True):
        each.mkdir()
        Image.fromarray(mask).save(each / "0.png")
        for case in range(1, 20):
            (each / f"{case}.png").hardlink_to(each / "0.png")
    files = references / "0.png", predictions / "0.png"
    steps = {
        "a saved run with findings": lambda: sv.evaluate(
            *files, instances=True, out=folder / "run"
        ),
        "the question without instances, one case": lambda: sv.score(*files),
        "the same, 20 cases": lambda: sv.evaluate(*folders),
    }
    for name, step in steps.items():
        began = time.perf_counter()
        with suppress(AmbiguityError):
            step()
        print(f"{name}: {time.perf_counter() - began:.1f} s", flush=True)


if __name__ == "__main__":
    interpreter = sys.argv[1] if len(sys.argv) > 1 else sys.executable
    with tempfile.TemporaryDirectory() as scratch:
        # The small picture lets panoptica finish, so that its scores can be compared.
        small, large = draw_crowd(20), draw_crowd()
        before, after = (race(interpreter, each, Path(scratch)) for each in (small, large))
        print(
            f"25 times the objects take {after.megabytes / before.megabytes:.0f} times the memory"
        )
        time_files(large, Path(scratch))
