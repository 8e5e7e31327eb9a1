"""What a visitor has chosen on each page. It is plain data, and all of it may be shared."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from segviz.metrics.overlap import Tversky
from segviz.scoring.settings import ScoreSettings, choose_default_specs

Skeleton = Literal["thinning", "skimage", "peeled"]


class Place(NamedTuple):
    """A row of a cohort."""

    model: str
    case: str
    label: int


@dataclass
class CaseView:
    """One reference in the viewer, whichever model it is shown with.

    ``None`` stands for what the case opens with.
    """

    label: int | None = None
    draws_background: bool = False
    tau: str | None = None
    all_labels: bool = False
    object: str = ""  # a role and a number, such as reference-12


@dataclass
class ScoringView:
    """Inspect's score settings, which hold for every case. Review shares the ``panels``."""

    smooth: Annotated[float, Meta(ge=0, le=1e300)] = 0
    alpha: Annotated[float, Meta(ge=0, le=1)] = Tversky().alpha
    skeleton: Skeleton = "thinning"
    iterations: Annotated[int, Meta(ge=0, le=10_000)] = 10
    columns: list[str] = field(default_factory=list)
    include_background: bool = False
    panels: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, settings: ScoreSettings, *, instances: bool = False) -> "ScoringView":
        always = choose_default_specs(settings.protocol, has_tau=True, instances=instances)
        return cls(
            smooth=float(settings.smooth),
            columns=[spec for spec in settings.metrics if spec not in always],
            include_background=settings.include_background,
        )


@dataclass
class CohortSettings:
    """What a cohort is scored with. ``None`` stands for what it was opened with."""

    tau: str | None = None
    threshold: str | None = None


@dataclass
class RowView:
    """A page of a cohort. With a ``case`` it shows that row in place of its tabs."""

    metric: str = ""
    tab: str = ""
    model: str | None = None
    case: str | None = None
    label: int | None = None
    object: str = ""
    finds_objects: bool = False  # in a run that has not kept them, by reading its masks again
    object_page: Annotated[int, Meta(ge=1)] = 1
    by: str = ""
    subgroup: str = ""
    group: str = ""

    def go_to(self, place: Place | None, object: str = "") -> None:
        self.model, self.case, self.label = place or (None, None, None)
        self.object = object


@dataclass
class ReviewView(RowView):
    """``where`` holds the wanted values of the manifest's columns."""

    models: list[str] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    verdicts: list[str] = field(default_factory=list)
    where: dict[str, list[str]] = field(default_factory=dict)
    page: Annotated[int, Meta(ge=1)] = 1
    faults: list[str] = field(default_factory=list)
    against: str = ""
    confused_model: str = ""
    cell: list[int] = field(default_factory=list)  # of the confusion matrix
    channel: str = ""
    sweeps_all: bool = False

    @property
    def filters(self) -> tuple[Any, ...]:
        """All that decides which rows are listed, and in which order."""
        where = {name: values for name, values in self.where.items() if values}
        return self.metric, self.models, self.labels, self.findings, self.verdicts, where


@dataclass
class CompareView(RowView):
    first: str = ""
    second: str = ""
    estimates_tau: bool = False
    change: str = ""


@dataclass
class CohortView:
    settings: CohortSettings = field(default_factory=CohortSettings)
    review: ReviewView = field(default_factory=ReviewView)
    compare: CompareView = field(default_factory=CompareView)


@dataclass
class LearnView:
    """Without a ``lesson`` it is the overview. ``settings`` are those of its controls, as text.

    ``shown`` is the picture, if not the lesson's own choice. ``examined`` is a prediction's name.
    """

    view: Literal["lessons", "sketchpad", "guide"] = "lessons"
    lesson: str = ""
    guess: str = ""
    examined: str = ""
    shown: Literal["", "sides", "metrics", "map"] = ""
    task: str = ""
    side: Annotated[int, Meta(ge=0, le=1)] = 1
    settings: dict[str, str] = field(default_factory=dict)

    def change(self, name: str, value: str) -> None:
        """A guess was about other settings, so it is no longer called right or wrong."""
        self.settings[name], self.guess = value, "none"

    def go_to(self, lesson: str) -> None:
        self.view, self.lesson, self.guess, self.examined = "lessons", lesson, "", ""
        self.settings, self.shown = {}, ""
