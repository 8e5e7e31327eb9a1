"""A cohort with its settings, and the scoring of one of its entries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib.metadata import version
from typing import Any, TypeVar

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.pair import Both
from segviz.core.segmentation import Segmentation
from segviz.core.threads import one_core
from segviz.io import loading
from segviz.io.datasets.inputs import Entry
from segviz.io.match.label_encoding import Codebook, Survey
from segviz.io.options import ROLES, Reading
from segviz.runs.records import Record, background_counts
from segviz.scoring.settings import Scoring

T = TypeVar("T")
MISSING = ("skip", "empty")


@cache
def current_versions() -> dict[str, str]:
    """The versions of segviz and of the libraries on which a score depends."""
    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-image")}
    return {"segviz": version("segviz-diagnostics"), **libraries}


@dataclass(frozen=True)
class Job:
    entries: Sequence[Entry]
    scoring: Scoring
    reading: Reading
    missing: str = "skip"

    def __post_init__(self) -> None:
        if self.missing not in MISSING:
            raise InputError(f"missing must be {' or '.join(MISSING)}, not {self.missing!r}.")

    @property
    def due(self) -> list[Entry]:
        """The entries that get rows."""
        return [
            e for e in self.entries if e.reference and (e.prediction or self.missing == "empty")
        ]

    @property
    def settings(self) -> dict[str, Any]:
        return self.scoring.settings | self.reading.settings | {"missing": self.missing}

    @classmethod
    def from_settings(cls, entries: Sequence[Entry], settings: Mapping[str, Any]) -> "Job":
        options = dict(settings)
        scoring = Scoring.of(
            *(options.pop(name) for name in ("metrics", "tau", "smooth", "include_background"))
        )
        missing = options.pop("missing")
        options.pop("roi", None)  # each entry has its own
        return cls(entries, scoring, Reading(**options), missing)


@dataclass(frozen=True)
class Task:
    """One entry, with what the cohort as a whole has settled about reading it."""

    entry: Entry
    scoring: Scoring
    reading: Reading
    codebook: Codebook | None = None
    meanings: dict[str, str] = field(default_factory=dict)
    explains: bool = False
    digests: dict[str, str] = field(default_factory=dict)

    def score(self) -> Record:
        case, surveys, codebook = self._read()
        return replace(
            Record.of(*self.entry.key, case, self.scoring, explains=self.explains),
            background=background_counts(case),
            surveys=[asdict(survey) for survey in surveys],
            plans=plans_of(surveys, codebook),
            digests=self.digests,
            meanings=self.meanings,
        )

    def run(self) -> Record:
        """Whatever goes wrong makes a failed record, so that one case stops no other."""
        try:
            with one_core():
                return self.score()
        except Exception as error:
            is_foreseen = isinstance(error, InputError)
            text = (
                str(error) if is_foreseen else f"Scoring failed ({type(error).__name__}: {error})."
            )
            return Record(
                *self.entry.key,
                error=text,
                is_explained=True,
                digests=self.digests,
                meanings=self.meanings,
            )

    def open(self) -> Case:
        return self._read()[0]

    def _read(self) -> tuple[Case, list[Survey], Codebook]:
        reading, entry = self.reading.for_case(self.entry.roi, self.meanings), self.entry
        if entry.prediction is None:
            reference = loading.read_reference(entry.reference, reading)
            blank = Segmentation(
                {},
                reference.grid,
                names=reference.names,
                storage=replace(reference.storage, white=None),
            )
            masks = Both(reference, blank.noting("is missing, and was scored as empty."))
        else:
            masks = loading.read_masks(entry.reference, entry.prediction, reading)
        surveys = [Survey.of(mask) for mask in masks]
        codebook = self.codebook or Codebook.of(surveys[:1], surveys[1:], reading)
        return loading.assemble(masks, codebook, reading), surveys, codebook


def measured(measure: Callable[[Case], T], task: Task) -> tuple[tuple[str, str], T]:
    return task.entry.key, measure(task.open())


def plans_of(surveys: Sequence[Survey], codebook: Codebook) -> list[Any]:
    """As plain data, what a codebook does to the labels that these masks have."""
    plans = (codebook.plan(survey, role) for survey, role in zip(surveys, ROLES, strict=True))
    return [[sorted(map(list, plan.labels.items())), plan.void] for plan in plans]
