"""Tables and progress bars, through Rich."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar
from rich.text import Text

from segviz import formatting
from segviz.cli.terminal.columns import fit_table, wrap
from segviz.cli.terminal.lines import say
from segviz.core.progress import Progress
from segviz.formatting.text import escape_controls

if TYPE_CHECKING:
    import pandas as pd

_LOG_EVERY = 10  # seconds


def show_table(
    table: "pd.DataFrame", *, title: str = "", legend: str = "", is_aside: bool = False
) -> None:
    """Print a table between its title and its legend. An aside goes to standard error."""
    cells = formatting.format_cells(table)
    # Rich's own tables take a millisecond a row, and a cohort may have 100,000.
    blocks = fit_table({str(name): cells[name].tolist() for name in cells})
    # A narrow terminal may wrap a line, but must never cut a number short.
    console = Console(width=10_000, stderr=is_aside)
    write = partial(print, sep="\n", file=console.file, flush=True)
    if title:
        write("", *wrap(escape_controls(title)))
    for block in blocks:
        if block is not blocks[0]:
            write()
        console.print(Text(block.header, "bold"))
        write(("-" if console.options.ascii_only else "─") * cell_len(block.header), *block.lines)
    if legend:
        write(*wrap(escape_controls(legend)))


def show_text(text: str) -> None:
    """Print a paragraph as wide as the tables."""
    print(*wrap(escape_controls(text)), sep="\n", flush=True)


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
