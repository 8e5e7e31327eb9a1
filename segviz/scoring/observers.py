"""Tau from the disagreement between two observers (Nikolov et al., 2018)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_CEILING, Context

import numpy as np

from segviz.core.arrays import Floats
from segviz.core.case import Case
from segviz.core.pair import RegionPair, Status

PERCENTILE = 95
Spread = tuple[Floats, Floats]
"""Distinct surface distances, and the area at each."""


def measure_spread(pair: RegionPair) -> Spread:
    """Of both surfaces."""
    distances, places = np.unique(
        np.concatenate([each.distances for each in pair.surfaces]), return_inverse=True
    )
    areas = np.concatenate([each.areas for each in pair.surfaces])
    return distances, np.asarray(np.bincount(places, areas), float)


def measure_spreads(case: Case) -> dict[int, Spread]:
    """By label, where both observers drew it."""
    pairs = (case.pair(label) for label in case.labels)
    return {
        pair.label: measure_spread(pair)
        for pair in pairs
        if pair.status is Status.OK and not pair.grid.is_sheared
    }


def estimate_tolerance(parts: Sequence[Spread]) -> float:
    """The distance within which 95% of all this surface lies."""
    distances, areas = (np.concatenate(side) for side in zip(*parts, strict=True))
    order = np.argsort(distances)
    running = areas[order].cumsum()
    return float(
        distances[order][np.searchsorted(running, running[-1] * PERCENTILE / 100 * (1 - 1e-12))]
    )


def estimate_tolerances(cases: Iterable[Mapping[int, Spread]]) -> dict[int, float]:
    """Rounded up to four digits, so that the distance itself stays within."""
    parts = defaultdict(list)
    for case in cases:
        for label, part in case.items():
            parts[label].append(part)
    upwards = Context(prec=4, rounding=ROUND_CEILING)
    return {
        label: float(upwards.create_decimal(f"{estimate_tolerance(parts[label]):.7g}"))
        for label in sorted(parts)
    }
