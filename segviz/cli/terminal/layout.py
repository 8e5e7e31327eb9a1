"""Tables and progress bars, through Rich."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar
from rich.text import Text

from segviz import formatting
from segviz.cli.terminal.lines import say
from segviz.core.progress import Progress
from segviz.formatting.text import escape_controls

if TYPE_CHECKING:
    import pandas as pd

_LOG_EVERY = 10  # seconds
_WORDS = (
    "model",
    "case",
    "name",
    "status",
    "unit",
    "labels",
    "subgroup",
    "metric",
    "source",
    "note",
    "choice",
    "ahead",
    "outcome",
    "failing",
)


def show_table(table: "pd.DataFrame", *, title: str = "", is_aside: bool = False) -> None:
    cells = formatting.format_cells(table)
    # Rich's own tables take a millisecond a row, and a cohort may have 100,000.
    columns = [_pad([str(name), *cells[name].tolist()], is_left=name in _WORDS) for name in cells]
    header, *rows = ["  ".join(row) for row in zip(*columns, strict=True)] or [""]
    # A narrow terminal may wrap a line, but must never cut a number short.
    console = Console(width=10_000, stderr=is_aside)
    if title:
        console.print(Text(f"\n{escape_controls(title)}"))
    console.print(Text(header, "bold"))
    rule = ("-" if console.options.ascii_only else "─") * cell_len(header)
    print(rule, *rows, sep="\n", file=console.file, flush=True)


def _pad(cells: list[str], *, is_left: bool) -> list[str]:
    lengths = list(map(cell_len, cells))
    width = max(lengths)
    gaps = (" " * (width - length) for length in lengths)
    return [x + gap if is_left else gap + x for x, gap in zip(cells, gaps, strict=True)]


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Show a bar on a terminal; in a log, a line now and then."""
    console, said_at = Console(stderr=True), -math.inf
    columns = BarColumn(), TextColumn("{task.description}")
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def report(share: float, text: str) -> None:
            nonlocal said_at
            bar.update(task, completed=share, description=text)
            if not console.is_terminal and time.monotonic() - said_at > _LOG_EVERY:
                say(text)
                said_at = time.monotonic()

        yield report
