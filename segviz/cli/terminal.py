"""Writing to the terminal. Names from files are never taken as markup or control codes."""

import sys
from typing import TYPE_CHECKING

from segviz.analysis.export import printable, readable

if TYPE_CHECKING:
    import pandas as pd

_WORDS = ("model", "case", "name", "status", "unit", "labels")


def say(text: str) -> None:
    """One line on standard error."""
    print(printable(text), file=sys.stderr, flush=True)


def show(table: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = readable(table)
    layout = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in cells:
        layout.add_column(Text(str(name)), justify="left" if name in _WORDS else "right")
    for row in cells.itertuples(index=False):
        layout.add_row(*map(Text, row))
    # A narrow terminal may wrap a line, but must never cut a number short.
    Console(width=10_000).print(layout)
