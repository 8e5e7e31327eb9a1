"""The paper's table: means with intervals, and how many were missed."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from segviz.core.arrays import Array
from segviz.core.pair import Status
from segviz.formatting.tables import to_csv
from segviz.formatting.text import escape_controls
from segviz.report.privacy import make_path_scrubber
from segviz.results import Results
from segviz.scoring.average import Average
from segviz.stats.bootstrap import Estimate, estimate_centre
from segviz.stats.paired import assign_groups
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


def build_lines(results: Results, group: str | None = None) -> list[Line]:
    rows, scrub = assign_groups(results.table, group), make_path_scrubber(results)
    averager = results.info.averager
    parts = [(own["name"].max() or f"Label {label}", own) for label, own in rows.groupby("label")]
    foreground = select_foreground(rows, rows)
    if foreground["label"].nunique() > 1:
        parts.append(("All labels", foreground))
    digits = {
        column: _choose_digits(rows[column].to_numpy())
        if results.info.get_metric(column).is_length
        else 3
        for column in results.info.metrics
    }

    def build_cells(own: pd.DataFrame, everyone: pd.DataFrame) -> Iterator[Cell]:
        for column in results.info.metrics:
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
            escape_controls(scrub(str(model))),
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


def write_caption(results: Results, found: Sequence[Line]) -> str:
    scrub, info = make_path_scrubber(results), results.info
    sentences = [
        "Means with 95% bootstrap intervals. Missed and spurious structures are included.",
        info.averager.describe(),
    ]
    if any(cell.by_median for line in found for cell in line.cells):
        sentences.append(
            f"{MEDIAN_MARK}Median of the rows, as a miss makes a mean infinite; a model without "
            "one also has its mean in parentheses."
        )
    scored = select_scored(results.table)
    for column in info.metrics:
        if undefined := int(scored[column].isna().sum()):
            sentences.append(
                f"{info.name_metric(column, with_unit=False)} is undefined in {undefined:,} of "
                f"{len(scored):,} rows, which its means leave out."
            )
    if any(metric.uses_tau and metric.tau is None for metric in info.metrics.values()):
        sentences.append(f"Tolerance ({info.unit}): {results.settings['tau']}.")
    coverage = "; ".join(f"{scrub(model)} {info.describe_coverage(model)}" for model in info.models)
    return escape_controls(" ".join([*sentences, f"Cases scored: {coverage}."]))


def latex(results: Results, group: str | None = None) -> str:
    r"""Write the paper's table, with intervals and counts of misses, for LaTeX.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.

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
    found = build_lines(results, group)

    def write_rows(leading: list[str], tops: Iterable[str], bottoms: Iterable[str]) -> list[str]:
        small = [rf"\scriptsize {_escape_latex(each)}" for each in bottoms]
        return [
            " & ".join([*leading, *map(_escape_latex, tops)]) + r" \\[-2pt]",
            " & ".join([*[""] * len(leading), *small]) + r" \\",
        ]

    info = results.info
    titles = [info.name_metric(column, with_unit=False) for column in info.metrics]
    units = [f"({info.unit})" if metric.is_length else "" for metric in info.metrics.values()]
    head = write_rows(["Model", "$n$"], ["Missed", *titles], ["/ spurious", *units])
    body = []
    for structure, own in groupby(found, lambda line: line.structure):
        name = rf"\textit{{{_escape_latex(structure)}}}"
        body += [r"\midrule", rf"\multicolumn{{{len(titles) + 3}}}{{l}}{{{name}}} \\"]
        for line in own:
            counts = str(line.counts["n"]), "{missed} / {spurious}".format(**line.counts)
            centres, intervals = zip(
                *((cell.centre, cell.interval) for cell in line.cells), strict=True
            )
            body += write_rows([_escape_latex(line.model), *counts], centres, intervals)
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table*}",
            r"\centering\small\setlength{\tabcolsep}{2.5pt}",
            rf"\caption{{{_escape_latex(write_caption(results, found))}}}\smallskip",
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


def markdown(results: Results, group: str | None = None) -> str:
    """Write the paper's table, with intervals and counts of misses, as Markdown.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.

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
    found = build_lines(results, group)
    heads = [
        "Structure",
        "Model",
        "n",
        "Missed",
        "Spurious",
        *map(results.info.name_metric, results.info.metrics),
    ]
    rows = [
        list(map(_escape_markdown, heads)),
        ["---"] * 2 + ["---:"] * (len(heads) - 2),
        *(
            [
                _escape_markdown(line.structure),
                _escape_markdown(line.model),
                *map(str, line.counts.values()),
                *(f"{cell.centre} {cell.interval}".strip() for cell in line.cells),
            ]
            for line in found
        ),
    ]
    return (
        "".join(f"| {' | '.join(row)} |\n" for row in rows)
        + f"\n{_escape_markdown(write_caption(results, found))}\n"
    )


def csv(results: Results, group: str | None = None) -> str:
    """Write the paper's table as CSV, at full precision.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.

    Returns
    -------
    str
        One line per structure and model.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> print(sv.report.csv(results).splitlines()[1])
    Label 1,prediction,1,0,0,0.5,,,mean,0.5
    """

    scored = select_scored(results.table)
    incomplete = {name for name in results.info.metrics if scored[name].isna().any()}

    def name_mean(column: str) -> str:
        average = results.info.averager.average.adapt_to(results.info.metrics[column])
        return "mean" if average is Average.ROWS else f"mean ({average})"

    def list_cells(line: Line) -> Iterator[tuple[str, object]]:
        for name, cell in zip(results.info.metrics, line.cells, strict=True):
            yield from {
                name: cell.found.value,
                f"{name} low": cell.found.low,
                f"{name} high": cell.found.high,
            }.items()
            yield f"{name} statistic", "median" if cell.by_median else name_mean(name)
            yield f"{name} mean", cell.mean
            if name in incomplete:
                yield f"{name} n", cell.n

    return to_csv(
        pd.DataFrame(
            {
                "structure": line.structure,
                "model": line.model,
                **line.counts,
                **dict(list_cells(line)),
            }
            for line in build_lines(results, group)
        )
    )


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
