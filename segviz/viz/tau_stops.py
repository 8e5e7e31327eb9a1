"""Round values of tau that span a pair's surface distances."""

import math
from bisect import bisect_left

from segviz.core.pair import RegionPair, Status
from segviz.metrics.boundary import HD

# Hundredths of a decade's unit: steps widen as tau grows.
_FIRST_STOPS = (*range(0, 300, 10), *range(300, 500, 25), *range(500, 1000, 50))
_PER_DECADE = (*range(10, 30), *range(30, 50, 2), *range(50, 100, 5))


def list_tau_stops(pair: RegionPair) -> list[float]:
    """From 0 to where nearly all of both boundaries is within tau."""
    spacing = pair.grid.spacing
    top = max(5 * max(spacing), HD(98)(pair).value if pair.status is Status.OK else 0)
    exponent = math.floor(math.log10(2.5 * min(spacing)))
    stops = [float(f"{step}e{exponent - 2}") for step in _FIRST_STOPS]
    while stops[-1] < top:
        stops += [float(f"{step}e{exponent}") for step in _PER_DECADE]
        exponent += 1
    return stops[: bisect_left(stops, top) + 1]
