"""Which objects of the reference were found: by their size, and by one model against another.

The objects of one case are not independent, so every interval resamples whole cases or groups.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.errors import InputError
from segviz.core.matching import Outcome
from segviz.formatting.numbers import format_count, format_signed
from segviz.stats.bootstrap import Estimate, estimate_centre

_MOST_BINS = 8
_RATE_COLUMNS = ["model", "size_from", "size_to", "cases", "objects", "found"]


class Change(StrEnum):
    """What became of a reference object, from the first model to the second."""

    LOST = "lost"
    GAINED = "gained"
    NEITHER = "missed by both"
    BOTH = "found by both"


def select_reference(objects: pd.DataFrame) -> pd.DataFrame:
    """Select the reference's objects that count, and say whether each was ``found``."""
    own = objects[(objects["role"] == "reference") & (objects["outcome"] != Outcome.LEFT_OUT.word)]
    return own.assign(found=own["outcome"] == Outcome.MATCHED.word)


def choose_size_edges(sizes: "pd.Series[float]") -> list[float]:
    """Give the powers of 2, 4, 10 or 100 that span the sizes in a few bins."""
    if sizes.empty:
        return []
    for base in (2.0, 4.0, 10.0, 100.0):
        # One power to spare at each end, as a logarithm may round either way.
        low, high = (math.floor(math.log(x, base)) for x in (sizes.min(), sizes.max()))
        powers = base ** np.arange(low - 1, high + 3)
        first, last = np.searchsorted(powers, [sizes.min(), sizes.max()], "right")
        if last - first < _MOST_BINS:
            break
    return list(powers[first - 1 : last + 1].tolist())


def tabulate_detection(
    objects: pd.DataFrame, groups: Mapping[str, str], edges: Sequence[float] | None, seed: int
) -> pd.DataFrame:
    """Give a row per model and bin that has objects. ``groups`` has the group of each case."""
    own = select_reference(objects)
    own = own.assign(group=_number_groups(own, groups))
    ends = choose_size_edges(own["size"]) if edges is None else _complete_edges(edges)

    def list_rows() -> Iterator[list[Any]]:
        # Bin by bin, because the models of one bin share their resamples.
        for low, high in pairwise(ends):
            in_bin = own[own["size"].between(low, high, "left")]
            for model, rows in in_bin.groupby("model", sort=False):
                counts = rows["case"].nunique(), len(rows), int(rows["found"].sum())
                rate = _estimate_mean(rows["found"], rows["group"], seed)
                yield [model, low, high, *counts, rate.value, rate.low, rate.high]

    table = pd.DataFrame(list_rows(), columns=[*_RATE_COLUMNS, "rate", "low", "high"])
    by_model = np.argsort(pd.factorize(table["model"])[0], kind="stable")
    return table.take(by_model).reset_index(drop=True)


def _complete_edges(edges: Sequence[float]) -> list[float]:
    """The outer bins are open, so that no object drops out."""
    problem = f"edges must be a list of sizes that are 0 or more, not {edges!r}."
    try:
        sizes = np.asarray(edges, float)
    except (TypeError, ValueError):
        raise InputError(problem) from None
    if sizes.ndim != 1 or not (sizes >= 0).all():
        raise InputError(problem)
    return sorted({0.0, *sizes.tolist(), math.inf})


def _number_groups(rows: pd.DataFrame, groups: Mapping[str, str]) -> Any:
    return pd.factorize(rows["case"].map(groups), sort=True)[0]


def _estimate_mean(values: "pd.Series[Any]", groups: "pd.Series[Any]", seed: int) -> Estimate:
    return estimate_centre(values.to_numpy(float), groups.to_numpy(), by_median=False, seed=seed)


def pair_objects(objects: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """Give each reference object of the shared cases its ``change``, the largest first."""
    own, keys = select_reference(objects), ["case", "label", "object"]
    before, after = (own[own["model"] == model] for model in (first, second))
    both = before[[*keys, "name", "size", "position", "found", "iou"]].merge(
        after[[*keys, "found", "iou"]], on=keys, suffixes=("_first", "_second")
    )
    changes = np.array([Change.NEITHER, Change.GAINED, Change.LOST, Change.BOTH], str)
    both["change"] = changes[2 * both["found_first"].to_numpy(int) + both["found_second"]]
    columns = ["case", "label", "name", "object", "change", "iou_first", "iou_second"]
    return both[[*columns, "size", "position"]].sort_values(
        "size", ascending=False, kind="stable", ignore_index=True
    )


def tabulate_changes(changes: pd.DataFrame, groups: Mapping[str, str], seed: int) -> pd.DataFrame:
    """Sum up :func:`pair_objects` for all labels and then, if there are several, for each."""

    def compare(objects: pd.DataFrame) -> dict[str, Any]:
        lost, gained, neither, both = (objects["change"] == change for change in Change)
        numbers = pd.Series(_number_groups(objects, groups))
        difference = _estimate_mean(gained.astype(int) - lost, numbers, seed)
        return {
            "n": numbers.nunique(),
            "objects": len(objects),
            "gained": int(gained.sum()),
            "lost": int(lost.sum()),
            "both": int(both.sum()),
            "neither": int(neither.sum()),
            "rate_first": (both | lost).mean(),
            "rate_second": (both | gained).mean(),
            "difference": difference.value,
            "low": difference.low,
            "high": difference.high,
        }

    rows = [{"label": None, "name": "all labels"} | compare(changes)]
    if changes["label"].nunique() > 1:
        rows += [
            {"label": label, "name": own["name"].max()} | compare(own)
            for label, own in changes.groupby("label")
        ]
    return pd.DataFrame(rows).astype({"label": "Int64"})


def conclude(table: pd.DataFrame, group: str | None) -> str:
    """Word the first row of ``Results.compare_objects``."""
    row = table.iloc[0]
    if not row["objects"]:
        return "The cases that the two models share have no reference object."
    units = format_count(int(row["n"]), group or "case")
    interval = f"{units} gives no interval"
    if row["n"] > 1:
        ends = f"{format_signed(row['low'])} to {format_signed(row['high'])}"
        interval = f"95% interval {ends}, from resampling {units}"
    return (
        f"Of {format_count(int(row['objects']), 'reference object')}, {row['second']} gains "
        f"{row['gained']:,} that {row['first']} missed and loses {row['lost']:,} that it found. "
        f"The detection rate goes from {row['rate_first']:.3f} to {row['rate_second']:.3f}, a "
        f"difference of {format_signed(row['difference'])} ({interval})."
    )
