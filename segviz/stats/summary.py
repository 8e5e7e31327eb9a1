"""Means in which a miss is never dropped."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.pair import Status
from segviz.core.segmentation import BACKGROUND

FOREGROUND, WITH_BACKGROUND = "foreground", "with background"
_COUNTED = (Status.MISSED, Status.SPURIOUS, Status.ABSENT, Status.FAILED)


def summarise(table: pd.DataFrame, metrics: Sequence[str], *, by_label: bool) -> pd.DataFrame:
    """Give one row per model and set of labels. ``n`` is the number of rows in the means.

    A metric that is infinite somewhere also gets its median and its mean over the finite rows,
    and one that is undefined somewhere gets the number of such rows.
    """
    means = [
        {"model": model, **heading, **_count_statuses(rows), **_compute_means(rows, metrics)}
        for model, own in table.groupby("model", sort=False)
        for heading, rows in _group_rows(own, by_label)
    ]
    summary = pd.DataFrame(means)
    scored = select_scored(table)
    for metric in metrics if means else ():
        if not np.isinf(scored[metric]).any():
            summary = summary.drop(columns=[f"{metric} median", f"{metric} finite mean"])
        if not scored[metric].isna().any():
            summary = summary.drop(columns=f"{metric} undefined")
    return summary


def select_scored(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table["status"].isin([Status.ABSENT, Status.FAILED])]


def _group_rows(
    table: pd.DataFrame, by_label: bool
) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    if by_label:
        for label, rows in table.groupby("label"):
            failures = table["status"] == Status.FAILED
            name = next((name for name in rows["name"] if name), "")
            yield {"label": label, "name": name}, table[failures | table.index.isin(rows.index)]
        return
    is_background = (table["label"] == BACKGROUND).fillna(False)
    yield {"labels": FOREGROUND}, table[~is_background]
    if is_background.any():
        yield {"labels": WITH_BACKGROUND}, table


def _count_statuses(rows: pd.DataFrame) -> dict[str, int]:
    counts = {str(status): int((rows["status"] == status).sum()) for status in _COUNTED}
    return {"n": len(select_scored(rows)), **counts}


def _compute_means(rows: pd.DataFrame, metrics: Sequence[str]) -> dict[str, float]:
    cells = {}
    for metric in metrics:
        values = select_scored(rows)[metric].to_numpy()
        defined, finite = values[~np.isnan(values)], values[np.isfinite(values)]
        cells[metric] = float(defined.mean()) if len(defined) else math.nan
        cells[f"{metric} median"] = float(np.median(defined)) if len(defined) else math.nan
        cells[f"{metric} finite mean"] = float(finite.mean()) if len(finite) else math.nan
        cells[f"{metric} undefined"] = len(values) - len(defined)
    return cells
