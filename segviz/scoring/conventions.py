"""Why is my number different? One pair as other libraries and training loops score it."""

import math
from typing import Any

import pandas as pd

from segviz.core.pair import RegionPair
from segviz.metrics.boundary import ASSD, HD, HD95, SurfaceDice
from segviz.metrics.overlap import Dice

_LIBRARIES = {
    "deepmind": (
        "segviz, surface-distance",
        "Surface elements between voxels, weighted by area. HD95 is the worse direction's.",
    ),
    "monai": (
        "MONAI",
        "Boundary voxels, unweighted, so small fragments and thick slices weigh differently.",
    ),
    "medpy": (
        "MedPy",
        "As MONAI, but HD95 pools both directions, so the better one dilutes the worse.",
    ),
}


def tabulate_conventions(pair: RegionPair, tau: float | None) -> pd.DataFrame:
    """Cells that a variant does not change are left empty."""

    def score_as(convention: str) -> dict[str, Any]:
        metrics = [kind(convention=convention) for kind in (HD, HD95, ASSD)]
        cells = {each.name: each(pair).value for each in metrics}
        surface = math.nan if tau is None else SurfaceDice(tau, convention=convention)(pair).value
        name, cause = _LIBRARIES[convention]
        return {
            "as in": name,
            "dice": Dice()(pair).value,
            "surface_dice": surface,
            **cells,
            "cause": cause,
        }

    counts = pair.counts
    rest = counts.complement

    def average_with_background(metric: Dice) -> float:
        return float(pd.Series([metric.score_counts(counts), metric.score_counts(rest)]).mean())

    training = [
        (
            "smooth 1",
            Dice(smooth=1)(pair).value,
            "1 is added above and below. It lifts small structures, and an absent one to 1.",
        ),
        (
            "background included",
            average_with_background(Dice()),
            "The mean with everything else as a second class, which scores "
            f"{Dice().score_counts(rest):.3f}.",
        ),
        ("both", average_with_background(Dice(smooth=1)), "As many training loops log it."),
    ]
    rows = [
        *map(score_as, _LIBRARIES),
        *({"as in": name, "dice": dice, "cause": cause} for name, dice, cause in training),
    ]
    table = pd.DataFrame(rows)
    return table.drop(columns="surface_dice") if tau is None else table
