"""From a case that has been read to its result. Every table of scores is made of these."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from segviz.core.case import Case
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import RegionPair, Status
from segviz.core.probability import HALF, Scale, format_threshold
from segviz.findings.explanation import Explanation
from segviz.io.datasets.inputs import CaseKey
from segviz.metrics.tolerance import note_coarseness
from segviz.runs.records import CaseResult, FindingResult, LabelResult
from segviz.scoring.calibration import find_near, summarise_calibration
from segviz.scoring.object_summary import summarise_objects
from segviz.scoring.settings import ScoreSettings
from segviz.scoring.thresholds import summarise_map


def score_case(
    key: CaseKey,
    case: Case,
    settings: ScoreSettings,
    *,
    explains: bool = False,
    get_pair: Callable[[int], RegionPair] | None = None,
) -> CaseResult:
    """``get_pair`` may supply each label's pair, with evidence that is already measured."""
    labels = []
    for pair in map(get_pair or case.pair, settings.list_labels(case)):
        result = score_label(pair, settings)
        if explains:
            result = replace(result, findings=explain_label(pair, case, settings))
        labels.append(result)
    regions = {*case.reference.regions, *case.prediction.regions}
    # With one label, the background is the rest, which has been counted already.
    only = [each for each in labels if regions == {each.label}]
    return CaseResult(
        *key,
        tuple(labels),
        (*settings.list_notes(case), *_note_threshold(case)),
        unit=case.grid.unit,
        spacing=case.grid.spacing,
        background=only[0].counts.complement if only else case.count_background(),
        is_explained=explains,
        left_out=case.left_out,
    )


def score_label(pair: RegionPair, settings: ScoreSettings) -> LabelResult:
    scores = {column: settings.score(metric, pair) for column, metric in settings.metrics.items()}
    tolerant = [
        (tau, metric.select_tau_grid(pair.grid))
        for metric in settings.metrics.values()
        if metric.uses_tau and (tau := settings.find_tau(metric, pair)) is not None
    ]
    taus = sorted({tau for tau, _ in tolerant})
    undefined = defaultdict(list)
    for column, score in scores.items():
        if math.isnan(score.value) and pair.status is not Status.ABSENT:
            undefined[score.reason].append(column)
    notes = [
        Note(NoteCode.UNDEFINED_SCORE, {"metrics": ", ".join(columns), "reason": reason})
        for reason, columns in undefined.items()
    ]
    coarse = (note_coarseness(tau, grid) for tau, grid in tolerant if grid)
    notes += dict.fromkeys(filter(None, coarse))
    for column, metric in settings.metrics.items():
        if remark := metric.remark(pair):
            notes.append(Note(NoteCode.METRIC_REMARK, {"metric": column, "remark": remark}))
    matcher = None if pair.is_background else settings.find_object_metric()
    has_chart = pair.has_probabilities and not pair.is_background
    return LabelResult(
        pair.label,
        pair.name,
        pair.counts,
        {column: score.value for column, score in scores.items()},
        float(taus[0]) if len(taus) == 1 else settings.tolerances.find_tau(pair),
        tuple(notes),
        summarise_map(pair),
        objects=summarise_objects(pair, matcher) if matcher else None,
        fractions={
            column: metric.measure_fraction(pair)
            for column, metric in settings.metrics.items()
            if metric.is_fraction
            and (metric.pools_absent(pair) or not math.isnan(scores[column].value))
        },
        calibration=summarise_calibration(pair, find_near(settings)) if has_chart else None,
    )


def explain_label(
    pair: RegionPair, case: Case, settings: ScoreSettings
) -> tuple[FindingResult, ...]:
    if pair.is_background:
        return ()
    explanation = Explanation(pair, case, settings, keeps_repairs=False)
    return tuple(
        FindingResult(finding.kind, finding.text, explanation.effect(finding))
        for finding in explanation.findings
    )


def explain_labels(settings: ScoreSettings, case: Case) -> dict[int, tuple[FindingResult, ...]]:
    return {label: explain_label(case.pair(label), case, settings) for label in case.labels}


def _note_threshold(case: Case) -> Iterator[Note]:
    prediction = case.prediction
    first = next(iter(prediction.maps.values()), None)
    if first is None or (first.winners and prediction.threshold == HALF):
        return
    code = NoteCode.SCALED_THRESHOLD if first.scale is Scale.ATTENTION else NoteCode.THRESHOLD
    yield Note(code, {"threshold": format_threshold(prediction.threshold)})
