"""Results in the forms that loggers take: named numbers, and pictures as arrays."""

import io
import math
import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
import PIL.Image

from segviz.core.arrays import Array
from segviz.core.case import Image
from segviz.core.pair import RegionPair
from segviz.metrics.base import Metric
from segviz.results import Results
from segviz.stats.summary import select_foreground, select_scored
from segviz.viz.planes import list_planes
from segviz.viz.section import Section
from segviz.viz.thumbnail import draw_thumbnail, is_drawn_whole, paint_slice


def list_scalars(results: Results, names: Mapping[int, str], *, by_label: bool) -> dict[str, float]:
    """The keys follow from the metrics and the labels, never from the scores.

    The labels in ``names`` have keys even if no mask has them.
    """
    summary, table = results.summary().iloc[0], results.table
    rows = select_scored(select_foreground(table, table))
    scalars = {"cases": table["case"].nunique()} | {x: summary[x] for x in ("missed", "spurious")}
    for column, metric in results.info.metrics.items():
        key = _make_key(column)
        scalars[key] = summary[column]
        if math.isinf(metric.worst) or math.isnan(metric.worst):
            scalars[f"{key}_median"] = _find_median(rows[column])
            scalars[f"{key}_finite_mean"] = summary.get(f"{column} finite mean", summary[column])
    if by_label:
        means = results.summary(by_label=True).set_index("label")
        names = {**names, **dict(zip(means.index, means["name"], strict=True))}
        for label, word in _name_labels(names).items():
            for column in results.info.metrics:
                scalars[f"{_make_key(column)}/{word}"] = means[column].get(label, math.nan)
    return {key: float(value) for key, value in scalars.items()}


def paint_overlay(
    pair: RegionPair, image: Image | None, side: int, matcher: Metric | None
) -> Array:
    """A slice is drawn whole, so that the view stays the same from one epoch to the next."""
    if (matcher and pair.has_instances) or is_drawn_whole(pair):
        png = draw_thumbnail(pair, image, side, matcher=matcher)
        return np.array(PIL.Image.open(io.BytesIO(png)).convert("RGB"))
    section = Section.of(pair, list_planes(pair.grid)[0]).widen()
    # PyTorch refuses a flipped view.
    return np.ascontiguousarray(paint_slice(section, section.cut_overlap(), image, side))


def _find_median(scores: "pd.Series[float]") -> float:
    defined = scores.dropna().to_numpy()
    return float(np.median(defined)) if len(defined) else math.nan


def _name_labels(names: Mapping[int, str]) -> dict[int, str]:
    words = {label: _make_key(name) or str(label) for label, name in sorted(names.items())}
    counts = Counter(words.values())
    return {x: word if counts[word] == 1 else f"{word}_{x}" for x, word in words.items()}


def _make_key(text: str) -> str:
    """Some loggers refuse punctuation, and take a slash to start a group."""
    return re.sub(r"[^\w.-]+", "_", text).strip("_")
