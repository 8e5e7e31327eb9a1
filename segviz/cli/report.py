"""``segviz report``."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import segviz
from segviz import api
from segviz.cli import options, terminal
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd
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
    with_images: Annotated[
        bool, typer.Option("--with-images", help="Draw the scans under the masks.")
    ] = False,
    group: options.Group = None,
) -> None:
    """Write a saved run as one HTML file to send, or as a table for a paper."""
    results, store = api.open_run(Store(run), FrontEnd.TERMINAL), Store(run)
    if out and out.exists() and not (format is Format.HTML and _is_report(out)):
        raise InputError(f"{out} exists and is no earlier HTML report. Choose another --out.")
    if format is Format.HTML:
        with terminal.show_progress() as progress:
            text = segviz.report.html(results, group, with_images=with_images, progress=progress)
        out = out or store.folder / "report.html"
    else:
        text = getattr(segviz.report, format)(results, group)
    if out is None:
        print(text, end="")
        return
    try:
        out.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from None
    print(out)


def _is_report(path: Path) -> bool:
    """Anything else may be a mask, a manifest, or a table that has been edited since."""
    with suppress(OSError), path.open("rb") as stream:
        return not path.stat().st_size or b"<title>Segmentation report" in stream.read(600)
    return False
