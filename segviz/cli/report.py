"""``segviz report``."""

from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import segviz
from segviz import api
from segviz.cli import options, subgroups, terminal
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd
from segviz.formatting.seal import is_sealed
from segviz.runs.store import Store


class Format(StrEnum):
    HTML = "html"
    LATEX = "latex"
    MARKDOWN = "markdown"
    CSV = "csv"
    METHODS = "methods"


def report(
    run: options.Run,
    *,
    format: Annotated[
        Format, typer.Option(help="The report, the paper's table, or the methods paragraph.")
    ] = Format.HTML,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Default: RUN/report.html, and standard output for the others."
        ),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "--models",
            metavar="NAME",
            help="A model to show. Repeat for more, in order. Default: all.",
        ),
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(
            "--metric",
            "-m",
            metavar="SPEC",
            help="The metric that leads. Default: the run's first.",
        ),
    ] = None,
    no_notes: Annotated[
        bool, typer.Option("--no-notes", help="Leave out the reviewers' notes.")
    ] = False,
    with_images: Annotated[
        bool, typer.Option("--with-images", help="Draw the scans under the masks.")
    ] = False,
    by: options.By = None,
    group: options.Group = None,
) -> None:
    """Write a saved run as one HTML file to send, or as a table for a paper."""
    results, store = api.open_run(Store(run), FrontEnd.TERMINAL), Store(run)
    subgroups.tell_group(results, group)
    if format is Format.HTML:
        out = out or store.folder / "report.html"
    if out and out.exists() and not (format is Format.HTML and _is_untouched_report(out)):
        raise InputError(
            f"{out} exists, and segviz replaces only its own unedited HTML reports. "
            "Move the file, or choose another --out."
        )
    write = partial(getattr(segviz.report, format), group=group, models=models, metric=metric)
    if format is Format.HTML:
        with terminal.show_progress() as progress:
            text = write(
                results, by=by, with_images=with_images, with_notes=not no_notes, progress=progress
            )
    elif by:
        text = subgroups.write_each_subgroup(results, by, format, write)
    else:
        text = write(results)
    if out is None:
        print(text, end="")
        return
    try:
        out.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from None
    print(out)


def _is_untouched_report(path: Path) -> bool:
    """Anything else may be a mask, a manifest, or a report that has been edited since."""
    with suppress(OSError, UnicodeError):
        return not path.stat().st_size or is_sealed(path.read_text(encoding="utf-8"))
    return False
