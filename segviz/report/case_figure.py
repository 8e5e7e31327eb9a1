"""The paper's grid of cases by models, with the overlay of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from segviz.core.case import Image
from segviz.core.errors import InputError
from segviz.core.pair import RegionPair, Status
from segviz.metrics.base import Evidence
from segviz.metrics.tolerance import Tolerances
from segviz.report import captions
from segviz.report.figure_style import (
    COLUMN,
    TEXT_LINE,
    TWO_COLUMNS,
    Drawing,
    add_legend,
    wrap_name,
)
from segviz.report.review_sections import list_colours
from segviz.report.subject import Subject
from segviz.stats.examples import Example, choose_examples
from segviz.stats.summary import IN_ONE_MASK
from segviz.viz.legends import can_draw
from segviz.viz.palette import BACKDROP, CATEGORIES, Code
from segviz.viz.paths import PATH_LABELS
from segviz.viz.side_by_side import SideBySide, paint_paths_side_by_side, paint_side_by_side

_MOST_IN_COLUMN = 3  # models
_TALLEST = 4.3  # of all rows' pictures together
_GAP, _DPI = 0.03, 450


@dataclass(frozen=True)
class _Row:
    heading: str
    view: SideBySide | None  # None if the masks are not at hand
    scores: list[str]


def draw_cases(subject: Subject) -> Iterator[Drawing]:
    metric = subject.metrics[subject.metric]
    examples = choose_examples(subject.shared_rows, subject.metric, metric)
    if metric.is_size or not examples:  # no case is best or worst by its volume
        return
    models = [model for model in subject.models if subject.info.scored_cases[model]]
    width = COLUMN if len(models) <= _MOST_IN_COLUMN else TWO_COLUMNS
    pitch = (width + _GAP) / (len(models) + 1)
    rows = []
    for done, example in enumerate(examples):
        subject.progress(done / len(examples), "Drawing the cases")
        rows.append(_build_row(subject, models, example, round(pitch * _DPI)))
    figure = Figure((width, 1))
    _lay_out(figure, subject, ["Reference", *map(subject.shorten, models)], rows, pitch)
    yield Drawing("cases", figure, _write_caption(subject, examples, rows, len(models)))


def _build_row(subject: Subject, models: list[str], example: Example, side: int) -> _Row:
    table, column = subject.shared_rows, subject.metric
    own = table[(table["case"] == example.case) & (table["label"] == example.label)]
    scores = {}
    for row in own.to_dict("records"):
        score = subject.info.format_score(column, row[column])
        scores[row["model"]] = score.replace("nan", "–").replace("inf", "∞").replace("-", "−")
        if row["status"] in (*IN_ONE_MASK, Status.ABSENT):
            scores[row["model"]] = str(row["status"])
    place = [example.case]
    if table["label"].nunique() > 1 or own["name"].max():
        place.append(own["name"].max() or f"label {example.label}")
    try:
        opened = [
            subject.results.open_case(example.case, model, with_image=subject.with_images)
            for model in models
        ]
        pairs = [each.pair(example.label) for each in opened]
        view = _paint_pairs(subject, pairs, opened[0].image, side)
    except InputError:
        view = None
    place.append(view.place if view else "the masks cannot be drawn")
    heading = ": ".join(filter(None, [example.rank.capitalize(), ", ".join(filter(None, place))]))
    return _Row(heading, view, [scores.get(model, str(Status.ABSENT)) for model in models])


def _paint_pairs(
    subject: Subject, pairs: Sequence[RegionPair], image: Image | None, side: int
) -> SideBySide:
    metric = subject.metrics[subject.metric]
    if metric.evidence == Evidence.PATHS and all(can_draw(pair, metric) for pair in pairs):
        tau = metric.tau
        if tau is None:
            tau = Tolerances.of(subject.results.settings["tau"]).find_tau(pairs[0])
        if tau is not None:
            return paint_paths_side_by_side(pairs, image, metric.with_tau(tau), side)
    return paint_side_by_side(pairs, image, subject.info.object_metric, side)


def _lay_out(
    figure: Figure, subject: Subject, titles: list[str], rows: list[_Row], pitch: float
) -> None:
    """Work down from the top, in inches, on one axes that covers the figure."""
    axes, width, side = figure.add_axes((0, 0, 1, 1)), figure.get_figwidth(), pitch - _GAP
    centres = pitch * np.arange(len(titles)) + side / 2
    y = add_legend(figure, _list_legend(subject, rows)) + _GAP
    wrapped = [wrap_name(title, 0.8 * side) for title in titles]  # bold type is wider
    y += TEXT_LINE * max(map(len, wrapped))
    for x, title in zip(centres, wrapped, strict=True):
        axes.text(x, y, "\n".join(title), ha="center", va="bottom", weight="bold")
    for row in rows:
        heading = wrap_name(row.heading, 0.95 * width)
        y += TEXT_LINE * len(heading) + 2 * _GAP
        axes.text(0.01, y - 0.01, "\n".join(heading), va="bottom")
        if row.view:
            down, across = row.view.pictures[0].shape[:2]
            height = min(side, side * down / across, _TALLEST / len(rows))
            half = height * across / down / 2
            for x, picture in zip(centres, row.view.pictures, strict=True):
                tile = Rectangle((x - side / 2, y), side, height, color=BACKDROP, lw=0, zorder=-1)
                axes.add_patch(tile)
                extent = x - half, x + half, y + height, y
                axes.imshow(picture, extent=extent, interpolation="none", aspect="auto")
            y += height
        for x, score in zip(centres[1:], row.scores, strict=True):
            axes.text(x, y + 0.02, score, ha="center", va="top")
        y += TEXT_LINE
    figure.set_figheight(y + _GAP)
    axes.set(xlim=(0, width), ylim=(y + _GAP, 0))
    axes.set_axis_off()


def _list_legend(subject: Subject, rows: list[_Row]) -> list[tuple[str, Artist]]:
    has_paths = {row.view.has_paths for row in rows if row.view}
    categories = [] if has_paths == {True} else list_colours(subject)
    if True in has_paths:
        categories.append(CATEGORIES[Code.PREDICTION])
        categories += [replace(CATEGORIES[code], label=x) for code, x in PATH_LABELS.items()]
    if any(row.view and row.view.has_ignored for row in rows):
        categories.append(CATEGORIES[Code.IGNORED])
    return [(each.label, Patch(facecolor=each.colour, ec="black", lw=0.3)) for each in categories]


def _write_caption(subject: Subject, examples: list[Example], rows: list[_Row], models: int) -> str:
    column = subject.metric
    sentences = [
        f"Predictions against the reference, each with {subject.spell_metric(column)} below it."
    ]
    if (total := examples[0].total) > 1:
        title = subject.info.name_metric(column, with_unit=False)
        ranked = f"{total:,} cases"
        if subject.shared_rows["label"].nunique() > 1:
            ranked = f"{total:,} structures of all cases"
        if (subject.shared_rows["status"] == Status.BOTH_EMPTY).any():
            ranked += " with something to draw"
        by = f"the mean {title} of the {models} models" if models > 1 else title
        if subject.metrics[column].is_signed:
            by += ", without its sign"
        if subject.shared_rows["status"].isin(IN_ONE_MASK).any():
            by += ", with missed and spurious structures last"
        shown = "all of them"
        if total > len(examples):
            shown = "the best, the three quartiles and the worst"
        sentences.append(
            f"The rows were chosen by rule: the {ranked} were ranked by {by}, and the figure shows "
            f"{shown}."
        )
    if any(row.view and row.view.is_slice for row in rows):
        summed = ", summed over the models" if models > 1 else ""
        has_paths = any(row.view and row.view.has_paths for row in rows)
        most = "outline to redraw" if has_paths else "wrong voxels"
        sentences.append(
            f"A slice is the one with the most {most}{summed}; slices are numbered from 0. "
            "Scores are those of the whole volume."
        )
    sentences.append("Pictures are cropped to the structure.")
    return captions.complete(subject, sentences, [column])
