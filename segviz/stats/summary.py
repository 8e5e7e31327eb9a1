"""Means in which a miss is never dropped."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.pair import Status
from segviz.core.segmentation import BACKGROUND, BACKGROUND_NAMES
from segviz.stats.averaging import Averager
from segviz.stats.bootstrap import Estimate, estimate_centre
from segviz.stats.coverage import Coverage

FOREGROUND, WITH_BACKGROUND = "foreground", "with background"
IN_ONE_MASK = (Status.MISSED, Status.SPURIOUS)
_COUNTED = (*IN_ONE_MASK, Status.ABSENT)


def summarise(
    table: pd.DataFrame, averager: Averager, *, by_label: bool, subgroups: pd.Series | None = None
) -> pd.DataFrame:
    """Give one row per model and set of labels. ``n`` is the number of rows in the means.

    A metric that is infinite somewhere also gets its median over the rows and its average over the
    finite rows. One that is undefined somewhere gets the number of such rows, and its own ``n``.
    Only the cases that the table's models share are counted, but every failure is.

    With ``subgroups``, which name those of the table's rows, each has its own means. They come with
    intervals, for which every row needs its ``group``.
    """
    averager = averager.among(table["model"].unique())
    scored = select_scored(averager.coverage.select(table))
    infinite = [metric for metric in averager.metrics if np.isinf(scored[metric]).any()]
    means = [
        {"model": model, **subgroup, **heading, "average": averager.name}
        | _count_statuses(rows, averager.coverage)
        | _compute_means(
            averager.coverage.select(rows), averager, infinite, with_intervals=bool(subgroup)
        )
        for model, own in table.groupby("model", sort=False)
        for heading, of_labels in _group_rows(own, by_label)
        for subgroup, rows in _split_rows(of_labels, subgroups, averager.coverage)
    ]
    summary = pd.DataFrame(means)
    for metric in averager.metrics if means else ():
        if metric not in infinite:
            summary = summary.drop(columns=[f"{metric} median", f"{metric} finite mean"])
        if not scored[metric].isna().any():
            summary = summary.drop(columns=[f"{metric} n", f"{metric} undefined"])
    return averager.coverage.annotate(summary)


def add_up_counts(table: pd.DataFrame, averager: Averager) -> pd.DataFrame:
    """Give each model's total of each count of objects, over the cases that the models share."""
    columns = [
        x for x, metric in averager.metrics.items() if metric.is_count and not metric.is_quality
    ]
    rows = select_foreground(averager.among(table["model"].unique()).coverage.select(table), table)
    return rows.groupby("model")[columns].sum()


def has_class_zero(table: pd.DataFrame) -> bool:
    names = table.loc[table["label"].eq(BACKGROUND).fillna(False), "name"]
    return not names.isin(BACKGROUND_NAMES).all()


def select_foreground(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Select the rows of classes. The ``table`` of scores shows whether 0 is one of them."""
    labels = rows["label"]
    return rows[labels.notna() if has_class_zero(table) else labels.ne(BACKGROUND).fillna(False)]


def select_models(table: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """Select these models' rows, in this order."""
    own = table[table["model"].isin(models)]
    return own.iloc[np.argsort([models.index(model) for model in own["model"]], kind="stable")]


def select_scored(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table["status"].isin([Status.ABSENT, Status.FAILED])]


def _group_rows(
    table: pd.DataFrame, by_label: bool
) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    if by_label:
        failures = table[table["status"] == Status.FAILED]
        for label, rows in table.groupby("label"):
            name = next((name for name in rows["name"] if name), "")
            yield {"label": label, "name": name}, pd.concat([rows, failures])
        return
    is_background = table["label"].eq(BACKGROUND).fillna(False) & (not has_class_zero(table))
    yield {"labels": FOREGROUND}, table[~is_background]
    if is_background.any():
        yield {"labels": WITH_BACKGROUND}, table


def _split_rows(
    table: pd.DataFrame, subgroups: pd.Series | None, coverage: Coverage
) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    if subgroups is None:
        yield {}, table
        return
    for name, rows in table.groupby(subgroups[table.index], observed=True):
        counts = select_scored(coverage.select(rows))[["case", "group"]].nunique()
        yield {"subgroup": name, "cases": counts["case"], "groups": counts["group"]}, rows


def _count_statuses(rows: pd.DataFrame, coverage: Coverage) -> dict[str, int]:
    shared = coverage.select(rows)
    counts = {str(status): int((shared["status"] == status).sum()) for status in _COUNTED}
    failed = int((rows["status"] == Status.FAILED).sum())
    return {"n": len(select_scored(shared)), **counts, "failed": failed}


def _compute_means(
    rows: pd.DataFrame, averager: Averager, infinite: Sequence[str], *, with_intervals: bool
) -> dict[str, float]:
    cells: dict[str, float] = {}
    scored = select_scored(rows)
    for metric in averager.metrics:
        values = scored[metric].to_numpy()
        defined, is_infinite = values[~np.isnan(values)], np.isinf(rows[metric].to_numpy())
        cells[metric] = mean = averager.compute(rows, metric)
        if with_intervals:
            ends = averager.estimate(rows, metric) if math.isfinite(mean) else Estimate()
            cells |= {f"{metric} low": ends.low, f"{metric} high": ends.high}
        cells[f"{metric} median"] = float(np.median(defined)) if len(defined) else math.nan
        if with_intervals and metric in infinite:
            groups = scored["group"].to_numpy()[~np.isnan(values)]
            ends = estimate_centre(defined, groups, by_median=True)
            cells |= {f"{metric} median low": ends.low, f"{metric} median high": ends.high}
        cells[f"{metric} finite mean"] = (
            averager.compute(rows[~is_infinite], metric) if is_infinite.any() else mean
        )
        cells[f"{metric} n"] = len(defined)
        cells[f"{metric} undefined"] = len(values) - len(defined)
    return cells
