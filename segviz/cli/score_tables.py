"""The rows and the summaries that ``segviz score`` prints."""

import sys
from typing import TYPE_CHECKING

from segviz.cli import legends, terminal

if TYPE_CHECKING:
    import pandas as pd

    from segviz.results import Results
    from segviz.results.info import RunInfo

_MOST_LEADING_ROWS = 20
_COUNTS = ("missed", "spurious", "absent", "failed")


def is_long(results: "Results") -> bool:
    """Whether the rows would push the summary out of sight, so that it has to come first."""
    return len(results.table) > _MOST_LEADING_ROWS


def show_rows(results: "Results") -> None:
    info, table = results.info, results.table
    total, title, legend = len(table), "", legends.explain_metrics(info)
    hidden = _list_needless_keys(results)
    if is_long(results):
        title, legend = "Per case and label:", ""  # the summary above has the legend
    if len(results.cases) > 1:
        if info.has_one_unit:
            hidden.append("unit")
        scored = table[~table["status"].isin(["absent", "failed"])]
        if len(taus := scored["tau"].unique()) == 1 and taus[0] >= 0 and info.has_one_unit:
            hidden.append("tau")
            legend = f"{legend} tau is {taus[0]:.4g} {info.unit}.".strip()
        # On a screen, the summary would scroll away. A pipe or a file gets every row.
        if is_long(results) and sys.stdout.isatty():
            table = table.head(_MOST_LEADING_ROWS)
            legend = (
                f"These are the first {len(table)} of {total:,} rows. To get them all, redirect "
                f"the output to a file, or give --format csv. {legend}"
            )
    shown = info.round_counts(table).loc[:, :"notes"].drop(columns=["notes", *hidden])
    terminal.show_table(shown, title=title, legend=legend)


def show_summaries(results: "Results") -> None:
    if len(results.table) < 2 and len(results.cases) < 2:
        return
    info, hidden = results.info, [*_list_needless_keys(results), "average"]

    def prepare(summary: "pd.DataFrame") -> "pd.DataFrame":
        return arrange_means(summary.drop(columns=hidden, errors="ignore"), info)

    summary = prepare(results.summary())
    legend = legends.explain_summary(summary.columns)
    if is_long(results):
        legend = f"{legends.explain_metrics(info)} {legend}".strip()
    terminal.show_table(summary, title=info.averager.describe(), legend=legend)
    if "case" not in hidden and results.table["label"].nunique() > 1:
        terminal.show_table(prepare(results.summary(by_label=True)), title="Per label:")
    if info.models and info.observers:
        observers = results.summary(*info.observers).rename(columns={"model": "observer"})
        terminal.show_table(prepare(observers), title="The observers:")


def arrange_means(summary: "pd.DataFrame", info: "RunInfo") -> "pd.DataFrame":
    """Put the means before the medians and the like, and leave out counts that are all zero."""

    def is_detail(heading: str) -> bool:
        score = heading.removesuffix(" low").removesuffix(" high")
        return score not in info.metrics and score.startswith(tuple(f"{x} " for x in info.metrics))

    kept = [name for name in summary.columns if name not in _COUNTS or summary[name].any()]
    return summary[sorted(kept, key=is_detail)]


def _list_needless_keys(results: "Results") -> list[str]:
    table = results.table
    needless = [name for name in ("model", "case") if table[name].nunique() == 1]
    if "label" not in results.info.drop_own_numbers(table):
        needless.append("label")
    return needless
