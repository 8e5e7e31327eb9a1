"""The paper's figure of scores: a strip per label and model, with every case as a point."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, groupby
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from segviz.core.arrays import Array
from segviz.core.pair import Status
from segviz.formatting.numbers import format_count
from segviz.report import captions
from segviz.report.figure_style import (
    COLUMN,
    FONT_SIZE,
    TEXT_LINE,
    Drawing,
    add_legend,
    wrap_name,
)
from segviz.report.paper import Line, build_lines
from segviz.report.subject import Subject
from segviz.stats.summary import IN_ONE_MASK
from segviz.viz.palette import MISSED, MODEL_COLOURS, SPURIOUS, get_model_colour

_TALLEST = 5.6  # of the strips on one page, which leaves room for the legend and the caption
_THINNEST, _THICKEST = 0.095, 0.24  # of one strip
_WIDEST_NAME = 1.65
_MARKERS = "os^*"  # from the seventh model on, the colours repeat
_EMPTY_MARKS: dict[str, dict[str, Any]] = {
    Status.MISSED: {"marker": "X", "markerfacecolor": MISSED},
    Status.SPURIOUS: {"marker": "D", "markerfacecolor": SPURIOUS},
}


@dataclass(frozen=True)
class _Scale:
    """The finite scores lie from ``low`` to ``high``. Infinite ones stand beyond a gap."""

    low: float
    high: float
    infinities: list[float]

    @classmethod
    def of(cls, scores: Array, ends: Sequence[float]) -> "_Scale":
        finite = [*scores[np.isfinite(scores)], *filter(math.isfinite, ends)] or [0]
        low, high = min(finite), max(finite)
        return cls(low, high if high > low else low + 1, sorted(set(scores[np.isinf(scores)])))

    def place(self, scores: Array | Sequence[float]) -> Array:
        gap = 0.18 * (self.high - self.low)
        return np.clip(scores, self.low - gap, self.high + gap)

    def draw(self, axes: Axes) -> None:
        margin = 0.05 * (self.high - self.low)
        ticks = np.asarray(MaxNLocator(4, steps=[1, 2, 5]).tick_values(self.low, self.high))
        ticks = np.r_[ticks[(ticks > self.low - margin) & (ticks < self.high + margin)]]
        ticks = np.r_[ticks.round(12) + 0.0, self.infinities]
        names = [f"{tick:g}".replace("inf", "∞").replace("-", "−") for tick in ticks]
        axes.set_xticks(self.place(ticks), names)
        ends = self.place([self.low, self.high, *self.infinities])
        axes.set_xlim(ends.min() - margin, ends.max() + margin)
        for infinity in self.infinities:
            edge = self.high if infinity > 0 else self.low
            axes.axvline((edge + self.place([infinity])[0]) / 2, color="0.3", lw=0.5, ls=":")


def draw_scores(subject: Subject) -> Iterator[Drawing]:
    column, metric = subject.metric, subject.metrics[subject.metric]
    rows = subject.scored_rows
    lines = [x for x in build_lines(subject, [column]) if x.label is not None]
    bands = [list(own) for _, own in groupby(lines, attrgetter("label"))]
    bands = [band for band in bands if any(line.counts["n"] for line in band)]
    strip = float(np.clip(3 / sum(map(len, bands)), _THINNEST, _THICKEST))
    scale = _Scale.of(rows[column].to_numpy(float), [metric.best])
    caption = _write_caption(subject, rows, lines)
    for number, page in enumerate(_fill_pages(bands, strip), 1):
        figure = _draw_page(subject, rows, page, strip, scale)
        if number == 1:
            yield Drawing("scores", figure, caption)
        else:
            yield Drawing(f"scores-{number}", figure, "Further labels, as in the previous figure.")


def _measure_band(band: Sequence[Line], strip: float) -> float:
    name = wrap_name(band[0].structure, _WIDEST_NAME)
    return max(strip * len(band), TEXT_LINE * len(name)) + 0.02 * len(band[:3])


def _fill_pages(bands: Sequence[list[Line]], strip: float) -> list[list[list[Line]]]:
    """Share the labels evenly among as few pages as hold them."""
    bottoms = np.cumsum([_measure_band(band, strip) for band in bands])
    count = math.ceil(bottoms[-1] / _TALLEST)
    pages = np.ceil(bottoms / bottoms[-1] * count)
    return [list(compress(bands, pages == page)) for page in np.unique(pages)]


def _draw_page(
    subject: Subject, rows: pd.DataFrame, bands: Sequence[list[Line]], strip: float, scale: _Scale
) -> Figure:
    figure = Figure((COLUMN, 1))
    axes = figure.add_subplot()
    edges = np.cumsum([0, *(_measure_band(band, strip) for band in bands)])
    middles, counts = (edges[:-1] + edges[1:]) / 2, {}
    for index, band in enumerate(bands):
        if not index % 2 and len(bands) > 1:
            axes.axhspan(edges[index], edges[index + 1], color="0.95", lw=0, zorder=0)
        of_label = rows[rows["label"] == band[0].label]
        for order, line in enumerate(band):
            y = middles[index] + strip * (order - (len(band) - 1) / 2)
            own = of_label[of_label["model"] == line.full_model]
            _draw_strip(axes, subject, own, line, (y, strip), scale)
            if line.counts["missed"] or line.counts["spurious"]:
                counts[y] = "{missed} / {spurious}".format(**line.counts)
    names = ["\n".join(wrap_name(band[0].structure, _WIDEST_NAME)) for band in bands]
    axes.set_yticks(middles, names)
    axes.set_ylim(edges[-1], 0)
    axes.set_xlabel("\n".join(wrap_name(subject.info.name_metric(subject.metric), 1.4)))
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.grid(axis="x", color="0.85", lw=0.4)
    axes.set_axisbelow(True)
    scale.draw(axes)
    if counts:  # their marks may hide each other
        margin = axes.secondary_yaxis("right")
        margin.set_yticks(list(counts), list(counts.values()), fontsize=FONT_SIZE - 1)
        margin.spines["right"].set_visible(False)
    _fit(figure, axes, edges[-1], add_legend(figure, _list_legend(subject, rows)))
    return figure


def _fit(figure: Figure, axes: Axes, height: float, legend_height: float) -> None:
    """Give the strips their height, and the text around them the room that it needs."""
    inner, outer = axes.get_window_extent(), axes.get_tightbbox() or axes.get_window_extent()
    left, bottom, right = (
        overhang / figure.dpi + 0.04
        for overhang in (inner.x0 - outer.x0, inner.y0 - outer.y0, outer.x1 - inner.x1)
    )
    total = bottom + height + legend_height + 0.04
    figure.set_figheight(total)
    axes.set_position((left / COLUMN, bottom / total, 1 - (left + right) / COLUMN, height / total))


def _draw_strip(
    axes: Axes,
    subject: Subject,
    rows: pd.DataFrame,
    line: Line,
    extent: tuple[float, float],
    scale: _Scale,
) -> None:
    middle, height = extent
    x, status = scale.place(rows[subject.metric].to_numpy(float)), rows["status"].to_numpy()
    spread = np.random.default_rng(0).permutation(np.linspace(-0.4, 0.4, len(rows) + 2)[1:-1])
    y, is_usual = middle + height * spread, ~np.isin(status, IN_ONE_MASK)
    if line.cells[0].n > 1:
        # A few points are drawn over the lines. Many would hide them.
        found, layer = line.cells[0].found, 3 if len(rows) > 8 else 1.8
        axes.plot(scale.place([found.low, found.high]), [middle] * 2, "k", lw=0.7, zorder=layer)
        tick = middle + height * np.array([-0.36, 0.36])
        axes.plot(scale.place([found.value] * 2), tick, "k", lw=1, zorder=layer)
    style = _mark_model(subject, line.full_model)
    if len(rows) > 40:
        style |= {"markersize": 1.8, "alpha": 0.6}
    axes.plot(x[is_usual], y[is_usual], **style)
    for kind in _EMPTY_MARKS:
        axes.plot(x[status == kind], y[status == kind], zorder=4, **_mark_empty(kind))


def _mark_model(subject: Subject, model: str) -> dict[str, Any]:
    models = subject.info.segmenters
    return {
        "linestyle": "",
        "marker": _MARKERS[models.index(model) // len(MODEL_COLOURS) % len(_MARKERS)],
        "color": get_model_colour(model, models),
        "markersize": 3,
        "markeredgewidth": 0,
        "alpha": 0.85,
    }


def _mark_empty(status: str) -> dict[str, Any]:
    size = 4.5 if status == Status.MISSED else 3.2
    outline = {"markeredgecolor": "black", "markeredgewidth": 0.3}
    return {"linestyle": "", "markersize": size, **outline, **_EMPTY_MARKS[status]}


def _list_legend(subject: Subject, rows: pd.DataFrame) -> list[tuple[str, Artist]]:
    styles: list[tuple[str, dict[str, Any]]] = [
        (subject.shorten(model), _mark_model(subject, model) | {"markersize": 4.5})
        for model in rows["model"].unique()
    ]
    styles += [(x.capitalize(), _mark_empty(x)) for x in _EMPTY_MARKS if rows["status"].eq(x).any()]
    return [(name, Line2D([], [], **style)) for name, style in styles]


def _write_caption(subject: Subject, rows: pd.DataFrame, lines: Sequence[Line]) -> str:
    column, cells = subject.metric, [line.cells[0] for line in lines if line.cells[0].n > 1]
    sentences = [captions.introduce(subject, [column]), "Each point is one structure in one case."]
    if cells:
        centre = "mean"
        if subject.averager.average.adapt_to(subject.metrics[column]) == "pooled":
            centre = "score of the counts added over all cases"
        if any(cell.by_median for cell in cells):
            centre += " (the median for a label with an infinite score)"
        sentences.append(f"The black tick is the {centre}.")
    if any(cell.interval for cell in cells):
        sentences.append(f"The black line is its {captions.name_interval(subject)}.")
    if rows["status"].isin(IN_ONE_MASK).any():
        sentences.append(
            "Numbers on the right count the missed structures (in the reference only) / the "
            "spurious ones (in the prediction only)."
        )
    if np.isinf(rows[column]).any():
        sentences.append("Infinite scores stand beyond the dotted line.")
    if undefined := int(rows[column].isna().sum()):
        verb = "is" if undefined == 1 else "are"
        sentences.append(f"{format_count(undefined, 'undefined score')} {verb} not drawn.")
    return captions.complete(subject, sentences, [column])
