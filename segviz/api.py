"""The functions of the Python API. The command line and the app score through the same ones."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from segviz import results, scoring, stats
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd
from segviz.core.progress import Progress, ignore_progress
from segviz.core.segmentation import Segmentation
from segviz.core.threads import run_for_both
from segviz.findings.explanation import Explanation, list_repair_specs
from segviz.io.datasets.collections import is_path
from segviz.io.datasets.dataset_json import apply_dataset
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.datasets.listing import list_inputs, list_one_case
from segviz.io.loading import read_mask
from segviz.io.option_help import show_read_options
from segviz.io.options import READ_OPTIONS, ReadOptions
from segviz.io.sources import MaskLike, make_optional_source, make_source
from segviz.runs.open_case import OpenCase
from segviz.runs.origins import find_origins
from segviz.runs.pipeline import Pipeline
from segviz.runs.plan import RunPlan
from segviz.runs.store import Store
from segviz.runs.verdicts import Verdicts
from segviz.runs.workers import Workers
from segviz.scoring.pair import Pair
from segviz.scoring.settings import MetricsLike, ScoreSettings
from segviz.scoring.tau_file import TauOrFile, read_tau
from segviz.scoring.thresholds import list_sweep_specs, sweep_pair

if TYPE_CHECKING:
    import pandas as pd

    from segviz.results import Results

Path = str | os.PathLike[str]

_MANY_BYTES = 4_000_000  # from here on, copying is worth a thread of its own


@show_read_options()
def score(
    reference: MaskLike,
    prediction: MaskLike | Mapping[str, MaskLike],
    metrics: MetricsLike = None,
    *,
    tau: TauOrFile = None,
    smooth: float = 0,
    include_background: bool = False,
    average: str | None = None,
    observers: str | Sequence[str] | None = None,
    consensus: str | None = None,
    image: MaskLike | None = None,
    **options: Any,
) -> "Results":
    """Score every label of a prediction against a reference.

    Parameters
    ----------
    reference : path, array, tensor, image or Segmentation
        The mask that is taken to be true. An image may be nibabel's or SimpleITK's.
    prediction : the same, or a dict of those
        The mask or probability map to score, or several by the name of their model.
    metrics : str, Metric, function or a list of those, optional
        Specs such as ``"tversky:alpha=0.7"``, metric objects, or functions from a :class:`Pair` to
        a number. The default is Dice, IoU, clDice, HD95 and ASSD, and surface Dice if there is a
        ``tau``. A ``protocol`` may have other defaults, also for a metric's parameters.
    tau : float, dict, str or path, optional
        The tolerance of surface Dice in the masks' unit: one number, or one per label number or
        name, or the name of a published table, such as ``"flare22"``, or the path of a CSV or xlsx
        file with a row per organ.
    smooth : float
        A term that is added to the numerator and the denominator of each ratio.
    include_background : bool
        Whether to add a row for label 0, and the mean with it.
    average : {"rows", "cases", "labels", "pooled"}, optional
        The average of :meth:`Results.summary` and of the report. The default is the
        protocol's, or else ``"rows"``.
    observers : str or sequence of str, optional
        The names of the predictions that people drew. They get rows, but stay out of the models'
        means and comparisons. See :meth:`Results.agreement`.
    consensus : {"majority", "staple"}, optional
        Score against the consensus of the reference and the observers. An observer is scored
        against the consensus of the others.
    image : path or array, optional
        The scan or picture, which may be a folder of DICOM slices. Contours take its grid.
    **options

    Returns
    -------
    Results
        One row per model and label. It keeps a compressed copy of any array.

    Raises
    ------
    InputError
        If a mask cannot be read, or if the two do not fit together.

    Examples
    --------
    >>> import segviz as sv
    >>> reference = [[1, 1, 1, 0], [1, 1, 1, 0]]
    >>> prediction = [[1, 0, 0, 0], [1, 0, 0, 0]]
    >>> results = sv.score(reference, prediction, ["dice", "hd"], spacing=0.5)
    >>> results.table[["label", "unit", "dice", "hd"]]
       label unit  dice   hd
    0      1   mm   0.5  1.0
    """
    read_options = ReadOptions(**options)
    settings = _choose_settings(read_options, metrics, tau, smooth, include_background, average)
    listed = list_one_case(reference, prediction, image, read_options)
    inputs, read_options = apply_dataset(listed, read_options)
    plan = RunPlan.of(inputs, settings, read_options).with_observers(observers, consensus)
    return run_pipeline(Pipeline(plan, is_strict=True))


@show_read_options()
def evaluate(
    reference: MaskLike | None = None,
    predictions: MaskLike | None = None,
    metrics: MetricsLike = None,
    *,
    tau: TauOrFile = None,
    smooth: float = 0,
    include_background: bool = False,
    average: str | None = None,
    observers: str | Sequence[str] | None = None,
    consensus: str | None = None,
    image: MaskLike | None = None,
    manifest: Path | None = None,
    missing: str = "skip",
    out: Path | None = None,
    findings: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = ignore_progress,
    **options: Any,
) -> "Results":
    """Score many cases, for one model or for several.

    A case that cannot be scored becomes a ``failed`` row, and stops no other.

    Parameters
    ----------
    reference : folder, dict or list, optional
        A folder of masks, a dict of masks by the name of their case, or a list of masks. A mask is
        anything that :func:`score` takes, and the shapes may differ between cases.
    predictions : folder, dict or list, optional
        One model's masks in the same form, or a dict of those by the name of the model, or a list
        of folders. Folders and dicts pair by name, and lists by position.
    metrics, tau, smooth, include_background, average, observers, consensus
        As in :func:`score`.
    image : path, array, folder, dict or list, optional
        The scans or photographs to draw behind the masks: one for all, or one per case. Contours
        take their grid.
    manifest : path, optional
        A CSV or xlsx table that lists the cases, or that adds columns to them.
    missing : {"skip", "empty"}
        Whether a case without a prediction is left out, or counts as a miss.
    out : path, optional
        A folder in which the run is saved as it goes. A repeat scores only what is new or changed.
        Models that the run has already stay in it, but are not returned.
    findings : bool
        Whether to make the findings at once, which is faster than asking for them later.
    jobs : int, optional
        How many cases to score at a time. By default, as many as cores and memory allow.
    scheduler : str, optional
        The address of a Dask cluster on which to score.
    progress : callable, optional
        It is called with the share that is done and a line of text.
    **options

    Returns
    -------
    Results
        One row per model, case and label. It keeps a compressed copy of any array.

    Examples
    --------
    >>> import numpy as np
    >>> import segviz as sv
    >>> references = {"small": np.eye(2), "large": np.eye(3)}
    >>> predictions = {"small": np.eye(2), "large": np.ones((3, 3))}
    >>> sv.evaluate(references, {"unet": predictions}).table[["model", "case", "dice"]]
      model   case  dice
    0  unet  small   1.0
    1  unet  large   0.5
    """
    read_options = ReadOptions(**options)
    settings = _choose_settings(read_options, metrics, tau, smooth, include_background, average)
    plan = plan_run(reference, predictions, settings, read_options, image, manifest, missing)
    plan = plan.with_observers(observers, consensus)
    workers, store = Workers(jobs, scheduler), None if out is None else Store(out)
    if store:
        plan = name_like_run(plan, store, predictions)
        store.begin(plan)
    return run_pipeline(Pipeline(plan, store, workers, progress, explains=findings))


@show_read_options([each for each in READ_OPTIONS if not each.needs_pair])
def load(source: MaskLike, *, image: MaskLike | None = None, **options: Any) -> Segmentation:
    """Read one mask. Wherever segviz takes a mask, it takes the result too.

    Parameters
    ----------
    source : path, array, tensor or image
        The mask. For a probability map give ``values="probability"``. Its mask is cut at half
        here, and at ``threshold`` when it is scored.
    image : path or array, optional
        The scan or picture whose grid contours take.
    **options

    Returns
    -------
    Segmentation

    Examples
    --------
    >>> import segviz as sv
    >>> sv.load([[0, 2], [2, 5]], spacing=0.5)
    <Segmentation the array: 2×2 pixels of 0.5×0.5 mm; labels [2, 5]>
    """
    for option in READ_OPTIONS:
        if option.needs_pair and option.name in options:
            raise TypeError(f"{option.name} concerns a pair; give it to score() or Pair()")
    for name in ("values", "axes"):  # with one mask, there is no other side to speak of
        if isinstance(options.get(name), str) and "=" not in options[name]:
            options[name] = {"reference": options[name]}
    mask, scan = make_source(source, "the array").copy(), make_optional_source(image, "the image")
    inputs = CaseInputs("", "", mask, None, scan).with_own_image()
    return read_mask(mask, inputs.image, ReadOptions(**options))


def explain(
    pair: Pair, metrics: MetricsLike = None, *, tau: TauOrFile = None, smooth: float = 0
) -> Explanation:
    """Find what went wrong on a pair, where, and what repairing each error alone would do.

    Parameters
    ----------
    pair : Pair
        The label to explain.
    metrics : str, Metric, function or a list of those, optional
        The metrics on which to measure each repair. The default is Dice, clDice and HD95, and
        surface Dice if there is a ``tau``.
    tau, smooth
        As in :func:`score`.

    Returns
    -------
    Explanation
        Its ``findings`` say what went wrong, its ``regions`` where, and ``effect`` what it cost.

    Examples
    --------
    >>> import segviz as sv
    >>> explanation = sv.explain(sv.Pair([[1, 1], [0, 0]], [[0, 0], [0, 0]]), "dice")
    >>> print(explanation.findings[0])
    Structure missed: none of its 2 pixels is predicted.
    >>> explanation.effect(explanation.findings[0])
    {'dice': 1.0}
    """
    specs = metrics or list_repair_specs(tau is not None, instances=pair.has_instances)
    settings = ScoreSettings.of(
        specs, read_tau(tau), smooth, protocol=pair.read_options.get_protocol()
    )
    return Explanation(pair, pair.case, settings)


def sweep(
    pair: Pair,
    metrics: MetricsLike = None,
    *,
    tau: TauOrFile = None,
    thresholds: Sequence[float | str] | None = None,
) -> "pd.DataFrame":
    """Score a pair at many thresholds of its probability map.

    Parameters
    ----------
    pair : Pair
        A label whose prediction is a probability map.
    metrics : str, Metric, function or a list of those, optional
        The default is Dice and clDice, and surface Dice if there is a ``tau``.
    tau : float, dict, str or path, optional
        As in :func:`score`.
    thresholds : sequence of float or str, optional
        By default, metrics of the four counts are taken at every 255th and every hundredth, and
        the others at every twentieth.

    Returns
    -------
    pandas.DataFrame
        One row per threshold, and one column per metric.

    Examples
    --------
    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 0]] * 2, [[0.9, 0.4, 0.4, 0.1]] * 2)
    >>> sv.sweep(pair, "dice", thresholds=[0.3, 0.5])
       threshold  dice
    0        0.3   1.0
    1        0.5   0.5
    """
    if not pair.has_threshold:
        raise InputError("Only a map's foreground labels have a threshold to sweep.")
    stops = None
    if thresholds is not None:
        stops = [ReadOptions(threshold=each).parse_threshold() for each in thresholds]
    specs = metrics or list_sweep_specs(tau is not None)
    settings = ScoreSettings.of(specs, read_tau(tau), protocol=pair.read_options.get_protocol())
    return stats.tabulate_curves(sweep_pair(pair, settings, stops))


@show_read_options()
def confusion(
    reference: MaskLike, prediction: MaskLike, *, image: MaskLike | None = None, **options: Any
) -> "pd.DataFrame":
    """Count the voxels of each reference label by the label that was predicted there.

    Parameters
    ----------
    reference, prediction : path, array, tensor, image or Segmentation
        The two masks. Where labels overlap, a voxel counts for each of them.
    image : path or array, optional
        The scan or picture whose grid contours take.
    **options

    Returns
    -------
    pandas.DataFrame
        A row per label of the reference and a column per predicted label, with 0 first.

    Examples
    --------
    >>> import segviz as sv
    >>> sv.confusion([[1, 1], [2, 0]], [[1, 2], [2, 0]]).to_numpy()
    array([[1, 0, 0],
           [0, 1, 1],
           [0, 0, 1]])
    """
    opened = OpenCase.open(reference, prediction, image, ReadOptions(**options))
    return scoring.tabulate_confusion(opened.case)


# The steps of the functions above, for the command line and the app.


def _choose_settings(
    options: ReadOptions,
    metrics: MetricsLike,
    tau: TauOrFile,
    smooth: float,
    include_background: bool,
    average: str | None,
) -> ScoreSettings:
    """A protocol and instances each bring defaults of their own."""
    protocol, tau = options.get_protocol(), read_tau(tau)
    return ScoreSettings.of(
        metrics, tau, smooth, include_background, average, protocol, instances=options.instances
    )


def plan_run(
    reference: MaskLike | None,
    predictions: MaskLike | None,
    settings: ScoreSettings,
    options: ReadOptions,
    image: MaskLike | None = None,
    manifest: Path | None = None,
    missing: str = "skip",
) -> RunPlan:
    listed = list_inputs(reference, predictions, image, manifest, options)
    inputs, options = apply_dataset(listed, options)
    origins = find_origins(
        inputs, predictions, reference=reference, image=image, roi=options.roi, manifest=manifest
    )
    return replace(RunPlan.of(inputs, settings, options, missing), origins=origins)


def name_like_run(plan: RunPlan, store: Store, predictions: MaskLike | None) -> RunPlan:
    """Only a name that was made from a path gives way. A dict or a manifest states its own."""
    has_paths = bool(predictions) if isinstance(predictions, list | tuple) else is_path(predictions)
    return store.adopt_names(plan) if has_paths else plan


def run_pipeline(pipeline: Pipeline, front_end: FrontEnd = FrontEnd.PYTHON) -> "Results":
    plan, store = pipeline.plan, pipeline.store
    # The caller may reuse an array as soon as we return, so the results keep a copy.
    borrowed = sum(
        source.borrowed_bytes for each in plan.inputs for source in each.sources.values()
    )
    scored, plan = run_for_both(pipeline.run, plan.detach, is_large=borrowed > _MANY_BYTES)
    finished = results.Results(plan, scored, None, Verdicts(store), front_end, pipeline.known_files)
    if store:
        results.write_copies(finished, store)
    return finished


def open_run(store: Store, front_end: FrontEnd) -> "Results":
    return results.open_run(store, front_end)


def mark_observers(scored: "Results", names: Sequence[str]) -> "Results":
    return results.mark_observers(scored, names)


def score_open_case(opened: OpenCase, settings: ScoreSettings, progress: Progress) -> "Results":
    """Give the table that :func:`score` would, from what has been measured already."""
    plan = RunPlan.of([opened.inputs], settings, opened.read_options)
    return results.Results(plan, [opened.score(settings, progress)], front_end=FrontEnd.APP)
