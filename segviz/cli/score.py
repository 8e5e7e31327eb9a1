"""``segviz score``."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segviz import formatting, stats, viz
from segviz.api import name_like_run, open_run, plan_run, run_pipeline
from segviz.cli import options, score_tables, subgroups, terminal
from segviz.cli.compare import show_comparison, tell_changes
from segviz.cli.limits import exit_on_shortfalls, show_limits
from segviz.cli.observers import show_observers
from segviz.cli.options import Format
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd
from segviz.formatting.numbers import format_count
from segviz.formatting.text import escape_controls, format_label, list_first
from segviz.io.datasets.listing import is_cohort
from segviz.io.datasets.roles import add_observer_paths, name_observers
from segviz.io.options import ReadOptions
from segviz.io.protocols import Protocol
from segviz.runs.pipeline import Pipeline
from segviz.runs.store import Store
from segviz.runs.workers import Workers
from segviz.scoring.limit_file import read_limits
from segviz.scoring.settings import ScoreSettings, choose_default_specs

if TYPE_CHECKING:
    from segviz.results import Results


SOME_FAILED = 1
_MOST_NOTES = 20


@options.add_read_options
def score(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="REF PRED...",
            help="Give the reference, and then one prediction for each model. Each is a file, or a "
            "folder with one file for each case.",
        ),
    ] = None,
    *,
    tau: options.Tau = None,
    metrics: options.Metrics = None,
    format: options.Tabular = Format.TABLE,
    findings: Annotated[
        bool, typer.Option("--findings", help="Also say in words what went wrong in each case.")
    ] = False,
    sweep: Annotated[
        bool,
        typer.Option(
            "--sweep",
            help="Also find the best threshold for probability maps. For objects, score them at "
            "each threshold of intersection over union (IoU).",
        ),
    ] = False,
    calibration: Annotated[
        bool,
        typer.Option(
            "--calibration",
            help="Also say how far the probabilities can be trusted, by the expected calibration "
            "error (ECE) and the Brier score over all cases.",
        ),
    ] = False,
    diagnosis: Annotated[
        bool,
        typer.Option(
            "--diagnosis",
            help="Also score how well each model tells whether a label is present in a case at "
            "all.",
        ),
    ] = False,
    require: options.Require = None,
    error_maps: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Also write each case's error map into this new folder. An error map marks each "
            "voxel as agreed, missed or spurious.",
        ),
    ] = None,
    objects: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV", help="Also write one row for each object into this new CSV file."
        ),
    ] = None,
    by: options.By = None,
    group: options.Group = None,
    observers: options.Observers = None,
    consensus: options.ConsensusName = None,
    out: options.Out = None,
    manifest: options.Manifest = None,
    missing: options.Missing = "skip",
    image: options.Image = None,
    smooth: options.Smooth = 0,
    include_background: options.IncludeBackground = False,
    average: options.AverageName = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    read_options: ReadOptions,
) -> None:
    """Score predictions against their references.

    The table has one row for each case and label, and a summary gives the means. The exit status
    is 1 if a case could not be scored or its saved scores are out of date, 2 if the input cannot
    be used, and 3 if a requirement is not met.

    These examples run in the folder sample_data/cohort:

    \b
      # Score one pair of masks, and say what went wrong.
      segviz score labels/case_002.png unet/case_002.png --findings
      # Compare two models, with a tolerance of 2 pixels, and save the run.
      segviz score labels unet swin --tau 2 --out run
      # Choose the metrics, and print CSV.
      segviz score labels unet -m dice -m hd95 --format csv
      # Fail unless the mean Dice is at least 0.9.
      segviz score labels swin --require "dice>=0.9"
    """
    limits = read_limits(require or (), {})
    protocol = read_options.get_protocol()
    has_tau = bool(tau or (protocol and protocol.tau))
    metrics = metrics or choose_default_specs(protocol, has_tau, instances=read_options.instances)
    specs = [*metrics, *(each.spec for each in limits)]
    settings = ScoreSettings.of(
        specs, options.join_taus(tau), smooth, include_background, average, protocol
    )
    if error_maps:
        viz.require_empty_folder(error_maps)  # before the cohort is scored in vain
        if out and Path(out).resolve().is_relative_to(error_maps.resolve()):
            raise InputError("The run of --out cannot lie in the folder of --error-maps.")
    if objects and (objects.exists() or not objects.parent.is_dir()):
        raise InputError(f"{objects} must be a new file in a folder that exists.")
    reference, *predictions = paths or [""]
    if reference:
        predictions = add_observer_paths(predictions, observers or ())
    plan = plan_run(
        reference or None, predictions, settings, read_options, image, manifest, missing
    ).with_observers(name_observers(predictions, observers or ()), consensus)
    if limits and len(plan.observers) == len(plan.by_model):
        raise InputError("A requirement is for models, and every prediction is an observer's.")
    workers, store = Workers(jobs, scheduler), Store(out) if out else None
    if store:
        plan = name_like_run(plan, store, predictions)
        store.begin(plan)
    if reference and not is_cohort(reference, read_options):
        pipeline = Pipeline(plan, store, explains=findings, is_strict=True)
        results = run_pipeline(pipeline, FrontEnd.TERMINAL)
    else:
        with terminal.show_progress() as progress:
            pipeline = Pipeline(plan, store, workers, progress, explains=findings)
            results = run_pipeline(pipeline, FrontEnd.TERMINAL)
    has_others = store and store.has_other_models(plan)
    whole = open_run(store, FrontEnd.TERMINAL) if store and has_others else results
    is_table = format is Format.TABLE  # CSV and JSON keep standard output to themselves
    leads_with_summary = is_table and score_tables.is_long(results)
    if count := results.info.structures:
        (terminal.show_text if is_table else terminal.say)(count.describe())
    if leads_with_summary:
        score_tables.show_summaries(results)
    _tell_notes(results)
    if store:
        tell_changes(whole)
    if not is_table:
        print(results.to_csv() if format is Format.CSV else f"{results.to_json()}\n", end="")
    elif not leads_with_summary:
        score_tables.show_rows(results)
        score_tables.show_summaries(results)
    can_compare = results.info.is_comparable and results.info.has_one_unit
    subgroups.tell_group(results, group)
    if by:
        subgroups.show_subgroup_means(results, [], by, group, is_aside=not is_table)
    if (group and not by) or (is_table and can_compare and len(results.cases) > 1):
        show_comparison(results, [], group, is_aside=not is_table)
    if by and can_compare:
        subgroups.show_subgroup_tests(results, [], by, group, is_aside=not is_table)
    if observers:
        show_observers(results, is_aside=not is_table)
    if sweep and settings.find_object_metric():
        curve = results.object_curve()
        terminal.show_table(curve, is_aside=not is_table, title="Pooled over the cases, by IoU:")
    if sweep and (results.info.has_maps or not settings.find_object_metric()):
        terminal.show_table(
            results.best_thresholds(), is_aside=not is_table, title=stats.TUNING_CAVEAT
        )
    if calibration:
        terminal.show_table(
            results.calibration(), is_aside=not is_table, title=stats.CALIBRATION_CAVEAT
        )
    if diagnosis:
        terminal.show_table(
            results.diagnosis(), is_aside=not is_table, title="Is it present at all?"
        )
    if leads_with_summary:
        score_tables.show_rows(results)
    if is_table and protocol:
        _tell_mean_iou(results, protocol)
    if findings:
        _tell_findings(results, print if is_table else terminal.say)
    if error_maps:
        with terminal.show_progress() as progress:
            written = viz.save_error_maps(results, error_maps, progress)
        terminal.say(f"Wrote {format_count(len(written), 'error map')} to {error_maps}.")
    if objects:
        _write_objects(results, objects)
    typed = list(map(str, limits))
    if store and require:
        whole.set_limits(typed)
    if limits:
        check = results.check_limits(typed)
        if check.has_organs:
            show_limits(check, is_aside=not is_table)
        # The cases of the run's other models count too.
        gaps = whole.info.averager.coverage.describe_gaps(results.info.models).removesuffix(".")
        exit_on_shortfalls([*check.shortfalls, gaps])
    if (results.table["status"] == "failed").any() or (store and results.changed()):
        raise typer.Exit(SOME_FAILED)


def _tell_notes(results: "Results") -> None:
    for note in results.notes[:_MOST_NOTES]:
        terminal.say(f"note: {note}")
    if len(results.notes) > _MOST_NOTES:
        terminal.say(
            f"note: {len(results.notes) - _MOST_NOTES} more are in the table's notes column."
        )
    for name, chosen in results.info.read_options.items() if len(results.cases) > 1 else ():
        if flags := " ".join(option.spell(FrontEnd.TERMINAL) for option in chosen):
            terminal.say(f"note: To read one case of {name} alone in the same way, give {flags}")
    for (model, lacks), cases in results.unpaired.groupby(["model", "lacks"], sort=False)["case"]:
        terminal.say(f"unpaired: {model} has no {lacks} for {list_first(list(cases), 200)}")
    for row in results.table[results.table["status"] == "failed"].itertuples():
        terminal.say(f"failed: {row.model}/{row.case}: {row.notes}")


def _write_objects(results: "Results", path: Path) -> None:
    path.write_text(formatting.to_csv(results.find_objects()), "utf-8")
    terminal.say(f"Wrote {format_count(len(results.objects), 'object')} to {path}.")


def _tell_mean_iou(results: "Results", protocol: Protocol) -> None:
    """Give the one figure by which a benchmark ranks, with enough digits to check it."""
    if protocol.names and "iou" in results.info.metrics and results.info.scored_cases:
        print()
        for row in results.summary(average=protocol.average).to_dict("records"):
            print(escape_controls(f"{protocol.title} mIoU of {row['model']}: {row['iou']:.6f}"))


def _tell_findings(results: "Results", write: Callable[[str], None]) -> None:
    write("")
    for row in results.findings.to_dict("records"):
        name = format_label(row["label"], row["name"], is_made_up=results.info.has_own_numbers)
        where = f"{row['model']}/{row['case']}, {name}"
        write(escape_controls(f"{where}: {row['finding']}: {row['text']}"))
    if results.findings.empty:
        write("No findings.")
