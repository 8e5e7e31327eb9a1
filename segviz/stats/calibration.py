"""The calibration of a cohort's maps, with the bins of its cases added."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from segviz.core.calibration import EDGES, CalibrationBins
from segviz.scoring.calibration import CalibrationSummary

CALIBRATION_CAVEAT = (
    "The easy background flatters the figures of the whole picture. Those near the reference miss "
    "any error far from it, so read the two together."
)
WHOLE = "whole picture"


@dataclass(frozen=True)
class CalibrationRow:
    """One label of one model in one case."""

    model: str
    label: int
    name: str
    unit: str
    summary: CalibrationSummary


def tabulate_calibration(rows: Sequence[CalibrationRow]) -> pd.DataFrame:
    groups = defaultdict(list)
    for row in rows:
        groups[row.model, row.label].append(row)
    models = list(dict.fromkeys(row.model for row in rows))
    return pd.DataFrame(
        {"model": model, "label": label, "name": max(row.name for row in groups[model, label])}
        | {"region": region, "voxels": bins.size, "ece": bins.ece, "brier": bins.brier}
        for model, label in sorted(groups, key=lambda key: (models.index(key[0]), key[1]))
        for region, bins in _pool_regions(groups[model, label])
    )


def tabulate_reliability(rows: Sequence[CalibrationRow]) -> pd.DataFrame:
    """List the bins that hold any voxel, with all labels of a model added."""

    def list_bins(bins: CalibrationBins) -> Iterator[dict[str, Any]]:
        for index, voxels in enumerate(bins.voxels):
            if voxels:
                yield {
                    "low": EDGES[index],
                    "high": EDGES[index + 1],
                    "voxels": voxels,
                    "probability": bins.probability[index] / voxels,
                    "observed": bins.present[index] / voxels,
                }

    return pd.DataFrame(
        {"model": model, "region": region, **each}
        for model in dict.fromkeys(row.model for row in rows)
        for region, bins in _pool_regions([row for row in rows if row.model == model])
        for each in list_bins(bins)
    )


def _pool_regions(rows: Sequence[CalibrationRow]) -> Iterator[tuple[str, CalibrationBins]]:
    yield WHOLE, CalibrationBins.pool(row.summary.whole for row in rows)
    near = [row.summary.near for row in rows if row.summary.near]
    if len(near) == len(rows) and (pooled := CalibrationBins.pool(near)).size:
        distances = sorted(row.summary.distance for row in rows)
        ends = dict.fromkeys(f"{each:.3g}" for each in (distances[0], distances[-1]))
        yield f"within {' to '.join(ends)} {rows[0].unit}", pooled
