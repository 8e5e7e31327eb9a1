"""Scoring one pair from paths or arrays."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, parse_label
from segviz.core.pair import RegionPair
from segviz.core.progress import Progress, ignore_progress
from segviz.findings.explanation import Explanation, list_repair_specs
from segviz.io.datasets import folders
from segviz.io.datasets.batches import is_batch, load_batch
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.datasets.manifest import add_manifest_columns, read_manifest
from segviz.io.file import File, Folder
from segviz.io.loading import load_case
from segviz.io.match.label_selection import find_label
from segviz.io.options import ReadingOptions, ReadOptions
from segviz.io.sources import Source, located, name_distinctly, short_name, snapshot
from segviz.metrics.tolerance import TauLike
from segviz.results.results import Results
from segviz.runs.pipeline import Evaluation
from segviz.runs.plan import RunPlan, Task
from segviz.runs.records import CaseResult, background_counts
from segviz.runs.store import Store
from segviz.runs.workers import Workers
from segviz.scoring.confusion import tabulate_confusion
from segviz.scoring.settings import MetricsLike, ScoreSettings
from segviz.scoring.thresholds import list_sweep_specs, sweep_pair, tabulate_curves

if TYPE_CHECKING:
    import pandas as pd


def score(
    reference: Source,
    prediction: Source | Mapping[str, Source],
    metrics: MetricsLike = None,
    *,
    tau: TauLike = None,
    smooth: float = 0,
    include_background: bool = False,
    **options: Unpack[ReadingOptions],
) -> Results:
    """Score every label of a prediction, or of several by model name, against a reference.

    Masks are paths, arrays, tensors or what :func:`load` returned. ``metrics`` are specs or
    metric objects. ``tau`` is one tolerance, or one per label number or name, in the masks' unit.
    """
    settings = ScoreSettings.of(metrics, tau, smooth, include_background)
    if not isinstance(prediction, Mapping):
        prediction = {short_name(prediction, "prediction"): prediction}
    return score_pair(reference, prediction, settings, ReadOptions(**options))


def score_pair(
    reference: Source,
    predictions: Mapping[str, Source],
    settings: ScoreSettings,
    read_options: ReadOptions,
    *,
    explains: bool = False,
) -> Results:
    """Unlike a cohort, one pair raises at bad input."""
    job = pair_job(reference, predictions, None, settings, read_options)
    if is_batch(read_options):
        batches = {
            model: load_batch(reference, each, read_options) for model, each in predictions.items()
        }
        name = job.entries[0].case
        return _of_cases(
            job,
            {
                (str(model), str(index) if len(cases) > 1 else name): case
                for model, cases in batches.items()
                for index, case in enumerate(cases)
            },
            explains,
        )
    if all(entry.reference and entry.prediction for entry in job.entries) and not _is_array(
        read_options.roi
    ):
        tasks = [
            Task(
                entry,
                settings,
                read_options,
                explains=explains,
                digests=Evaluation(job).digests_of(entry),
            )
            for entry in job.entries
        ]
        return Results(job, [task.score() for task in tasks])
    cases = (load_case(reference, source, read_options) for source in predictions.values())
    return _of_cases(
        job, dict(zip((entry.key for entry in job.entries), cases, strict=True)), explains
    )


def _of_cases(job: RunPlan, cases: Mapping[tuple[str, str], Case], explains: bool) -> Results:
    """Results that know no files."""
    records = [
        CaseResult.of(*key, case, job.score_settings, explains=explains)
        for key, case in cases.items()
    ]
    if len(cases) > 1:
        records = [
            replace(record, background=background_counts(cases[record.key])) for record in records
        ]
    return Results(replace(job, entries=[CaseInputs(*key, None, None) for key in cases]), records)


def pair_job(
    reference: Source,
    predictions: Mapping[str, Source],
    image: Source | None,
    settings: ScoreSettings,
    read_options: ReadOptions,
) -> RunPlan:
    def as_input(source: Source) -> File | Folder | None:
        return None if _is_array(source) else located(source)

    name = short_name(reference, "case")
    entries = [
        CaseInputs(
            str(model),
            name,
            as_input(reference),
            as_input(source),
            as_input(image),
            as_input(read_options.roi),
        )
        for model, source in predictions.items()
    ]
    return RunPlan(entries, settings, read_options)


def _is_array(source: Source) -> bool:
    return source is not None and not isinstance(located(source), File | Folder)


class Pair(RegionPair):
    """One label of a reference and a prediction. Call a metric on it, or :func:`plot` it.

    Counts, surfaces and skeletons are measured once, when first needed. ``label`` is a number or
    a name, 0 is the background, and it may be left out if there is only one.
    """

    def __init__(
        self,
        reference: Source,
        prediction: Source,
        label: LabelKey | None = None,
        **options: Unpack[ReadingOptions],
    ) -> None:
        self.read_options = ReadOptions(**options)
        self.case = case = load_case(snapshot(reference), snapshot(prediction), self.read_options)
        if label is None and len(case.labels) > 1:
            raise InputError(
                f"The masks hold the labels {list(case.labels)}. Choose one with label=."
            )
        key = case.labels[0] if label is None else parse_label(label)
        number = find_label(key, case.reference, case.prediction)
        super().__init__(
            case.reference.region(number),
            case.prediction.region(number),
            case.grid,
            label=number,
            name=case.name(number),
            ignored=case.reference.ignored,
            map=case.prediction.map(number),
            threshold=case.prediction.threshold,
        )


def explain(
    pair: Pair, metrics: MetricsLike = None, *, tau: TauLike = None, smooth: float = 0
) -> Explanation:
    """What went wrong on a pair, where, and what repairing each error alone would do.

    The default metrics are Dice, clDice, HD95 and, with a ``tau``, surface Dice.
    """
    settings = ScoreSettings.of(metrics or list_repair_specs(tau is not None), tau, smooth)
    return Explanation(pair, pair.case, settings)


def sweep(
    pair: Pair,
    metrics: MetricsLike = None,
    *,
    tau: TauLike = None,
    thresholds: Sequence[float | str] | None = None,
) -> "pd.DataFrame":
    """Scores against the threshold of a pair's map: Dice, clDice and, with a tau, surface Dice.

    Unless ``thresholds`` are given, overlap metrics are taken at every 255th and hundredth, and
    the others at every twentieth.
    """
    if not pair.has_threshold:
        raise InputError("Only a map's foreground labels have a threshold to sweep.")
    stops = (
        None
        if thresholds is None
        else [ReadOptions(threshold=each).parse_threshold() for each in thresholds]
    )
    settings = ScoreSettings.of(metrics or list_sweep_specs(tau is not None), tau)
    return tabulate_curves(sweep_pair(pair, settings, stops))


def confusion(
    reference: Source, prediction: Source, **options: Unpack[ReadingOptions]
) -> "pd.DataFrame":
    """Voxel counts by the reference's label (rows) and the predicted one (columns), from 0."""
    return tabulate_confusion(load_case(reference, prediction, ReadOptions(**options)))


