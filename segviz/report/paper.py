"""The paper's table: means with intervals, and how many were missed."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segviz.core.arrays import Array
from segviz.core.pair import Status
from segviz.formatting.tables import to_csv
from segviz.formatting.text import escape_controls
from segviz.report import captions
from segviz.report.subject import Subject
from segviz.results import Results
from segviz.scoring.average import Average
from segviz.stats.bootstrap import Estimate, estimate_centre
from segviz.stats.summary import select_foreground, select_scored

MEDIAN_MARK = "†"


@dataclass(frozen=True)
class Cell:
    found: Estimate
    by_median: bool
    mean: float
    digits: int
    n: int  # the rows in which the score is defined

    @property
    def centre(self) -> str:
        centre = self._format(self.found.value)
        if not self.by_median:
            return centre
        # A median overlooks the outliers that a mean shows.
        mean = f" ({self._format(self.mean)})" if math.isfinite(self.mean) else ""
        return f"{centre}{MEDIAN_MARK}{mean}"

    @property
    def interval(self) -> str:
        low, high = self.found.low, self.found.high
        return "" if math.isnan(low) else f"[{self._format(low)}, {self._format(high)}]"

    def _format(self, value: float) -> str:
        return f"{value:.{self.digits}f}".replace("-", "−").replace("inf", "∞").replace("nan", "–")


@dataclass(frozen=True)
class Line:
    """``label`` is None for all labels together. ``structure`` and ``model`` are as printed."""

    label: int | None
    full_model: str
    structure: str
    model: str
    counts: dict[str, int]
    cells: Sequence[Cell]

    def list_details(self) -> list[str]:
        """Give what stands under each score: its interval, and its own n if that differs."""
        return [
            f"{cell.interval} n = {cell.n}".strip() if cell.n != self.counts["n"] else cell.interval
            for cell in self.cells
        ]


def build_lines(subject: Subject, columns: Sequence[str] | None = None) -> list[Line]:
    """Give a line per label and model, with a cell for each of the ``columns``, or for all."""
    averager = subject.averager
    rows = averager.absent_rows.restore(subject.shared_rows)
    parts = [
        (own["label"].tolist()[0], own["name"].max() or f"Label {label}", own)
        for label, own in rows.groupby("label")
    ]
    foreground = select_foreground(rows, subject.results.table)
    if foreground["label"].nunique() > 1:
        parts.append((None, "All labels", foreground))
    digits = {
        column: _choose_digits(rows[column].to_numpy()) if metric.is_length or metric.is_size else 3
        for column, metric in subject.metrics.items()
    }

    def build_cells(own: pd.DataFrame, everyone: pd.DataFrame) -> Iterator[Cell]:
        for column in columns or subject.metrics:
            # All models get the same statistic, or a miss would buy the kinder one.
            by_median = bool(np.isinf(everyone[column]).any())
            scored = select_scored(own).dropna(subset=column)
            if by_median:
                values, groups = scored[column].to_numpy(), scored["group"].to_numpy()
                found = estimate_centre(values, groups, by_median=True)
            else:
                found = averager.estimate(own, column)
            n = averager.count_pooled(own, column) if averager.pools_maps(column) else len(scored)
            yield Cell(found, by_median, averager.compute(own, column), digits[column], n)

    return [
        Line(
            label,
            str(model),
            escape_controls(structure),
            escape_controls(subject.shorten(str(model))),
            {"n": len(select_scored(own))}
            | {
                str(status): int((own["status"] == status).sum())
                for status in (Status.MISSED, Status.SPURIOUS)
            },
            list(build_cells(own, everyone)),
        )
        for label, structure, everyone in parts
        for model, own in everyone.groupby("model", sort=False)
    ]


def write_caption(subject: Subject, lines: Sequence[Line]) -> str:
    columns, cells = list(subject.metrics), [cell for line in lines for cell in line.cells]
    sentences = [captions.introduce(subject, columns), captions.describe_average(subject)]
    if any(cell.interval for cell in cells):
        sentences.append(f"Brackets give the {captions.name_interval(subject)}.")
    if cells:
        sentences.append("The count n is the number of structures scored.")
    if any(line.counts["missed"] or line.counts["spurious"] for line in lines):
        sentences.append(
            "It includes those that were missed (in the reference only) or spurious (in the "
            "prediction only)."
        )
    elif cells:
        sentences.append("No label was wholly missed or spurious in any case.")
    if medians := [cell for cell in cells if cell.by_median]:
        has_means = any(math.isfinite(cell.mean) for cell in medians)
        means = "; a finite mean follows in parentheses" if has_means else ""
        sentences.append(f"{MEDIAN_MARK}Median, as some scores are infinite{means}.")
    return captions.complete(subject, [*sentences, *captions.describe_undefined(subject)], columns)


def markdown(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
) -> str:
    """Write the paper's table, with intervals and counts of misses, as Markdown.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.
    models, metric : optional
        As in :func:`html`.

    Returns
    -------
    str
        The table, followed by its caption.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> print(sv.report.markdown(results).splitlines()[2])
    | Label 1 | prediction | 1 | 0 | 0 | 0.500 |
    """
    subject = Subject.of(results, group, models, metric)
    found = build_lines(subject)
    heads = [
        "Structure",
        "Model",
        "n",
        "Missed",
        "Spurious",
        *map(subject.info.name_metric, subject.metrics),
    ]
    rows = [
        list(map(_escape_markdown, heads)),
        ["---"] * 2 + ["---:"] * (len(heads) - 2),
        *(
            [
                _escape_markdown(line.structure),
                _escape_markdown(line.model),
                *map(str, line.counts.values()),
                *(
                    f"{cell.centre} {detail}".strip()
                    for cell, detail in zip(line.cells, line.list_details(), strict=True)
                ),
            ]
            for line in found
        ),
    ]
    return (
        "".join(f"| {' | '.join(row)} |\n" for row in rows)
        + f"\n{_escape_markdown(write_caption(subject, found))}\n"
    )


def csv(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
) -> str:
    """Write the paper's table as CSV, at full precision.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.
    models, metric : optional
        As in :func:`html`.

    Returns
    -------
    str
        One line per structure and model. The last columns name the reference and the settings, and
        count the model's cases whose inputs have changed since scoring.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> print(sv.report.csv(results).splitlines()[1][:48])
    Label 1,prediction,1,0,0,0.5,,,mean,0.5,1,arrays
    """
    subject = Subject.of(results, group, models, metric)
    scored = select_scored(subject.shared_rows)
    incomplete = {
        name
        for name in subject.metrics
        if scored[name].isna().any() or subject.averager.pools_maps(name)
    }

    def name_mean(column: str) -> str:
        average = results.info.averager.average.adapt_to(results.info.metrics[column])
        return "mean" if average is Average.ROWS else f"mean ({average})"

    def list_cells(line: Line) -> Iterator[tuple[str, object]]:
        for name, cell in zip(subject.metrics, line.cells, strict=True):
            yield from {
                name: cell.found.value,
                f"{name} low": cell.found.low,
                f"{name} high": cell.found.high,
            }.items()
            yield f"{name} statistic", "median" if cell.by_median else name_mean(name)
            yield f"{name} mean", cell.mean
            if name in incomplete:
                yield f"{name} n", cell.n

    rows = [
        {"structure": line.structure, "model": line.model, **line.counts, **dict(list_cells(line))}
        for line in build_lines(subject)
    ]
    names = [escape_controls(subject.shorten(model)) for model in subject.models]
    changed = Counter(names[subject.models.index(model)] for model, _ in subject.changed)
    # A CSV has no caption, so even a table without scores has rows that name the inputs.
    table = pd.DataFrame(rows or [{"structure": "", "model": name, "n": 0} for name in names])
    table["shared cases"] = len(subject.averager.coverage.shared)
    table["reference"], table["settings"] = subject.reference, subject.settings
    table["changed cases"] = [changed[name] for name in table["model"]]
    return to_csv(table)


def _choose_digits(distances: Array) -> int:
    """Choose two decimals, or three digits of a typical distance."""
    typical = distances[np.isfinite(distances) & (distances > 0)]
    return max(2, 2 - math.floor(math.log10(np.median(typical)))) if len(typical) else 2


def _escape_markdown(text: str) -> str:
    return re.sub(
        r"[\\`*_\[\]|~$!#@]|:(?=//)",
        r"\\\g<0>",
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"),
    )
