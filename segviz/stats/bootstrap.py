"""Seeded intervals for a mean or a median."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from segviz.core.arrays import Array, Floats

RESAMPLES = 4000
LEVEL = 0.95
BEYOND = 1e250
"""Stands for infinity in sums, where opposite misses then cancel rather than give NaN."""


@dataclass(frozen=True)
class Estimate:
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


def bounded(values: Array) -> Floats:
    return np.asarray(np.clip(values, -BEYOND, BEYOND), float)


def unbounded(values: Array) -> Floats:
    return np.where(np.abs(values) > math.sqrt(BEYOND), np.copysign(np.inf, values), values)


@lru_cache(4)
def draw_resamples(units: int, seed: int) -> Array:
    """Shape (resamples, units): how often each unit is drawn."""
    return (
        np.random.default_rng(seed)
        .multinomial(units, np.full(units, 1 / units), RESAMPLES)
        .astype(np.int32)
    )


def estimate_centre(
    values: Array, units: Array | None = None, *, by_median: bool, seed: int = 0
) -> Estimate:
    """Values of one unit, such as a patient, are drawn together."""
    if not len(values):
        return Estimate()
    values = bounded(values)
    places = np.arange(len(values)) if units is None else np.unique(units, return_inverse=True)[1]
    weights = draw_resamples(count := int(places.max()) + 1, seed)
    if by_median:
        parts = np.array_split(weights, 20)
        resampled = np.concatenate(
            [_compute_weighted_medians(values, each[:, places]) for each in parts]
        )
    else:
        resampled = weights @ np.bincount(places, values) / (weights @ np.bincount(places))
    centre = np.median(values) if by_median else values.mean()
    return Estimate(*unbounded(np.array([centre, *compute_interval(resampled, count)])).tolist())


def compute_interval(resampled: Array, units: int) -> list[float]:
    """Hesterberg's expanded percentiles: plain ones cover too little with few cases."""
    from scipy import special

    if units < 2:
        return [math.nan] * 2
    widened = math.sqrt(units / (units - 1)) * special.stdtrit(units - 1, (1 - LEVEL) / 2)
    tail = float(special.ndtr(widened))
    return [float(end) for end in np.quantile(resampled, [tail, 1 - tail], method="nearest")]


def _compute_weighted_medians(values: Array, weights: Array) -> Floats:
    order = np.argsort(values)
    running = weights[:, order].cumsum(axis=1)
    half = running[:, -1:] / 2
    lower, upper = (values[order][side.argmax(1)] for side in (running >= half, running > half))
    return np.asarray((lower + upper) / 2)
