"""Whole jobs beside a plain yardstick: ``python -m benchmarks.everyday [PART]...``."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from PIL import Image

import segviz as sv
from benchmarks import contenders, workloads
from benchmarks.files import write_ct
from benchmarks.streets import CLASSES, draw_street

_ROUNDS, _PATIENCE = 25, 10  # seconds, after which no further round is started
_VOID = 255


def alternate(name: str, ours: Callable[[], Any], yardstick: Callable[[], Any]) -> list[Any]:
    """Time both in turn, so that other work on the machine slows both. Give their outcomes."""
    outcomes, rounds, began = [ours(), yardstick()], [], time.perf_counter()
    while len(rounds) < _ROUNDS and time.perf_counter() - began < _PATIENCE:
        # The yardstick may take a hundred times as long, so ours gets more turns.
        own = map(statistics.median, zip(*(_time(ours) for _ in range(3)), strict=True))
        rounds.append([*own, *_time(yardstick)])
    wall, cpu, their_wall, their_cpu = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{name}: segviz {wall:.3g} s against {their_wall:.3g} s, {wall / their_wall:.2f} times as "
        f"long or {their_wall / wall:.1f} times as fast; in processor time {cpu:.3g} s against "
        f"{their_cpu:.3g} s",
        flush=True,
    )
    return outcomes


def _time(work: Callable[[], Any]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def streets() -> None:
    """IoU beside a confusion matrix, without and with the void that Cityscapes has."""
    reference, prediction = draw_street()
    with_void = reference.copy()
    with_void[-90:] = with_void[:6] = with_void[:, :6] = with_void[:, -6:] = _VOID

    def count(truth: np.ndarray, guess: np.ndarray) -> np.ndarray:
        cells = np.bincount(CLASSES * truth.astype(int) + guess, minlength=CLASSES**2)
        matrix = cells.reshape(CLASSES, CLASSES)
        return matrix.diagonal() / (matrix.sum(0) + matrix.sum(1) - matrix.diagonal())

    def count_known() -> np.ndarray:
        is_known = with_void != _VOID
        return count(with_void[is_known], prediction[is_known])

    def score(truth: np.ndarray, **options: int) -> np.ndarray:
        return sv.score(truth, prediction, "iou", background="none", **options).table["iou"]

    jobs = {
        "19 classes": (
            lambda: score(reference),
            lambda: count(reference.ravel(), prediction.ravel()),
        ),
        "19 classes and void": (lambda: score(with_void, ignore=_VOID), count_known),
    }
    for name, job in jobs.items():
        np.testing.assert_allclose(*alternate(f"{name}, beside np.bincount", *job), rtol=1e-12)


def retina() -> None:
    """Dice, surface Dice and HD95 of the real retinas, each side reading the files itself."""
    if "SEGVIZ_REAL_DATA" not in os.environ:
        print("retina: needs SEGVIZ_REAL_DATA")
        return
    folders = [Path(os.environ["SEGVIZ_REAL_DATA"], "retina", f"observer{x}") for x in (1, 2)]
    metrics = ["dice", "surface_dice", "hd95"]

    def score_by_peer() -> np.ndarray:
        pairs = zip(*(sorted(folder.iterdir()) for folder in folders), strict=True)
        masks = ([np.asarray(Image.open(path)) != 0 for path in pair] for pair in pairs)
        return np.concatenate([contenders.deepmind(*x, (1, 1), [True], 2) for x in masks])

    outcomes = alternate(
        "retinas, beside surface-distance",
        lambda: sv.evaluate(*folders, metrics, tau=2).table[metrics],
        score_by_peer,
    )
    np.testing.assert_allclose(*outcomes, atol=1e-9)


def phantom() -> None:
    """As in ``benchmarks.peers``, without the minutes that MONAI takes."""
    (pair,) = workloads.phantom()
    outcomes = alternate(
        "the phantom, beside surface-distance",
        lambda: contenders.segviz(*pair),
        lambda: contenders.deepmind(*pair),
    )
    np.testing.assert_allclose(*outcomes, atol=1e-9)


def ct() -> None:
    """The default scores of all labels from files, beside reading the masks and their scan."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = write_ct(Path(scratch), (400, 512, 512), 100)
        alternate(
            "100 labels of a CT, beside nibabel's reading",
            lambda: sv.score(*paths[:2], tau=2).table,
            lambda: [np.asarray(nibabel.load(path).dataobj).shape for path in paths],
        )


if __name__ == "__main__":
    for part in (streets, retina, phantom, ct):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
