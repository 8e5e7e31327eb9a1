"""``sv.Evaluator``: the scores of :func:`evaluate`, from batches that are not kept."""

import math
import warnings
from collections import Counter
from dataclasses import replace
from numbers import Integral
from typing import Any

from segviz.core.arrays import Array
from segviz.core.errors import AmbiguityError, InputError
from segviz.core.label_names import LabelKey
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.formatting.numbers import format_count
from segviz.formatting.text import list_first
from segviz.io.datasets.inputs import DEFAULT_MODEL, CaseInputs
from segviz.io.match.correspondence import Confusion
from segviz.io.option_help import show_read_options
from segviz.io.options import ROLES, ReadOptions
from segviz.io.sources import MaskLike, MaskSource, make_optional_source
from segviz.results import Results
from segviz.runs import settling
from segviz.runs.plan import RunPlan, get_versions
from segviz.runs.records import CaseResult
from segviz.runs.stream import Record, Stream, name_case
from segviz.scoring.settings import MetricsLike, ScoreSettings
from segviz.scoring.tau_file import TauOrFile, read_tau
from segviz.stats.review import find_object_score
from segviz.training import batches, logs
from segviz.training.kept_cases import Candidate, choose_worst, make_dropped_inputs, rate_labels
from segviz.training.layouts import drop_batch_axis


