"""``segviz view``."""

import gc
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated

import typer

from segviz.api import by_model, job_of
from segviz.cli import options
from segviz.core.errors import InputError
from segviz.io.datasets.folders import is_cohort
from segviz.io.file import File
from segviz.io.options import Reading
from segviz.io.sources import located
from segviz.runs.open_case import Inspection
from segviz.runs.store import Store
from segviz.runs.workers import Workers
from segviz.scoring.settings import Scoring
from segviz.ui.state.cases import Subject, of_files
from segviz.ui.state.cohorts import Cohort, title_of

_LARGE_BYTES = 30_000_000
_START_SECONDS = 3


@options.with_reading_options
def view(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REF PRED... | RUN]",
            help="Files, folders or a saved run. Without any, the samples.",
        ),
    ] = None,
    *,
    image: options.Image = None,
    tau: options.Tau = None,
    metrics: options.Metrics = None,
    out: options.Out = None,
    manifest: options.Manifest = None,
    missing: options.Missing = "skip",
    smooth: options.Smooth = 0,
    include_background: options.IncludeBackground = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: the first free from 8501.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the link in a browser.")] = True,
    reading: Reading,
) -> None:
    """Open the app, on the samples or on your files."""

    scoring = Scoring.of(metrics or None, options.joined(tau), smooth, include_background)
    reference, *predictions = paths or [""]
    if not (predictions or manifest) and (image or tau or out or reading != Reading()):
        raise InputError("Those options describe your own masks: segviz view REF PRED [options].")
    subjects, cohorts = [], []
    if manifest or (predictions and (out or is_cohort(reference, reading))):
        job = job_of(
            reference or None, by_model(predictions), image, manifest, scoring, reading, missing
        )
        cohorts.append(Cohort.of_job(title_of(job), job, Store(out) if out else None))
    elif predictions:
        subjects = of_files(reference, predictions, image, reading, scoring.tolerances)
    elif reference:
        cohorts.append(Cohort.of_run(Store(reference)))
    for cohort in cohorts:
        cohort.workers = Workers(jobs, scheduler)
    first = _begin_reading(subjects, scoring)
    _pause_collector()
    from segviz.ui.launch import serve
    from segviz.ui.state.access import Launch

    # Bad input ends the command, unless it is so large that the browser had better start loading.
    if sum(source.size for source in _files(subjects[:1])) < _LARGE_BYTES:
        first.result()
    for cohort in cohorts:
        cohort.start()
    by_id = {cohort.id: cohort for cohort in cohorts}
    launch = Launch(subjects, scoring, by_id, opens_on_review=bool(cohorts), first=first)
    serve(launch, port, opens_browser=browser)


def _pause_collector() -> None:
    """Imports leave no garbage, yet looking for it takes a tenth of the start."""
    resume = threading.Timer(_START_SECONDS, gc.enable)
    resume.daemon = True
    gc.disable()
    resume.start()


def _files(subjects: list[Subject]) -> list[File]:
    given = (
        located(each) for one in subjects for each in (one.reference, one.prediction, one.image)
    )
    return [each for each in given if isinstance(each, File)]


def _begin_reading(subjects: list[Subject], scoring: Scoring) -> Future[Inspection | None]:
    """The first pair is read while Streamlit loads."""
    if lost := [file for file in _files(subjects) if file.path and not file.path.exists()]:
        raise InputError(f"{lost[0].name} does not exist. Check the path.")

    def read() -> Inspection | None:
        opened = subjects[0].open(subjects[0].reading) if subjects else None
        if opened:
            scoring.tolerances.check(opened.case.grid)
            if opened.image_problem:
                raise InputError(opened.image_problem)
        return opened

    return ThreadPoolExecutor(1).submit(read)
