"""A cohort with its settings, and the scoring of one of its entries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib.metadata import version
from typing import Any, TypeVar

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.notes import NoteCode
from segviz.core.pair import Both
from segviz.core.segmentation import Segmentation
from segviz.core.threads import use_one_core
from segviz.io import loading
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.match.label_encoding import LabelEncoding, ValueSummary
from segviz.io.options import ROLES, ReadOptions
from segviz.runs.records import CaseResult, background_counts
from segviz.scoring.settings import ScoreSettings

T = TypeVar("T")
MISSING = ("skip", "empty")


@cache
def current_versions() -> dict[str, str]:
    """The versions of segviz and of the libraries on which a score depends."""
    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-image")}
    return {"segviz": version("segviz-diagnostics"), **libraries}


@dataclass(frozen=True)
class RunPlan:
    entries: Sequence[CaseInputs]
    score_settings: ScoreSettings
    read_options: ReadOptions
    missing: str = "skip"

    def __post_init__(self) -> None:
        if self.missing not in MISSING:
            raise InputError(f"missing must be {' or '.join(MISSING)}, not {self.missing!r}.")

    @property
    def due(self) -> list[CaseInputs]:
        """The entries that get rows."""
        return [
            e for e in self.entries if e.reference and (e.prediction or self.missing == "empty")
        ]

    @property
    def settings(self) -> dict[str, Any]:
        return self.score_settings.settings | self.read_options.settings | {"missing": self.missing}

    @classmethod
    def from_settings(cls, entries: Sequence[CaseInputs], settings: Mapping[str, Any]) -> "RunPlan":
        options = dict(settings)
        score_settings = ScoreSettings.of(
            *(options.pop(name) for name in ("metrics", "tau", "smooth", "include_background"))
        )
        missing = options.pop("missing")
        options.pop("roi", None)  # each entry has its own
        return cls(entries, score_settings, ReadOptions(**options), missing)


@dataclass(frozen=True)
class Task:
    """One entry, with what the cohort as a whole has settled about reading it."""

    entry: CaseInputs
    score_settings: ScoreSettings
    read_options: ReadOptions
    encoding: LabelEncoding | None = None
    meanings: dict[str, str] = field(default_factory=dict)
    explains: bool = False
    digests: dict[str, str] = field(default_factory=dict)

    def score(self) -> CaseResult:
        case, surveys, encoding = self._read()
        return replace(
            CaseResult.of(*self.entry.key, case, self.score_settings, explains=self.explains),
            background=background_counts(case),
            surveys=[asdict(survey) for survey in surveys],
            plans=plans_of(surveys, encoding),
            digests=self.digests,
            meanings=self.meanings,
        )

    def run(self) -> CaseResult:
        """Whatever goes wrong makes a failed record, so that one case stops no other."""
        try:
            with use_one_core():
                return self.score()
        except Exception as error:
            is_foreseen = isinstance(error, InputError)
            text = (
                str(error) if is_foreseen else f"Scoring failed ({type(error).__name__}: {error})."
            )
            return CaseResult(
                *self.entry.key,
                error=text,
                is_explained=True,
                digests=self.digests,
                meanings=self.meanings,
            )

    def open(self) -> Case:
        return self._read()[0]

    def _read(self) -> tuple[Case, list[ValueSummary], LabelEncoding]:
        read_options, entry = self.read_options.for_case(self.entry.roi, self.meanings), self.entry
        if entry.prediction is None:
            reference = loading.read_reference(entry.reference, read_options)
            blank = Segmentation(
                {},
                reference.grid,
                names=reference.names,
                storage=replace(reference.storage, white=None),
            )
            masks = Both(reference, blank.add_note(NoteCode.MISSING_PREDICTION))
        else:
            masks = loading.read_masks(entry.reference, entry.prediction, read_options)
        surveys = [ValueSummary.of(mask) for mask in masks]
        encoding = self.encoding or LabelEncoding.of(surveys[:1], surveys[1:], read_options)
        return loading.assemble(masks, encoding, read_options), surveys, encoding


def measured(measure: Callable[[Case], T], task: Task) -> tuple[tuple[str, str], T]:
    return task.entry.key, measure(task.open())


def plans_of(surveys: Sequence[ValueSummary], encoding: LabelEncoding) -> list[Any]:
    """As plain data, what an encoding does to the labels that these masks have."""
    plans = (encoding.plan(survey, role) for survey, role in zip(surveys, ROLES, strict=True))
    return [[sorted(map(list, plan.labels.items())), plan.void] for plan in plans]
