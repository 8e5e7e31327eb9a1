"""Seeded intervals for a mean or a median."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from segviz.core.arrays import Array, Floats

RESAMPLES = 4000
LEVEL = 0.95


@dataclass(frozen=True)
class Estimate:
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@lru_cache(4)
def draw_resamples(groups: int, seed: int) -> Array:
    """Shape (resamples, groups): how often each group is drawn."""
    return (
        np.random.default_rng(seed)
        .multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
        .astype(np.int32)
    )


def estimate_centre(
    values: Array, groups: Array | None = None, *, by_median: bool, seed: int = 0
) -> Estimate:
    """The values of one group, such as a patient, are drawn together.

    Only a median takes infinite values.
    """
    if not len(values):
        return Estimate()
    places = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    count = int(places.max()) + 1
    weights = draw_resamples(count, seed)
    if by_median:
        parts = np.array_split(weights, 20)  # which bounds the memory
        resampled = np.concatenate([_compute_medians(values, each[:, places]) for each in parts])
        (centre,) = _compute_medians(values, np.ones((1, len(values))))
    else:
        resampled = weights @ np.bincount(places, values) / (weights @ np.bincount(places))
        centre = values.mean()
    return Estimate(float(centre), *compute_interval(resampled, count))


def compute_interval(resampled: Array, groups: int) -> list[float]:
    """Hesterberg's expanded percentiles: plain ones cover too little with few cases."""
    if groups < 2:
        return [math.nan] * 2
    widened = math.sqrt(groups / (groups - 1)) * scipy.special.stdtrit(groups - 1, (1 - LEVEL) / 2)
    tail = float(scipy.special.ndtr(widened))
    return [float(end) for end in np.quantile(resampled, [tail, 1 - tail], method="nearest")]


def _compute_medians(values: Array, weights: Array) -> Floats:
    """Compute one weighted median per row of ``weights``."""
    order = np.argsort(values)
    running = weights[:, order].cumsum(axis=1)
    half = running[:, -1:] / 2
    lower, upper = (values[order][side.argmax(1)] for side in (running >= half, running > half))
    with np.errstate(invalid="ignore"):  # opposite infinities cancel
        return np.where(lower == -upper, 0.0, (lower + upper) / 2)
