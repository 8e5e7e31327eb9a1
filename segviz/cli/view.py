"""``segviz view``."""

from typing import Annotated

import typer

from segviz.analysis.scoring import Scoring
from segviz.cli import options
from segviz.core.errors import InputError
from segviz.io.options import Reading


@options.with_reading_options
def view(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[REF PRED...]", help="Masks to open. Without any, the samples."),
    ] = None,
    *,
    image: Annotated[
        str | None, typer.Option(metavar="PATH", help="The scan or photograph.")
    ] = None,
    tau: options.Tau = None,
    metrics: options.Metrics = None,
    smooth: options.Smooth = 0,
    include_background: options.IncludeBackground = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: the first free from 8501.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the link in a browser.")] = True,
    reading: Reading,
) -> None:
    """Open the app, on the samples or on your files."""
    from segviz.ui.access import Launch
    from segviz.ui.launch import serve
    from segviz.ui.subjects import of_files

    scoring = Scoring.of(metrics or None, options.joined(tau), smooth, include_background)
    if paths and len(paths) < 2:
        raise InputError("Give a reference and a prediction: segviz view REF PRED.")
    if not paths and (image or tau or reading.settings):
        raise InputError("Those options describe your own masks: segviz view REF PRED [options].")
    subjects = of_files(paths[0], paths[1:], image, reading, scoring.tolerances) if paths else []
    for subject in subjects:
        # Bad input ends the command, and good input is ready sooner.
        scoring.tolerances.check(subject.open(reading).case.grid)
    serve(Launch(subjects, scoring), port, opens_browser=browser)
