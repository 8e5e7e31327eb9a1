"""Ways to make one Dice of many, which can tell different stories."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.segmentation import BACKGROUND
from segviz.stats.coverage import Coverage
from segviz.stats.summary import FOREGROUND, WITH_BACKGROUND

_COUNTS = ["tp", "fp", "fn"]
_COLUMNS = [
    "model",
    "labels",
    "macro per case",
    "macro pooled",
    "micro per case",
    "micro pooled",
    "generalised",
]


def pool_dice(counts: pd.DataFrame, *, has_class_zero: bool = False) -> pd.DataFrame:
    """From the counts per model, case and label, the background's included. Nothing is smoothed."""
    coverage = Coverage.of_rows(counts)
    shared = coverage.select(counts[counts[_COUNTS].sum(axis=1) > 0])
    return coverage.annotate(pd.DataFrame(_list_rows(shared, has_class_zero), columns=_COLUMNS))


def _list_rows(counts: pd.DataFrame, has_class_zero: bool) -> Iterator[dict[str, Any]]:
    for model, own in counts.groupby("model", sort=False):
        sets = {FOREGROUND: own[own["label"] != BACKGROUND], WITH_BACKGROUND: own}
        for labels, rows in ({FOREGROUND: own} if has_class_zero else sets).items():
            by_case, by_label = (rows.groupby(name)[_COUNTS].sum() for name in ("case", "label"))
            yield {
                "model": model,
                "labels": labels,
                "macro per case": compute_dice(rows).mean(),
                "macro pooled": compute_dice(by_label).mean(),
                "micro per case": compute_dice(by_case).mean(),
                "micro pooled": compute_dice(by_label.sum().to_frame().T).iloc[0],
                "generalised": _compute_generalised_dice(rows),
            }


def compute_dice(counts: pd.DataFrame) -> "pd.Series[float]":
    return 2 * counts["tp"] / (2 * counts["tp"] + counts["fp"] + counts["fn"])


def _compute_generalised_dice(rows: pd.DataFrame) -> float:
    """The mean over cases, with each label weighted by its inverse squared size."""
    if rows.empty:
        return math.nan
    weights = 1 / (rows["tp"] + rows["fn"]).astype(float).replace(0, np.nan) ** 2
    # A label that the reference lacks gets the case's largest weight, rather than an infinite one.
    weights = weights.fillna(weights.groupby(rows["case"]).transform("max")).fillna(1)
    return float(
        compute_dice(rows[_COUNTS].mul(weights, axis=0).groupby(rows["case"]).sum()).mean()
    )