Path = str | os.PathLike[str]


def evaluate(
    reference: Path | None = None,
    predictions: Path | Sequence[Path] | Mapping[str, Path] | None = None,
    metrics: MetricsLike = None,
    *,
    tau: TauLike = None,
    smooth: float = 0,
    include_background: bool = False,
    image: Path | None = None,
    manifest: Path | None = None,
    missing: str = "skip",
    out: Path | None = None,
    findings: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = ignore_progress,
    **options: Unpack[ReadingOptions],
) -> Results:
    """Score folders of predictions, by model name, against a folder of references.

    A broken file becomes a ``failed`` row. With ``out`` the run is saved as it goes, and a repeat
    scores only what is new or changed. ``progress`` is called with a share and a line of text.
    """
    settings = ScoreSettings.of(metrics, tau, smooth, include_background)
    job = job_of(
        reference, by_model(predictions), image, manifest, settings, ReadOptions(**options), missing
    )
    store = None if out is None else Store(out)
    if store:
        store.begin(job)
    return Results.of(
        job, store, Workers(jobs, scheduler), progress, explains=findings or bool(store)
    )


def by_model(predictions: Source) -> Mapping[str, Source]:
    if predictions is None or isinstance(predictions, Mapping):
        return {str(model): source for model, source in (predictions or {}).items()}
    if isinstance(predictions, list | tuple):
        return name_distinctly([os.fspath(path) for path in predictions])
    return {short_name(predictions, "prediction"): predictions}


def job_of(
    reference: Source | None,
    predictions: Mapping[str, Source],
    image: Source | None,
    manifest: Path | None,
    settings: ScoreSettings,
    read_options: ReadOptions,
    missing: str = "skip",
) -> RunPlan:
    if reference is None and manifest is not None:
        entries = read_manifest(manifest)
        images, rois = (
            folders.pair_companions(each, sorted({e.case for e in entries}))
            for each in (image, read_options.roi)
        )
        entries = [
            replace(e, image=e.image or images.get(e.case), roi=e.roi or rois.get(e.case))
            for e in entries
        ]
    elif reference is None or not predictions:
        raise InputError("Give a reference and at least one prediction, or a --manifest.")
    elif folders.is_cohort(reference, read_options):
        entries = folders.pair_folders(reference, predictions, image, read_options)
        entries = entries if manifest is None else add_manifest_columns(entries, manifest)
    else:
        entries = list(pair_job(reference, predictions, image, settings, read_options).entries)
    if read_options.roi is not None and (
        bare := [e.case for e in entries if e.reference and not e.roi]
    ):
        raise InputError(
            f"No roi matches the case {bare[0]}. Give one file for all, or one per case."
        )
    return RunPlan(entries, settings, read_options, missing)
