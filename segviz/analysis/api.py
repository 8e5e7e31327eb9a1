"""Scoring one pair from paths or arrays."""

from collections.abc import Mapping
from typing import Unpack

from segviz.analysis.results import Results, Scored
from segviz.analysis.scoring import MetricsLike, Scoring
from segviz.core.errors import InputError
from segviz.core.naming import LabelKey, label_key
from segviz.core.pair import RegionPair
from segviz.io.labelling import find_label
from segviz.io.loading import load_case
from segviz.io.options import Reading, ReadingOptions
from segviz.io.sources import Source, short_name, snapshot
from segviz.metrics.tolerance import TauLike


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
    scoring = Scoring.of(metrics, tau, smooth, include_background)
    if not isinstance(prediction, Mapping):
        prediction = {short_name(prediction, "prediction"): prediction}
    return score_pair(reference, prediction, scoring, Reading(**options))


def score_pair(
    reference: Source, predictions: Mapping[str, Source], scoring: Scoring, reading: Reading
) -> Results:
    scored = []
    for model, source in predictions.items():
        case = load_case(reference, source, reading)
        rows = [scoring.row(case.pair(label)) for label in scoring.labels(case)]
        scored.append(Scored(str(model), short_name(reference, "case"), rows, scoring.notes(case)))
    return Results.of(scored, scoring.settings | reading.settings)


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
        self.reading = Reading(**options)
        self.case = case = load_case(snapshot(reference), snapshot(prediction), self.reading)
        if label is None and len(case.labels) > 1:
            raise InputError(
                f"The masks hold the labels {list(case.labels)}. Choose one with label=."
            )
        key = case.labels[0] if label is None else label_key(label)
        number = find_label(key, case.reference, case.prediction)
        super().__init__(
            case.reference.region(number),
            case.prediction.region(number),
            case.grid,
            label=number,
            name=case.name(number),
            ignored=case.reference.ignored,
        )