class Evaluator:
    """Score a validation set batch by batch, and keep only the masks of the worst cases.

    The table is the one that :func:`evaluate` gives for the same masks, whatever the size of the
    batches. An evaluator can be pickled, and those of several processes can be merged.

    Examples
    --------
    >>> import numpy as np
    >>> import segviz as sv
    >>> target = np.array([[[1, 1], [1, 0]], [[0, 1], [0, 1]]])  # N×H×W
    >>> output = np.array([[[[0.9, 0.2], [0.1, 0.1]]], [[[0.1, 0.8], [0.3, 0.7]]]])  # N×1×H×W
    >>> evaluator = sv.Evaluator("dice")
    >>> evaluator.update(target, output)
    >>> evaluator.compute().table[["case", "dice"]]
      case  dice
    0    0   0.5
    1    1   1.0
    """

    _plan: RunPlan  # without cases
    _batch_options: ReadOptions  # whose axes still have the N
    _model: str
    _roi: MaskSource | None
    _explains: bool
    _keep: int
    _keep_by: str
    # Since the last reset:
    _stream: Stream
    _cases: dict[str, tuple[bool, bool]]  # whether each was named, and has a roi
    _worst: list[Candidate]
    _layout: str
    _unit: str
    _results: Results | None

    @show_read_options()
    def __init__(
        self,
        metrics: MetricsLike = None,
        *,
        tau: TauOrFile = None,
        smooth: float = 0,
        include_background: bool = False,
        average: str | None = None,
        findings: bool = False,
        keep: int = 8,
        keep_by: str | None = None,
        model: str = DEFAULT_MODEL,
        **options: Any,
    ) -> None:
        """Choose what to measure.

        Parameters
        ----------
        metrics, tau, smooth, include_background, average
            As in :func:`score`.
        findings : bool
            Whether to make each case's findings and confusion matrix as it arrives. Otherwise only
            the kept cases get them.
        keep : int
            For how many of the worst cases to keep the masks and the image.
        keep_by : str, optional
            The metric that ranks the cases, each by its worst label. The default is the first,
            or for instances the first score of objects.
        model : str
            The model's name in the table.
        **options
        """
        if not isinstance(keep, Integral) or keep < 0:
            raise InputError(f"keep must be a whole number from 0, not {keep!r}.")
        given = ReadOptions(**options)
        settings = ScoreSettings.of(
            metrics,
            read_tau(tau),
            smooth,
            include_background,
            average,
            given.get_protocol(),
            instances=given.instances,
        )
        columns = sorted(settings.metrics, key=lambda x: not settings.metrics[x].is_quality)
        if keep_by not in (None, *columns):
            raise InputError(f"keep_by must be one of {', '.join(columns)}, not {keep_by!r}.")
        of_objects = find_object_score(settings.metrics) if given.instances else None
        self._keep_by = keep_by or of_objects or columns[0]
        self._keep, self._model = keep, str(model)
        roi = make_optional_source(given.roi, "the roi")
        self._roi, self._explains = roi and roi.copy(), findings
        self._plan = RunPlan.of([], settings, drop_batch_axis(given).for_model(self._model))
        given.parse_thresholds().require_models([self._model])
        self._batch_options = replace(self._plan.read_options, axes=given.axes)
        self.reset()

    @property
    def kept(self) -> list[str]:
        """The names of the cases whose masks are kept, the worst first."""
        return [each.inputs.case for each in self._worst]

    def update(
        self,
        reference: MaskLike,
        prediction: MaskLike,
        *,
        cases: Any = None,
        image: MaskLike | None = None,
        spacing: Any = None,
        roi: MaskLike | None = None,
    ) -> None:
        """Score a batch. If that fails, the evaluator stays as it was.

        Parameters
        ----------
        reference, prediction : array, tensor or list
            Batches such as N×H×W labels and N×C×H×W channels, in 2D or 3D, or lists with a mask
            per case. Where the shapes allow several readings, as two N×H×W arrays do, the
            evaluator needs ``axes``.
        cases : sequence, optional
            A name for each case. By default they are numbered from 0 as they arrive.
        image : array, tensor or list, optional
            For each case, the scan or photograph to draw behind the masks.
        spacing : array, tensor or list, optional
            The voxel size, with a row per case and a column per axis.
        roi : array, tensor or list, optional
            For each case, a mask outside which nothing is counted.

        Raises
        ------
        InputError
            If a mask cannot be read, or if it shows that earlier cases were misread.

        Examples
        --------
        >>> import numpy as np
        >>> import segviz as sv
        >>> evaluator = sv.Evaluator("dice")
        >>> evaluator.update([np.eye(2), np.eye(3)], [np.eye(2), np.ones((3, 3))], cases=["a", "b"])
        >>> evaluator.kept
        ['b', 'a']
        """
        *masks, layout = batches.split_masks(
            reference, prediction, self._batch_options, self._layout
        )
        batch = self._list_cases(masks, cases, image, spacing, roi)
        if not batch:
            return
        scored = self._stream.score(batch)
        unit = self._require_one_unit([result.unit for _, result in scored])
        arrivals = [
            Candidate(inputs, max(self._rate(result).values(), default=-math.inf))
            for inputs, (_, result) in zip(batch, scored, strict=True)
        ]
        worst = [each.detach() for each in choose_worst([*self._worst, *arrivals], self._keep)]
        self._stream.add([record for record, _ in scored])
        self._cases |= {each.case: (cases is not None, each.roi is not None) for each in batch}
        self._worst, self._unit, self._results = worst, unit, None
        self._layout = layout or self._layout

    def compute(self) -> Results:
        """Give the results of all cases since the last :meth:`reset`. More may follow.

        Examples
        --------
        >>> import segviz as sv
        >>> evaluator = sv.Evaluator("dice")
        >>> evaluator.update([[1, 1], [1, 0]], [[1, 0], [0, 0]])
        >>> evaluator.compute().table["dice"].tolist()
        [0.5]
        """
        if not self._cases:
            raise InputError("The Evaluator has no cases yet. Give it a batch with update().")
        if self._results is None:
            outcomes, model = self._stream.unpack(), self._model
            scored = [replace(x, model=model, versions=get_versions()) for x, _ in outcomes]
            confusions = {(model, result.case): cells for result, cells in outcomes if cells}
            notes = *self._note_numbers(scored, list(confusions.values())), *self._note_kept()
            inputs = [replace(each, notes=notes) for each in self._list_inputs()]
            self._results = Results(self._plan.with_inputs(inputs), scored)
            self._results._confusions.update(confusions)
        return self._results

    def reset(self) -> None:
        """Forget all cases, as before each epoch. Results that were computed stay as they are.

        Examples
        --------
        >>> import segviz as sv
        >>> evaluator = sv.Evaluator("dice")
        >>> evaluator.update([[1, 1], [1, 0]], [[1, 0], [0, 0]])
        >>> evaluator.reset()
        >>> evaluator
        <Evaluator of dice: 0 cases>
        """
        self._stream = Stream(self._plan.score_settings, self._plan.read_options, self._explains)
        self._cases, self._worst, self._results = {}, [], None
        self._layout = self._unit = ""

    def scalars(self, prefix: str = "", *, by_label: bool = True) -> dict[str, float]:
        """Give the means of :meth:`Results.summary` as a flat dict of floats, for a logger.

        A miss makes a mean distance infinite, and it is given as such. Each distance therefore
        also has its median and the mean of its finite rows.

        Parameters
        ----------
        prefix : str
            The start of every key, such as ``"val/"``.
        by_label : bool
            Whether to add each label's means, under keys such as ``dice/liver``.

        Examples
        --------
        >>> import segviz as sv
        >>> evaluator = sv.Evaluator("dice")
        >>> evaluator.update([[1, 1], [2, 2]], [[1, 1], [0, 0]])
        >>> evaluator.scalars()
        {'cases': 1.0, 'missed': 1.0, 'spurious': 0.0, 'dice': 0.5, 'dice/1': 1.0, 'dice/2': 0.0}
        """
        options = self._plan.read_options
        names = options.label_table.names if options.parse_labels() is None else {}
        scalars = logs.list_scalars(self.compute(), names, by_label=by_label)
        return {prefix + key: value for key, value in scalars.items()}

    def overlay(
        self, case: str | None = None, label: LabelKey | None = None, *, size: int = 512
    ) -> Array:
        """Draw what was agreed, missed and spurious in a kept case, as H×W×3 bytes of RGB.

        A volume is drawn at its worst slice, or whole if the label is shaped like a tube.

        Parameters
        ----------
        case : str, optional
            One of :attr:`kept`. The default is the worst.
        label : int or str, optional
            The label's number or name. The default is the case's worst.
        size : int
            The length of the picture's longer side in pixels.

        Examples
        --------
        >>> import segviz as sv
        >>> evaluator = sv.Evaluator("dice")
        >>> evaluator.update([[1, 1, 0, 0]] * 2, [[0, 1, 1, 0]] * 2)
        >>> evaluator.overlay(size=64).shape
        (32, 64, 3)
        """
        results = self.compute()
        if not isinstance(size, Integral) or size < 1:
            raise InputError(f"size must be a whole number from 1, not {size!r}.")
        if not self._worst:
            raise InputError("With keep=0 the Evaluator has no masks to draw.")
        opened = results.open_case(self.kept[0] if case is None else case)
        if opened.image_error:
            raise InputError(*opened.image_error)
        if label is None:
            ratings = self._rate(results._scored[opened.inputs.key])
            label = max(ratings, key=ratings.__getitem__, default=opened.case.labels[0])
        return logs.paint_overlay(
            opened.pair(label), opened.image, size, results.info.object_metric
        )

    def merge(self, *others: "Evaluator") -> None:
        """Add the cases of other evaluators with the same settings, such as one per GPU.

        Cases without names are numbered on. A named case that several have counts once, since a
        distributed sampler repeats cases to fill its last batches.

        Parameters
        ----------
        *others : Evaluator
            They stay as they are.

        Examples
        --------
        >>> import segviz as sv
        >>> first, second = sv.Evaluator("dice"), sv.Evaluator("dice")
        >>> first.update([[1, 1], [1, 0]], [[1, 0], [0, 0]])
        >>> second.update([[1, 1], [1, 0]], [[1, 1], [1, 0]])
        >>> first.merge(second)
        >>> first.scalars()["dice"]
        0.75
        """
        records = {record.case: record for record in self._stream.records}
        cases, candidates = dict(self._cases), list(self._worst)
        for other in others:
            if other is self or other._list_settings() != self._list_settings():
                raise InputError("Only other evaluators with the same settings can be merged.")
            kept = {each.inputs.case: each for each in other._worst}
            for record in other._stream.records:
                is_named, _ = traits = other._cases[record.case]
                name = record.case if is_named else str(len(records))
                if name in records:
                    if not (is_named and _has_same_reference(record, records[name])):
                        raise InputError(f"Two different cases are called {name}.")
                    continue
                records[name], cases[name] = replace(record, case=name), traits
                if record.case in kept:
                    candidates.append(kept[record.case].rename(name))
        unit = self._require_one_unit([each._unit for each in others])
        stream = Stream(self._stream.settings, self._stream.options, self._explains)
        stream.add(list(records.values()))
        stream.check()
        self._stream, self._cases, self._unit, self._results = stream, cases, unit, None
        self._worst = choose_worst(candidates, self._keep)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_results": None}

    def __repr__(self) -> str:
        metrics = ", ".join(self._plan.score_settings.metrics)
        return f"<Evaluator of {metrics}: {format_count(len(self._cases), 'case')}>"

    def _list_cases(
        self, masks: list[Any], cases: Any, image: Any, spacing: Any, roi: Any
    ) -> list[CaseInputs]:
        count = len(masks[0])
        names = batches.list_names(cases, count, len(self._cases))
        if repeated := [x for x, times in Counter(names).items() if times > 1 or x in self._cases]:
            raise InputError(
                f"The Evaluator has a case called {repeated[0]} already. Give each case its own "
                "name, and call reset() before each epoch."
            )
        if roi is not None and self._roi:
            raise InputError("Give ", Option("roi"), " to the Evaluator or to update(), not both.")
        images = batches.split_companions(image, count, "image")
        rois = [self._roi] * count if roi is None else batches.split_companions(roi, count, "roi")
        spacings, batch = batches.list_spacings(spacing, count), []
        for at, case in enumerate(names):
            given = {role: side[at] for role, side in zip(ROLES, masks, strict=True)}
            with name_case(case):
                inputs = batches.make_inputs(
                    self._model, case, **given, image=images[at], roi=rois[at]
                )
                batch.append(batches.apply_spacing(inputs, spacings[at], self._plan.read_options))
        return batch

    def _list_inputs(self) -> list[CaseInputs]:
        kept = {each.inputs.case: each.inputs for each in self._worst}
        return [
            kept.get(case)
            or make_dropped_inputs(self._model, case, (*ROLES, "roi") if has_roi else ROLES)
            for case, (_, has_roi) in self._cases.items()
        ]

    def _list_settings(self) -> tuple[object, ...]:
        return self._plan.settings_key, self._keep_by, self._model, self._explains

    def _rate(self, result: CaseResult) -> dict[int, float]:
        return rate_labels(result, self._keep_by, self._plan.score_settings.metrics[self._keep_by])

    def _require_one_unit(self, arriving: list[str]) -> str:
        units = sorted({self._unit, *arriving} - {""})
        if len(units) > 1:
            raise InputError(
                f"Some cases are in {units[0]} and some in {units[1]}. Give ",
                Option("spacing"),
                " in one unit for all.",
            )
        return "".join(units)

    def _note_kept(self) -> list[Note]:
        if len(self._worst) == len(self._cases):
            return []
        kept = f"only the masks of {list_first(self.kept, 8)}" if self._worst else "no masks"
        needs = "Pictures" if self._explains else "Pictures and findings"
        return [Note(NoteCode.MASKS_NOT_KEPT, {"kept": kept, "needs": needs})]

    def _note_numbers(self, scored: list[CaseResult], confusions: list[Confusion]) -> list[Note]:
        """An untrained model disagrees just as another numbering does, and must not end a run."""
        try:
            settling.check_numbers(scored, self._plan.read_options, lambda _: confusions)
        except AmbiguityError as question:
            if Option("instances", True) not in question.remedies:
                raise
            note = Note(NoteCode.LABELS_DISAGREE, {}, Option("instances", True))
            warnings.warn(note.word(), stacklevel=3)
            return [note]
        return []


def _has_same_reference(first: Record, second: Record) -> bool:
    return first.readings[0].evidence[0].sizes == second.readings[0].evidence[0].sizes
