"""``segviz score``."""

from enum import StrEnum
from typing import Annotated

import typer

from segviz.analysis.api import score_pair
from segviz.analysis.results import Results
from segviz.analysis.scoring import Scoring
from segviz.cli import options, terminal
from segviz.io.options import Reading
from segviz.io.sources import distinct_names


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


@options.with_reading_options
def score(
    reference: Annotated[str, typer.Argument(metavar="REF", help="The reference mask.")],
    predictions: Annotated[
        list[str], typer.Argument(metavar="PRED...", help="One mask per model.")
    ],
    *,
    tau: options.Tau = None,
    metrics: options.Metrics = None,
    format: Annotated[
        Format, typer.Option(help="CSV and JSON carry full precision.")
    ] = Format.TABLE,
    smooth: options.Smooth = 0,
    include_background: options.IncludeBackground = False,
    reading: Reading,
) -> None:
    """Score predictions against a reference, one row per label."""
    scoring = Scoring.of(metrics or None, options.joined(tau), smooth, include_background)
    results = score_pair(reference, distinct_names(predictions), scoring, reading)
    for note in results.notes:
        terminal.say(f"note: {note}")
    if format is Format.TABLE:
        _show(results)
    else:
        print(results.to_csv() if format is Format.CSV else f"{results.to_json()}\n", end="")


def _show(results: Results) -> None:
    table = results.table.drop(columns="notes")
    constant = [name for name in ("model", "case") if table[name].nunique() == 1]
    terminal.show(table.drop(columns=constant))
    if len(table) > 1:
        print()
        terminal.show(results.summary().drop(columns=constant, errors="ignore"))
