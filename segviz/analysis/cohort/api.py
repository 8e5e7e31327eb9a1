"""Scoring folders or a manifest."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

from segviz.analysis.api import pair_job
from segviz.analysis.cohort.job import Job
from segviz.analysis.cohort.store import Store
from segviz.analysis.cohort.workers import Workers
from segviz.analysis.progress import Progress, silently
from segviz.analysis.results import Results
from segviz.analysis.scoring import MetricsLike, Scoring
from segviz.core.errors import InputError
from segviz.io import cohort
from segviz.io.manifest import entries_of_manifest, with_columns
from segviz.io.options import Reading, ReadingOptions
from segviz.io.sources import Source, distinct_names, short_name
from segviz.metrics.tolerance import TauLike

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
    progress: Progress = silently,
    **options: Unpack[ReadingOptions],
) -> Results:
    """Score folders of predictions, by model name, against a folder of references.

    A broken file becomes a ``failed`` row. With ``out`` the run is saved as it goes, and a repeat
    scores only what is new or changed. ``progress`` is called with a share and a line of text.
    """
    scoring = Scoring.of(metrics, tau, smooth, include_background)
    job = job_of(
        reference, by_model(predictions), image, manifest, scoring, Reading(**options), missing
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
        return distinct_names([os.fspath(path) for path in predictions])
    return {short_name(predictions, "prediction"): predictions}


def job_of(
    reference: Source | None,
    predictions: Mapping[str, Source],
    image: Source | None,
    manifest: Path | None,
    scoring: Scoring,
    reading: Reading,
    missing: str = "skip",
) -> Job:
    if reference is None and manifest is not None:
        entries = entries_of_manifest(manifest)
        images, rois = (
            cohort.companions(each, sorted({e.case for e in entries}))
            for each in (image, reading.roi)
        )
        entries = [
            replace(e, image=e.image or images.get(e.case), roi=e.roi or rois.get(e.case))
            for e in entries
        ]
    elif reference is None or not predictions:
        raise InputError("Give a reference and at least one prediction, or a --manifest.")
    elif cohort.is_cohort(reference, reading):
        entries = cohort.entries_of_folders(reference, predictions, image, reading)
        entries = entries if manifest is None else with_columns(entries, manifest)
    else:
        entries = list(pair_job(reference, predictions, image, scoring, reading).entries)
    if reading.roi is not None and (bare := [e.case for e in entries if e.reference and not e.roi]):
        raise InputError(
            f"No roi matches the case {bare[0]}. Give one file for all, or one per case."
        )
    return Job(entries, scoring, reading, missing)
