"""The report's section on objects: two charts with their figures, and two models' changes."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd

from segviz.formatting.numbers import format_size_bin
from segviz.report.subject import Subject
from segviz.stats.detection import conclude
from segviz.stats.summary import add_up_counts
from segviz.viz.palette import get_model_colour


@dataclass(frozen=True)
class Series:
    """One model's line. Each point has a ``value`` from 0 to 1, and its ``x`` in percent."""

    model: str
    colour: str
    points: list[dict[Any, Any]]


@dataclass(frozen=True)
class Chart:
    """Every series has a point at each of the ``ticks``, which are evenly spaced."""

    ticks: list[str]
    series: list[Series]


@dataclass(frozen=True)
class ObjectSection:
    """``totals`` has a row per model, and a column per metric that counts objects."""

    totals: pd.DataFrame
    detection: Chart
    curve: Chart
    changes: list[str]


def build_object_section(subject: Subject) -> ObjectSection | None:
    """A run without a metric of objects has none."""
    results, rows, group = subject.results, subject.table, subject.group
    if not subject.info.has_objects or subject.shared_rows.empty:
        return None
    rates = results.detection_by_size(rows=rows, group=group).sort_values("size_from")
    bins = list(map(format_size_bin, rates["size_from"], rates["size_to"]))
    curve = results.object_curve(by_label=False, rows=rows).dropna(subset="object_f1")
    if curve.empty:
        return None
    return ObjectSection(
        add_up_counts(subject.table, subject.averager),
        _build_chart(subject, rates.assign(value=rates["rate"]), bins),
        _build_chart(
            subject, curve.assign(value=curve["object_f1"]), [f"{x:g}" for x in curve["iou"]]
        ),
        [
            conclude(results.compare_objects(*two, group=group), group)
            for two in combinations(subject.models, 2)
        ],
    )


def _build_chart(subject: Subject, rows: pd.DataFrame, ticks: list[str]) -> Chart:
    places, distinct = pd.factorize(pd.Series(ticks, dtype=object))
    rows, series = rows.assign(tick=places), []
    for order, model in enumerate(subject.models):
        own = rows[rows["model"] == model]
        # The models stand side by side, so that no interval hides another.
        aside = 0.3 * ((order + 0.5) / len(subject.models) - 0.5) if "low" in rows else 0
        across = (100 * (own["tick"] + 0.5 + aside) / len(distinct)).round(2)
        if len(own):
            colour = get_model_colour(model, subject.info.models)
            series.append(Series(model, colour, own.assign(x=across).to_dict("records")))
    return Chart(list(distinct), series)
