"""The title and the legend that the figures of a slice and of a whole volume share."""

import html
from typing import Any

from segviz.core.pair import RegionPair
from segviz.formatting.numbers import format_amount, format_count
from segviz.metrics.base import Evidence, Metric
from segviz.viz.legends import Legend
from segviz.viz.palette import BACKDROP, CATEGORIES, Code


def counts_corners(metric: Metric) -> bool:
    return metric.evidence == Evidence.SURFACES and not metric.counts_voxels


def name_row(legend: Legend, metric: Metric, code: Code, here: float | None = None) -> str:
    """A category with its total over the whole mask, and with the part that is in the slice."""
    is_measure = counts_corners(metric) or metric.evidence == Evidence.PATHS
    is_measure |= not float(legend.totals.get(code, 0)).is_integer()

    def format_total(total: float) -> str:
        return format_amount(total if is_measure else round(total))

    name = legend.labels.get(code, CATEGORIES[code].label)
    if metric.evidence == Evidence.OBJECTS:
        name += f": {format_count(int(legend.totals[code]), 'object')}"
    elif code in legend.totals:
        name += f": {format_total(legend.totals[code])} {legend.counted_in}"
        if here is not None:
            name += f" ({format_total(here)} here)"
    return html.escape(name, quote=False)


def lay_out_frame(pair: RegionPair, title: str, remark: str) -> dict[str, Any]:
    subtitle = f"Label {pair.label}"
    if pair.name:
        subtitle += f", {html.escape(pair.name)}"
    if remark:
        subtitle += f"; {remark}"
    return {
        "title": {"text": html.escape(title), "subtitle": {"text": subtitle}},
        "template": "plotly_dark",
        "paper_bgcolor": BACKDROP,
        "plot_bgcolor": BACKDROP,
        "height": 620,
        "showlegend": True,
        "legend": {"itemsizing": "constant"},
    }
