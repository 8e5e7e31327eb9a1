"""Questions that a reviewer asks of a cohort's table."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from segviz.core.errors import InputError
from segviz.findings.kinds import FindingKind
from segviz.metrics.base import Evidence, Metric
from segviz.metrics.registry import is_built_in
from segviz.stats.summary import IN_ONE_MASK, select_foreground, select_scored

ROW = ["model", "case", "label"]
BAD_BOUNDARY, BROKEN_TOPOLOGY = "Good Dice, bad boundary", "Good Dice, broken topology"
WRONG_OBJECTS = "Good Dice, wrong objects"
_BROKEN = (
    FindingKind.SEVERED,
    FindingKind.JOINED,
    FindingKind.HOLE,
    FindingKind.HOLE_FILLED,
    FindingKind.ISLAND,
    FindingKind.OBJECT_MISSED,
)


def select_rows(table: pd.DataFrame, rows: pd.DataFrame | None) -> pd.DataFrame:
    """Select what belongs to these rows of the table of scores. ``None`` stands for all."""
    if rows is None:
        return table
    if not (isinstance(rows, pd.DataFrame) and set(ROW) <= set(rows)):
        raise InputError("rows must be a part of the table, with its model, case and label.")
    return table.merge(rows[ROW].drop_duplicates(), on=ROW)


def sort_worst_first(table: pd.DataFrame, column: str, metric: Metric) -> pd.DataFrame:
    """Misses lead, whatever the metric makes of them; rows without a score come last."""
    rows = select_scored(table)
    scores = np.zeros(len(rows)) if metric.is_size else rows[column].to_numpy()
    badness = np.where(rows["status"].isin(IN_ONE_MASK), np.inf, metric.to_badness(scores))
    rows = rows.iloc[np.argsort(-badness, kind="stable")]
    # A length in one unit is neither better nor worse than a length in another.
    return rows.sort_values("unit", kind="stable") if metric.is_length else rows


def tabulate_costs(
    table: pd.DataFrame, findings: pd.DataFrame, column: str, metric: Metric
) -> pd.DataFrame:
    """Per model and finding: how often it occurs, and what repairing it gains in the mean."""
    rows = select_scored(select_foreground(table, table))
    found = findings.merge(rows[[*ROW, column]], on=ROW, suffixes=("", " before"))
    before = found[f"{column} before"].to_numpy()
    with np.errstate(invalid="ignore"):
        gains = metric.to_badness(before) - metric.to_badness(before + found[column].to_numpy())
    counts = found["model"].map(rows["model"].value_counts()).to_numpy(float)
    found["gain"] = np.where(np.isinf(found[column]), np.inf, gains) / counts
    found["is_unknown"] = found[column].isna() & ~np.isnan(before)
    groups = found.groupby(["model", "finding"])
    summary = groups.agg(rows=("case", "size"), cases=("case", "nunique"), gain=("gain", "sum"))
    summary["gain"] = summary["gain"].mask(groups["is_unknown"].any())
    return summary.reset_index().sort_values("gain", ascending=False, ignore_index=True)


def find_disagreements(
    table: pd.DataFrame, findings: pd.DataFrame, metrics: Mapping[str, Metric]
) -> dict[str, pd.DataFrame]:
    """Find the rows whose Dice is at most 0.05 under their label's median, despite an error.

    The boundary is bad if HD95 is over three times the label's median or surface Dice is 0.15
    under it. The topology is broken if a finding says so, and either half of the label's rows
    lack that finding or clDice is 0.03 under the median. The objects are wrong if the first score
    of objects is 0.15 under the row's Dice.
    """
    rows = table[table["status"] == "ok"]
    columns = {
        metric.name: column
        for column, metric in reversed(list(metrics.items()))
        if is_built_in(metric)
    }
    if "dice" not in columns:
        return {}

    def find_median(name: str) -> "pd.Series[float]":
        return rows.groupby(["label", "unit"])[columns[name]].transform("median")

    is_good = rows[columns["dice"]] >= np.maximum(find_median("dice") - 0.05, 0.6)
    is_off = pd.Series(False, rows.index)
    if "hd95" in columns:
        is_off |= (rows[columns["hd95"]] > 3 * find_median("hd95")) & (find_median("hd95") > 0)
    if "surface_dice" in columns:
        is_off |= rows[columns["surface_dice"]] < find_median("surface_dice") - 0.15
    found = findings[findings["finding"].isin(_BROKEN)].merge(rows[ROW])
    share = found.groupby(["label", "finding"])["case"].transform("size") / found["label"].map(
        rows["label"].value_counts()
    )
    places = rows.set_index(ROW).index
    is_broken = is_good & places.isin(found[share <= 0.5].set_index(ROW).index)
    if "cldice" in columns:
        is_low = rows[columns["cldice"]] < find_median("cldice") - 0.03
        is_broken |= is_good & is_low & places.isin(found.set_index(ROW).index)
    lists = {BAD_BOUNDARY: rows[is_good & is_off], BROKEN_TOPOLOGY: rows[is_broken]}
    if (of_objects := find_object_score(metrics)) is None:
        return lists
    is_behind = rows[of_objects] < rows[columns["dice"]] - 0.15
    return {WRONG_OBJECTS: rows[is_good & is_behind], **lists}


def find_object_score(metrics: Mapping[str, Metric]) -> str | None:
    """Give the first column that scores objects from 0 to 1."""
    of_objects = (x for x, own in metrics.items() if own.evidence == Evidence.OBJECTS)
    return next((x for x in of_objects if (metrics[x].worst, metrics[x].best) == (0, 1)), None)


def add_details(table: pd.DataFrame, counts: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    """Add each row's ``size`` and the kinds of its ``findings``, as a tuple."""
    sizes = table[ROW].merge(counts, "left", ROW)["size"].to_numpy()
    kinds: dict[tuple[object, ...], dict[str, None]] = defaultdict(dict)  # ordered sets
    for *row, kind in findings[[*ROW, "finding"]].itertuples(index=False):
        kinds[tuple(row)][kind] = None
    listed = [tuple(kinds.get(tuple(row), ())) for row in table[ROW].itertuples(index=False)]
    return table.assign(size=sizes, findings=pd.Series(listed, table.index, object))


def select_current(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Of ``Results.verdicts``, keep those that hold. A note alone is no verdict."""
    return verdicts[~verdicts["outdated"] & (verdicts["verdict"] != "")]


def tabulate_disputes(verdicts: pd.DataFrame) -> pd.DataFrame:
    """List the rows on which named reviewers disagree, with the ``verdicts`` of each as text."""
    named = select_current(verdicts[verdicts["reviewer"] != ""])
    disputed = named[named.groupby(ROW)["verdict"].transform("nunique") > 1]
    worded = disputed.assign(verdicts=disputed["reviewer"] + ": " + disputed["verdict"])
    return worded.groupby(ROW)["verdicts"].agg("; ".join).reset_index()
