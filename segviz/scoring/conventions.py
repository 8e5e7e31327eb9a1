"""Why is my number different? One pair as other libraries and training loops score it."""

import math
from collections.abc import Iterator

import pandas as pd

from segviz.core.pair import RegionPair, Status
from segviz.metrics.base import Metric
from segviz.metrics.boundary import ASSD, HD, HD95, SurfaceDice
from segviz.metrics.overlap import Dice

Row = dict[str, str | float]
_COLUMNS = ["as in", "dice", "surface_dice", "hd", "hd95", "assd", "cause"]


def tabulate_conventions(pair: RegionPair, tau: float | None) -> pd.DataFrame:
    """A cell is empty where a library lacks the metric, or where a variant does not change it."""
    rows = [*_list_libraries(pair, tau), *_list_training_loops(pair)]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.drop(columns="surface_dice") if tau is None else table


def _list_libraries(pair: RegionPair, tau: float | None) -> Iterator[Row]:
    def score_as(name: str, convention: str, cause: str) -> Row:
        metrics: list[Metric] = [
            Dice(),
            *(kind(convention=convention) for kind in (HD, HD95, ASSD)),
        ]
        if tau is not None and convention != "medpy":
            metrics.append(SurfaceDice(tau, convention=convention))
        return {"as in": name, "cause": cause} | {x.name: x(pair).value for x in metrics}

    is_measurable = pair.status is Status.OK and not pair.grid.is_sheared
    ours = "Surface elements between voxels, weighted by area. HD95 is the worse direction's."
    if (
        is_measurable
        and tau is not None
        and (strict := _score_without_slack(pair, tau)) is not None
    ):
        yield score_as("segviz", "deepmind", ours)
        cause = (
            "Tau is a multiple of the spacing, which the file stores with a rounding error. "
            "segviz counts a distance of exactly tau as within; there the error puts it beyond."
        )
        yield score_as("surface-distance", "deepmind", cause) | {"surface_dice": strict}
    else:
        yield score_as("segviz, surface-distance", "deepmind", ours)
    means = [rind.distances.mean() for rind in pair.rinds] if is_measurable else [math.nan] * 2
    yield score_as(
        "MONAI, symmetric=True",
        "monai",
        "Boundary voxels, unweighted, so small fragments and thick slices weigh differently.",
    )
    yield {
        "as in": "MONAI, by default",
        "assd": means[1],
        "cause": "Its surface distance runs one way, from the prediction to the reference.",
    }
    yield score_as(
        "MedPy from 0.5",
        "medpy",
        "As MONAI, but HD95 pools both directions, so the better one dilutes the worse. "
        "MedPy has no surface Dice.",
    )
    yield {
        "as in": "MedPy up to 0.4",
        "assd": sum(means) / 2,
        "cause": "The mean of the two directions' means, however long each boundary is.",
    }


def _score_without_slack(pair: RegionPair, tau: float) -> float | None:
    """Give surface Dice with distances compared to the last bit, if that changes it."""
    surfaces = pair.surfaces
    if all((each.within(tau) == (each.distances <= tau)).all() for each in surfaces):
        return None
    within = sum(float(each.areas[each.distances <= tau].sum()) for each in surfaces)
    return within / sum(each.area for each in surfaces)


def _list_training_loops(pair: RegionPair) -> Iterator[Row]:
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
    for name, dice, cause in training:
        yield {"as in": name, "dice": dice, "cause": cause}
