"""Pairs to score: each is a reference, a prediction, a spacing, the labels of both, and a tau."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import segviz as sv
from benchmarks.phantom import SPACING, abdomen

_SHAPE = (100, 256, 256)


def _pair(reference, prediction, spacing=SPACING, tau=2):
    labels = np.intersect1d(reference[reference > 0], prediction[prediction > 0])
    return reference, prediction, spacing, labels.tolist(), tau


def _ball(centre, radius):
    offsets = zip(np.ogrid[tuple(map(slice, _SHAPE))], centre, SPACING, strict=True)
    return (sum(((x - c) * step) ** 2 for x, c, step in offsets) <= radius**2).astype(np.uint8)


def tile_vessels(side: int) -> list[np.ndarray]:
    """The synthetic retina's reference and prediction, repeated over a square."""
    masks = [sv.load(f"sample_data/vessels/{x}.png").mask() for x in ("reference", "prediction")]
    return [
        np.tile(each, (side // min(each.shape) + 1,) * 2)[:side, :side].copy() for each in masks
    ]


def phantom() -> Iterator[tuple]:
    yield _pair(*abdomen())


def real() -> Iterator[tuple]:
    folder = Path(os.environ["SEGVIZ_REAL_DATA"])
    listed = pd.read_csv(folder / "expected.csv").drop_duplicates(["reference", "prediction"])
    for row in listed.itertuples():
        case = sv.Pair(folder / row.reference, folder / row.prediction, row.label).case
        arrays = np.zeros((2, *case.grid.shape), np.uint8)
        for array, mask in zip(arrays, (case.reference, case.prediction), strict=True):
            for label in mask.labels:
                array[mask.mask(label)] = label
        if (pair := _pair(*arrays, case.grid.spacing, row.tau))[3]:
            yield pair


def speckle() -> Iterator[tuple]:
    organ = _ball((50, 128, 128), 40)
    yield _pair(organ, organ ^ (np.random.default_rng(0).random(_SHAPE) < 0.05))


def noise() -> Iterator[tuple]:
    yield _pair(*(np.random.default_rng(0).random((2, *_SHAPE)) < 0.5).astype(np.uint8))


def far_apart() -> Iterator[tuple]:
    yield _pair(_ball((16, 45, 45), 35), _ball((84, 210, 210), 35))


def nested() -> Iterator[tuple]:
    yield _pair(_ball((50, 128, 128), 100), _ball((50, 128, 128), 10))


def many_labels() -> Iterator[tuple]:
    cells = np.arange(1, 2001, dtype=np.uint16).reshape(5, 20, 20)
    labels = np.kron(cells, np.pad(np.ones((4, 5, 5), np.uint16), 1))
    yield _pair(labels, np.roll(labels, 1, 2))


def fortran() -> Iterator[tuple]:
    yield _pair(*map(np.asfortranarray, abdomen(_SHAPE)))


def speckled_picture() -> Iterator[tuple]:
    rows, columns = np.ogrid[:2048, :2048]
    disc = (np.hypot(rows - 1024, columns - 1024) < 400).astype(np.uint8)
    yield _pair(disc, disc ^ (np.random.default_rng(0).random(disc.shape) < 0.05), (1.0, 1.0))


WORKLOADS = [
    phantom,
    real,
    speckle,
    noise,
    far_apart,
    nested,
    many_labels,
    fortran,
    speckled_picture,
]
