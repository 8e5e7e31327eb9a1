"""Two cores against one, and ten times the input: ``python -m benchmarks.scale``."""

import tempfile
import time
from pathlib import Path

import numpy as np

import segviz as sv
from benchmarks.files import write_cohort, write_ct
from benchmarks.measuring import measure
from benchmarks.phantom import SPACING, abdomen
from benchmarks.workloads import tile_vessels

METRICS = ["dice", "surface_dice", "hd95"]


def cores(folder: Path) -> None:
    folders = write_cohort(folder, write_ct(folder, (100, 256, 256), 13)[:2], 120)
    sv.score(*(next(each.iterdir()) for each in folders))  # loads the compiled code

    def seconds(jobs: int, run: str) -> float:
        start = time.perf_counter()
        sv.evaluate(*folders, tau=2, jobs=jobs, out=folder / run)
        return time.perf_counter() - start

    one, two, again = seconds(1, "one"), seconds(2, "two"), seconds(2, "two")
    print(
        f"120 cases: one core {one:.1f} s, two {two:.1f} s: {one / two:.2f} times; again "
        f"{again:.2f} s"
    )


def growth(name: str, small, large) -> None:
    before, after = measure(small), measure(large)
    print(
        f"{name}: {before} to {after}: time × {after.seconds / before.seconds:.1f}, memory × "
        f"{after.megabytes / before.megabytes:.1f}"
    )


def volumes() -> None:
    pairs = [[np.tile(each, (times, 1, 1)) for each in abdomen()] for times in (1, 10)]
    growth(
        "200 to 2,000 slices",
        *(lambda p=p: sv.score(*p, METRICS, tau=2, spacing=SPACING) for p in pairs),
    )


def pictures() -> None:
    pairs = [tile_vessels(side) for side in (2590, 8192)]
    growth("2590² to 8192² pixels", *(lambda p=p: sv.score(*p, METRICS, tau=2) for p in pairs))


def cohorts(folder: Path) -> None:
    files = write_ct(folder, (20, 48, 48), 3)[:2]
    sizes = [write_cohort(folder, files, cases) for cases in (200, 2000)]
    growth(
        "200 to 2,000 cases",
        *(lambda f=f: sv.evaluate(*f, METRICS, tau=2, jobs=1).summary() for f in sizes),
    )


if __name__ == "__main__":
    for part in (cores, cohorts):
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))
    volumes()
    pictures()
