"""``segviz report``."""

from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import segviz
from segviz import api
from segviz.cli import options, subgroups, terminal
from segviz.cli.limits import exit_on_shortfalls
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd
from segviz.formatting.seal import is_sealed
from segviz.runs.store import Store
from segviz.scoring.limit_file import NO_LIMITS


class Format(StrEnum):
    HTML = "html"
    LATEX = "latex"
    MARKDOWN = "markdown"
    CSV = "csv"
    METHODS = "methods"
    SVG = "svg"
    PDF = "pdf"


def report(
    run: options.Run,
    *,
    format: Annotated[
        Format,
        typer.Option(
            metavar="FORMAT",
            help="Choose html for the report; latex, markdown or csv for a table; methods for a "
            "methods paragraph; or svg or pdf for figures.",
        ),
    ] = Format.HTML,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="Write to this file, or for figures into this folder. By default, the report goes "
            "to RUN/report.html, figures go to RUN/figures, and the other formats are "
            "printed.",
        ),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "--models",
            metavar="NAME",
            help="Show this model. Repeat the option to show several, in that order. By default, "
            "all are shown.",
        ),
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(
            "--metric",
            "-m",
            metavar="SPEC",
            help="Make this the main metric. By default, it is the run's first.",
        ),
    ] = None,
    no_notes: Annotated[
        bool, typer.Option("--no-notes", help="Leave out the reviewers' notes.")
    ] = False,
    no_robustness: Annotated[
        bool,
        typer.Option(
            "--no-robustness",
            help="Leave out the check of whether a comparison holds with other settings. That "
            "check reads the masks again.",
        ),
    ] = False,
    with_images: Annotated[
        bool,
        typer.Option(
            "--with-images",
            help="Draw the scans under the masks. Whoever gets the file can then see them.",
        ),
    ] = False,
    require: options.Require = None,
    by: options.By = None,
    group: options.Group = None,
) -> None:
    """Write a report, a table or figures from a saved run.

    The report is one HTML file that you can send to others. The other formats are for a paper.

    These examples run in the folder sample_data/cohort:

    \b
      # Save a run, and write its report to paper/report.html.
      segviz score labels swin --out paper
      segviz report paper
      # Print the table and the methods paragraph for a paper.
      segviz report paper --format latex
      segviz report paper --format methods
    """
    results, store = api.open_run(Store(run), FrontEnd.TERMINAL), Store(run)
    subgroups.tell_group(results, group)
    if require and format is not Format.HTML:
        raise InputError("--require is for the format html.")
    require = require or None
    check = (
        results.check_limits(require, models=models) if require not in (None, [NO_LIMITS]) else None
    )
    if format in (Format.SVG, Format.PDF):
        if by:
            raise InputError("--by is for the formats html, latex, markdown and csv.")
        if out and out.suffix.lower() in (".svg", ".pdf"):
            raise InputError(f"There are several figures, so --out must be a folder, not {out}.")
        with terminal.show_progress() as progress:
            files = segviz.report.figures(
                results,
                group,
                format=format,
                models=models,
                metric=metric,
                with_images=with_images,
                progress=progress,
            )
        _write_figures(files, out or store.folder / "figures")
        return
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
                results,
                by=by,
                require=require if check is None else check.limits,
                with_images=with_images,
                with_notes=not no_notes,
                with_robustness=not no_robustness,
                progress=progress,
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
    if check is not None:
        exit_on_shortfalls(check.shortfalls)


def _write_figures(files: Mapping[str, bytes], folder: Path) -> None:
    """Write all of the files or none, so that no caption stands beside another figure."""
    paths = {folder / name: content for name, content in files.items()}
    try:
        for path, content in paths.items():
            if path.exists() and path.read_bytes() != content:
                raise InputError(
                    f"{path} exists with other content, and segviz replaces no figure. "
                    "Move the folder, or choose another --out."
                )
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in paths.items():
            path.write_bytes(content)
            print(path)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None


def _is_untouched_report(path: Path) -> bool:
    """Anything else may be a mask, a manifest, or a report that has been edited since."""
    with suppress(OSError, UnicodeError):
        return not path.stat().st_size or is_sealed(path.read_text(encoding="utf-8"))
    return False
