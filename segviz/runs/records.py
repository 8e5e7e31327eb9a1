"""All that is kept of one model on one case. It is plain data, and holds no array."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from segviz.core.case import Case
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import RegionPair
from segviz.core.probability import HALF, Scale, format_threshold
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND
from segviz.findings.explanation import Explanation
from segviz.scoring.settings import Row, ScoreSettings
from segviz.scoring.thresholds import summarise_map


@dataclass(frozen=True)
class CaseResult:
    """``rows`` are table cells plus ``counts``, a ``map`` if there is one, and any ``findings``.

    ``digests`` identify the inputs and ``surveys`` summarise their values. ``plans`` and
    ``meanings`` say how they were read, so that a cohort can tell which cases to read again.
    """

    model: str
    case: str
    rows: Sequence[Row] = ()
    notes: Sequence[Note] = ()
    error: str = ""
    unit: str = ""
    spacing: Sequence[float] = ()
    background: Sequence[int] = ()
    is_explained: bool = False
    digests: dict[str, str] = field(default_factory=dict)
    surveys: Sequence[dict[str, Any]] = ()
    plans: Sequence[Any] = ()
    meanings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        model: str,
        name: str,
        case: Case,
        settings: ScoreSettings,
        *,
        explains: bool = False,
        pairs: Callable[[int], RegionPair] | None = None,
    ) -> "CaseResult":
        """``pairs`` may supply each label's pair, with evidence that is already measured."""
        rows = [
            _row((pairs or case.pair)(label), case, settings, explains)
            for label in settings.labels(case)
        ]
        grid = case.grid
        return cls(
            model,
            name,
            rows,
            (*settings.list_notes(case), *_threshold_notes(case)),
            "",
            grid.unit,
            grid.spacing,
            is_explained=explains,
        )

    @property
    def key(self) -> tuple[str, str]:
        return self.model, self.case

    def to_plain(self) -> dict[str, Any]:
        notes = [[note.word(), [], note.labels] for note in self.notes]
        return asdict(self) | {"notes": notes}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "CaseResult":
        notes = [
            Note(NoteCode.TEXT, {"text": text}, labels=tuple(labels))
            for text, remedies, labels in plain["notes"]
        ]
        return replace(cls(**plain), notes=notes)


def background_counts(case: Case) -> list[int]:
    """TP, FP and FN of the background, from the foreground, which is far smaller."""
    masks = (case.reference, case.prediction)
    foreground = (
        Region.union([*mask.regions.values(), Region.empty(case.grid.ndim)]) for mask in masks
    )
    counts = RegionPair(
        next(foreground), next(foreground), case.grid, ignored=case.reference.ignored
    ).counts
    return [counts.tn, counts.fn, counts.fp]


def _threshold_notes(case: Case) -> list[Note]:
    prediction = case.prediction
    first = next(iter(prediction.maps.values()), None)
    if first is None or (first.winners and prediction.threshold == HALF):
        return []
    code = NoteCode.SCALED_THRESHOLD if first.scale is Scale.ATTENTION else NoteCode.THRESHOLD
    threshold = format_threshold(prediction.threshold)
    return [Note(code, {"threshold": threshold})]


def _row(pair: RegionPair, case: Case, settings: ScoreSettings, explains: bool) -> Row:
    counts = pair.counts
    row = settings.row(pair) | {"counts": [counts.tp, counts.fp, counts.fn], "tn": counts.tn}
    if digest := summarise_map(pair):
        row["map"] = digest
    if explains and pair.label != BACKGROUND:
        explanation = Explanation(pair, case, settings)
        row["findings"] = [
            {
                "finding": str(finding.kind),
                "text": finding.text,
                "effect": explanation.effect(finding),
            }
            for finding in explanation.findings
        ]
    return row
