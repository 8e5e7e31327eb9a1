"""The report's summary: the paper's table, and each case as a point."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from segviz.report import paper
from segviz.report.subject import Subject
from segviz.stats.summary import select_scored
from segviz.viz.palette import get_model_colour

_MOST_POINTS = 400


def build_summary_section(subject: Subject) -> dict[str, Any]:
    lines = paper.build_lines(subject)
    caption = paper.write_caption(subject, lines)
    counts = {column for column, metric in subject.metrics.items() if metric.is_count}
    return {
        "lines": lines,
        "caption": caption,
        "strips": list(_build_strips(subject)),
        "totalled": counts - {subject.metric},  # the section on objects adds these up
    }


def _build_strips(subject: Subject) -> Iterator[dict[str, Any]]:
    """Give each row's place from 0 to 1 along the metric; of very many, evenly by rank."""
    metric = subject.metric
    rows = select_scored(subject.shared_rows).dropna(subset=metric)
    finite = rows[metric][np.isfinite(rows[metric])].to_numpy()
    low, high = finite.min(initial=0), finite.max(initial=1)
    for (label, model), own in rows.groupby(["label", "model"], sort=False):
        values = np.sort(own[metric].to_numpy())
        places = (values[:: len(values) // _MOST_POINTS + 1].clip(low, high) - low) / (high - low)
        yield {
            "label": label,
            "title": own["name"].max() or f"Label {label}",
            "model": model,
            "colour": get_model_colour(str(model), subject.info.models),
            "points": zip(
                places.round(4), np.random.default_rng(0).integers(4, 17, len(places)), strict=True
            ),
            "range": (low, high),
        }
