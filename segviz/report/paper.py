"""The paper's table: means with intervals, and how many were missed."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from segviz.core.arrays import Array
from segviz.core.pair import Status
from segviz.formatting.tables import to_csv
from segviz.formatting.text import escape_controls
from segviz.report.subject import Subject
from segviz.results import Results
from segviz.scoring.average import Average
from segviz.stats.bootstrap import Estimate, estimate_centre
from segviz.stats.summary import select_foreground, select_scored

MEDIAN_MARK = "†"
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "−": "$-$",
    "“": "``",
    "”": "''",
    "∞": r"$\infty$",
    MEDIAN_MARK: r"$^\dagger$",
}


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


def build_lines(subject: Subject) -> list[Line]:
    rows, averager = subject.shared_rows, subject.averager
    parts = [(own["name"].max() or f"Label {label}", own) for label, own in rows.groupby("label")]
    foreground = select_foreground(rows, subject.results.table)
    if foreground["label"].nunique() > 1:
        parts.append(("All labels", foreground))
    digits = {
        column: _choose_digits(rows[column].to_numpy()) if metric.is_length else 3
        for column, metric in subject.metrics.items()
    }

    def build_cells(own: pd.DataFrame, everyone: pd.DataFrame) -> Iterator[Cell]:
        for column in subject.metrics:
            # All models get the same statistic, or a miss would buy the kinder one.
            by_median = bool(np.isinf(everyone[column]).any())
            scored = select_scored(own).dropna(subset=column)
            if by_median:
                values, groups = scored[column].to_numpy(), scored["group"].to_numpy()
                found = estimate_centre(values, groups, by_median=True)
            else:
                found = averager.estimate(own, column)
            yield Cell(found, by_median, averager.compute(own, column), digits[column], len(scored))

    return [
        Line(
            escape_controls(structure),
            escape_controls(subject.shorten(str(model))),
            {"n": len(select_scored(own))}
            | {
                str(status): int((own["status"] == status).sum())
                for status in (Status.MISSED, Status.SPURIOUS)
            },
            list(build_cells(own, everyone)),
        )
        for structure, everyone in parts
        for model, own in everyone.groupby("model", sort=False)
    ]


def write_caption(subject: Subject, found: Sequence[Line]) -> str:
    info = subject.info
    sentences = [
        subject.describe_changes(),
        "Means with 95% bootstrap intervals. Missed and spurious structures are included.",
        subject.shorten(subject.averager.describe()),
        subject.describe_tuning(),
    ]
    if any(cell.by_median for line in found for cell in line.cells):
        sentences.append(
            f"{MEDIAN_MARK}Median of the rows, as a miss makes a mean infinite; a model without "
            "one also has its mean in parentheses."
        )
    scored = select_scored(subject.shared_rows)
    for column in subject.metrics:
        if undefined := int(scored[column].isna().sum()):
            sentences.append(
                f"{info.name_metric(column, with_unit=False)} is undefined in {undefined:,} of "
                f"{len(scored):,} rows, which its means leave out."
            )
    if any(metric.uses_tau and metric.tau is None for metric in info.metrics.values()):
        sentences.append(f"Tolerance ({info.unit}): {subject.results.settings['tau']}.")
    counts = (f"{subject.shorten(model)} {subject.count_scored(model)}" for model in subject.models)
    sentences += [f"Cases scored: {'; '.join(counts)}.", subject.describe_inputs()]
    return escape_controls(" ".join(filter(None, sentences)))


def latex(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
) -> str:
    r"""Write the paper's table, with intervals and counts of misses, for LaTeX.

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
        A table that needs the package ``booktabs``.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> print(sv.report.latex(results).splitlines()[0])
    % Needs \usepackage{booktabs}
    """
    subject = Subject.of(results, group, models, metric)
    found = build_lines(subject)

    def write_rows(leading: list[str], tops: Iterable[str], bottoms: Iterable[str]) -> list[str]:
        small = [rf"\scriptsize {_escape_latex(each)}" for each in bottoms]
        return [
            " & ".join([*leading, *map(_escape_latex, tops)]) + r" \\[-2pt]",
            " & ".join([*[""] * len(leading), *small]) + r" \\",
        ]

    info = subject.info
    titles = [info.name_metric(column, with_unit=False) for column in subject.metrics]
    units = [f"({info.unit})" if each.is_length else "" for each in subject.metrics.values()]
    head = write_rows(["Model", "$n$"], ["Missed", *titles], ["/ spurious", *units])
    body = []
    for structure, own in groupby(found, lambda line: line.structure):
        name = rf"\textit{{{_escape_latex(structure)}}}"
        body += [r"\midrule", rf"\multicolumn{{{len(titles) + 3}}}{{l}}{{{name}}} \\"]
        for line in own:
            counts = str(line.counts["n"]), "{missed} / {spurious}".format(**line.counts)
            centres = [cell.centre for cell in line.cells]
            body += write_rows([_escape_latex(line.model), *counts], centres, line.list_details())
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table*}",
            r"\centering\small\setlength{\tabcolsep}{2.5pt}",
            rf"\caption{{{_escape_latex(write_caption(subject, found))}}}\smallskip",
            r"\makebox[\linewidth]{%",
            rf"\begin{{tabular}}{{lrc{'c' * len(titles)}}}",
            r"\toprule",
            *head,
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table*}\n",
        ]
    )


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
    incomplete = {name for name in subject.metrics if scored[name].isna().any()}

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


def _escape_latex(text: str) -> str:
    return "".join(_LATEX.get(sign, sign) for sign in re.sub("-(?=-)", "-\0", text)).replace(
        "\0", "{}"
    )


def _escape_markdown(text: str) -> str:
    return re.sub(
        r"[\\`*_\[\]|~$!#@]|:(?=//)",
        r"\\\g<0>",
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"),
    )
