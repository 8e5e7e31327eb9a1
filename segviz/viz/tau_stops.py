"""Round values of tau that span a pair's surface distances."""

import math

from segviz.core.pair import RegionPair, Status
from segviz.metrics.boundary import HD

# Hundredths of a decade's unit: steps widen as tau grows.
_RUNGS = (*range(0, 300, 10), *range(300, 500, 25), *range(500, 1000, 50))
_PER_DECADE = (*range(10, 30), *range(30, 50, 2), *range(50, 100, 5))


def tau_ladder(pair: RegionPair) -> list[float]:
    """From 0 to where nearly all of both boundaries is within tau."""
    spacing = pair.grid.spacing
    top = max(5 * max(spacing), HD(98)(pair).value if pair.status is Status.OK else 0)
    exponent = math.floor(math.log10(2.5 * min(spacing)))
    ladder = [float(f"{rung}e{exponent - 2}") for rung in _RUNGS]
    while ladder[-1] < top:
        ladder += [float(f"{rung}e{exponent}") for rung in _PER_DECADE]
        exponent += 1
    return ladder[: 1 + next(index for index, tau in enumerate(ladder) if tau >= top)]
