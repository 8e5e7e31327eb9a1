"""``segviz view``."""

import gc
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Annotated

import typer

from segviz import ui
from segviz.api import name_like_run, plan_run
from segviz.cli import options
from segviz.core.errors import AmbiguityError, InputError
from segviz.io.datasets.listing import is_cohort
from segviz.io.datasets.roles import add_observer_paths, name_observers
from segviz.io.file import File, locate
from segviz.io.options import ReadOptions
from segviz.runs.open_case import OpenCase
from segviz.runs.store import Store
from segviz.runs.workers import Workers
from segviz.scoring.settings import ScoreSettings
from segviz.ui.serving.endpoint import LOOPBACK, Endpoint
from segviz.ui.state.cases import CaseChoice, list_file_cases
from segviz.ui.state.cohorts import Cohort

_LARGE_BYTES = 30_000_000


@options.add_read_options
def view(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REF PRED... | RUN]",
            help="Give the reference and the predictions, as files or folders, or give a saved "
            "run. Without any, the app shows the samples.",
        ),
    ] = None,
    *,
    image: options.Image = None,
    tau: options.Tau = None,
    metrics: options.Metrics = None,
    out: options.Out = None,
    manifest: options.Manifest = None,
    missing: options.Missing = "skip",
    observers: options.Observers = None,
    consensus: options.ConsensusName = None,
    smooth: options.Smooth = 0,
    include_background: options.IncludeBackground = False,
    average: options.AverageName = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help="Listen on this port. By default, it is the first free port from 8501.",
        ),
    ] = None,
    address: Annotated[
        str,
        typer.Option(
            envvar="SEGVIZ_ADDRESS",
            help="Listen on this network address. In a container, give 0.0.0.0.",
        ),
    ] = LOOPBACK,
    url: Annotated[
        str | None,
        typer.Option(
            envvar="SEGVIZ_URL",
            help="If the app runs behind a proxy, give the address that your browser uses. It may "
            "hold {port} and {host}.",
        ),
    ] = None,
    browser: Annotated[
        bool, typer.Option(help="Open the app in a browser, or only print its link.")
    ] = True,
    read_options: ReadOptions,
) -> None:
    """Open the app, on the samples or on your files.

    The app opens in your browser, and runs until you press Ctrl+C.

    These examples run in the folder sample_data/cohort:

    \b
      # Look at the synthetic samples and the lessons.
      segviz view
      # Look at one pair of masks.
      segviz view labels/case_002.png unet/case_002.png
      # Review two models on every case, with the pictures under the masks.
      segviz view labels unet swin --image images
    """
    endpoint = Endpoint(port, address, url)
    protocol = read_options.get_protocol()
    settings = ScoreSettings.of(
        metrics or None,
        options.join_taus(tau),
        smooth,
        include_background,
        average,
        protocol,
        instances=read_options.instances,
    )
    reference, *predictions = paths or [""]
    if reference:
        predictions = add_observer_paths(predictions, observers or ())
    has_roles = observers or consensus
    if not (predictions or manifest) and (
        image or tau or out or has_roles or read_options != ReadOptions()
    ):
        raise InputError(
            "Those options apply to your own masks, not to the samples or a saved run. "
            "Leave them out, or give the masks too: segviz view REF PRED [options]."
        )
    choices, cohorts = [], []
    if manifest or (predictions and (out or has_roles or is_cohort(reference, read_options))):
        plan = plan_run(
            reference or None, predictions, settings, read_options, image, manifest, missing
        ).with_observers(name_observers(predictions, observers or ()), consensus)
        if store := Store(out) if out else None:
            plan = name_like_run(plan, store, predictions)
        cohorts.append(Cohort.of_plan(plan, store))
    elif predictions:
        choices = list_file_cases(reference, predictions, image, read_options, settings.tolerances)
    elif reference:
        cohorts.append(Cohort.of_run(Store(reference)))
    for cohort in cohorts:
        cohort.workers = Workers(jobs, scheduler)
    first = _begin_reading(choices, settings)
    _collect_less_often()
    serve = ui.serve  # Streamlit loads now, while the first pair is read
    # Bad input ends the command, unless it is so large that the browser had better start loading.
    if sum(source.size for source in _list_files(choices[:1])) < _LARGE_BYTES:
        with suppress(AmbiguityError):  # which the app asks with pictures
            first.result()
    for cohort in cohorts:
        cohort.start()
    by_id = {cohort.id: cohort for cohort in cohorts}
    launch = ui.Launch(choices, settings, by_id, opens_on_review=bool(cohorts), first=first)
    serve(launch, endpoint, opens_browser=browser)


def _collect_less_often() -> None:
    """Imports make many objects and no garbage. By default, looking takes a tenth of the start."""
    gc.set_threshold(100_000)


def _list_files(choices: list[CaseChoice]) -> list[File]:
    paths = (each for one in choices for each in (one.reference, one.prediction, one.image) if each)
    given = map(locate, paths)
    return [each for each in given if isinstance(each, File)]


def _begin_reading(choices: list[CaseChoice], settings: ScoreSettings) -> Future[OpenCase | None]:
    """The first pair is read while Streamlit loads."""
    if lost := [file for file in _list_files(choices) if file.path and not file.path.exists()]:
        raise InputError(f"{lost[0].name} does not exist. Check the path.")

    def read() -> OpenCase | None:
        opened = choices[0].open(choices[0].read_options) if choices else None
        if opened:
            settings.tolerances.check(opened.case.grid)
            if opened.image_error:
                raise InputError(*opened.image_error)
        return opened

    return ThreadPoolExecutor(1).submit(read)
