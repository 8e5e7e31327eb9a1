"""Noticing a threshold that looks tuned on the very cases that it is reported on.

How a number was chosen cannot be known, and a tuned one may be typed like any other. So the
decision rests on where the threshold lies on the model's own curve.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from segviz.core.arrays import Floats
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import Counts
from segviz.core.probability import HALF, THRESHOLDS, format_threshold
from segviz.metrics.base import Metric
from segviz.metrics.overlap import Dice
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult, LabelResult
from segviz.scoring.thresholds import score_counts
from segviz.stats.coverage import Coverage

_NEAR_BEST = 0.9  # of what the best threshold gains over 0.5, so that a rounded best counts too
_AT_HALF = THRESHOLDS.tolist().index(HALF)
_ROUNDING = 1e-12
_Rows = Sequence[LabelResult]


def note_tuning(plan: RunPlan, results: Sequence[CaseResult]) -> list[CaseResult]:
    """Add a note to each case of a model whose threshold looks tuned."""
    thresholds, notes = plan.read_options.parse_thresholds(), {}
    for model in plan.by_model:
        if (threshold := thresholds.get(model)) == HALF:
            continue
        own = [each for each in results if each.model == model and not each.error]
        # A sweep shows the cases that the models share, so its best may have been read there.
        shared = Coverage.of_results(results).shared
        swept = [each for each in own if each.case in shared]
        for cases in (own,) if len(swept) == len(own) else (own, swept):
            rows = [row for each in cases for row in each.labels if not row.is_background]
            if goal := next(_find_goals(rows, threshold, plan.score_settings.metrics.values()), ""):
                facts = {"model": model, "threshold": format_threshold(threshold), "goal": goal}
                notes[model] = Note(NoteCode.TUNED_THRESHOLD, facts)
                break
    return [
        replace(each, notes=(notes[each.model], *each.notes))
        if each.model in notes and not each.error
        else each
        for each in results
    ]


def describe_tuning(notes: Iterable[Note], models: Collection[str]) -> str:
    return " ".join(note.word() for model, note in find_tuned(notes).items() if model in models)


def find_tuned(notes: Iterable[Note]) -> dict[str, Note]:
    return {str(x.facts["model"]): x for x in notes if x.code is NoteCode.TUNED_THRESHOLD}


def _find_goals(rows: _Rows, threshold: float, metrics: Collection[Metric]) -> Iterator[str]:
    """Name what the threshold is best for.

    Among many labels and metrics one is often near its best by chance, so those must be at it.
    """
    if not any(row.map for row in rows):
        return
    dice = np.array(list(map(_sweep_dice, rows)))
    if (absent := next((x.absent for x in metrics if isinstance(x, Dice)), None)) is not None:
        dice = np.nan_to_num(dice, nan=absent)
    if _reaches_peak(dice, _NEAR_BEST):
        yield Dice.title
    by_label = defaultdict(list)
    for index, row in enumerate(rows):
        by_label[row.label].append(index)
    for label, own in by_label.items():
        if _reaches_peak(dice[own], 1):
            yield f"the Dice of {rows[own[0]].name or f'label {label}'}"
    for metric in metrics:
        is_swept = metric.needs_only_counts and metric.is_quality and metric.has_direction
        if is_swept and _is_best(rows, threshold, metric):
            yield metric.title


def _sweep_dice(row: LabelResult) -> Floats:
    """Give Dice at every stop, and last as it was scored. An absent label has none."""
    now, same = row.counts, np.ones(len(THRESHOLDS))
    tp = np.append(row.map.tp if row.map else now.tp * same, now.tp)
    fp = np.append(row.map.fp if row.map else now.fp * same, now.fp)
    with np.errstate(invalid="ignore"):
        return np.asarray(2 * tp / (tp + fp + now.tp + now.fn))


def _reaches_peak(dice: Floats, share: float) -> bool:
    means = np.nansum(dice, axis=0) / np.maximum((~np.isnan(dice)).sum(axis=0), 1)
    gains = means - means[_AT_HALF]
    return bool(gains[-1] > _ROUNDING and gains[-1] >= share * gains.max() - _ROUNDING)


def _is_best(rows: _Rows, threshold: float, metric: Metric) -> bool:
    """The nearest stops come first, since one of them usually settles it."""

    def measure_badness(counts: Iterable[Counts]) -> float:
        scores = np.array([score_counts(metric, each) for each in counts])
        scores = scores[~np.isnan(scores)]
        return float(metric.to_badness(scores.mean())) if len(scores) else np.inf

    now = measure_badness(row.counts for row in rows)
    if not now < measure_badness(row.count_at(_AT_HALF) for row in rows) - _ROUNDING:
        return False
    return all(
        now <= measure_badness(row.count_at(stop) for row in rows) + _ROUNDING
        for stop in np.argsort(abs(THRESHOLDS - threshold)).tolist()
    )
