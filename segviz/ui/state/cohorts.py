"""The cohorts that can be reviewed, each scored once in the background."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from platformdirs import user_data_path

from segviz import results
from segviz.api import plan_run, run_pipeline
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, Option
from segviz.formatting.numbers import format_count
from segviz.formatting.text import list_first
from segviz.io.datasets.inputs import CaseKey
from segviz.io.options import ReadOptions
from segviz.runs.open_case import OpenCase
from segviz.runs.pipeline import Pipeline
from segviz.runs.plan import RunPlan
from segviz.runs.store import Store
from segviz.runs.workers import Workers
from segviz.scoring.settings import ScoreSettings
from segviz.ui.resources import find_bundled
from segviz.viz.thumbnail import draw_thumbnail

if TYPE_CHECKING:
    from segviz.results import Results

T = TypeVar("T")
_DRAWING = threading.Semaphore(2)  # each thumbnail holds a whole case in memory
_MOST_THUMBNAILS = 500


@dataclass(eq=False)
class Cohort:
    """Without a ``store`` nothing is saved. A cohort that ``is_fixed`` keeps its settings."""

    id: str
    title: str
    plan: RunPlan
    store: Store | None = None
    is_fixed: bool = False
    description: str = ""
    workers: Workers = field(default_factory=Workers)
    changed: dict[CaseKey, list[str]] = field(default_factory=dict)
    progress: tuple[float, str] = (0, "Looking at the files")
    _outcome: "Future[Results] | None" = None
    _remembered: dict[Hashable, Any] = field(default_factory=dict)
    _starting: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self._open_case = lru_cache(2)(
            lambda model, case: self.start().result().open_case(case, model, as_it_is=True)
        )
        self.draw_thumbnail = lru_cache(_MOST_THUMBNAILS)(self._draw_thumbnail)

    @classmethod
    def of_run(cls, store: Store) -> "Cohort":
        """A saved run opens as it is. One that was cut short goes on, unless its files changed."""
        saved, plan = results.open_run(store, FrontEnd.APP), store.load_plan()
        cohort = cls("run", store.folder.name, plan, store, is_fixed=True, changed=saved.changed())
        is_whole = len(saved.table.drop_duplicates(["model", "case"])) == len(plan.due)
        if is_whole or cohort.changed or not plan.can_be_scored:
            cohort._outcome = Future()
            cohort._outcome.set_result(saved)
        return cohort

    @classmethod
    def of_plan(cls, plan: RunPlan, store: Store | None = None) -> "Cohort":
        """Unless told where, it is saved in the user's data folder, so that verdicts last."""
        folders = {
            str(source.path.resolve().parent)
            for each in plan.inputs
            for source in (each.reference, each.prediction)
            if source and source.path
        }
        id = hashlib.sha256(repr(sorted(folders)).encode()).hexdigest()[:12]
        if store:
            store.begin(plan)
            return cls(id, name_cohort(plan), plan, store, is_fixed=True)
        home = user_data_path("segviz", appauthor=False)
        try:
            home.mkdir(0o700, parents=True, exist_ok=True)
            store = Store(home / "runs" / id)
            store.begin(plan, may_change_settings=True)
        except (OSError, InputError):
            store = None  # the page then says that nothing is saved
        return cls(id, name_cohort(plan), plan, store)

    def start(self) -> "Future[Results]":
        with self._starting:
            if self._outcome is None:
                self._outcome = Future()
                # An executor's thread would keep the server alive until the last case is scored.
                threading.Thread(target=self._score, args=[self._outcome], daemon=True).start()
            return self._outcome

    def remember(self, name: Hashable, make: Callable[[], T]) -> T:
        """Keep something slow that follows from the results."""
        if name not in self._remembered:
            self._remembered[name] = make()
        return cast(T, self._remembered[name])

    def rescore(self, **changes: Any) -> "Cohort":
        """Take the files as they are now, with these changes to the plan."""
        if not self.plan.can_be_scored:
            raise InputError(
                "This run does not hold your own metrics or loaded masks. "
                "Score it again from Python."
            )
        for key in self.changed:
            for source in self.plan.due[key].scored_sources.values():
                if source.is_gone:
                    raise InputError(
                        f"{source.name} is gone, so scoring again would lose the scores of "
                        f"{key[1]}. Put the file back, and try again."
                    )
        plan = replace(self.plan, **changes)
        if self.store:
            self.store.begin(plan, may_change_settings=not self.is_fixed)
        return Cohort(
            self.id, self.title, plan, self.store, self.is_fixed, self.description, self.workers
        )

    def preview(self, answer: Option) -> OpenCase:
        """Read the first case as it would be under the answer to a question."""
        inputs = next(iter(self.plan.due.values()))
        return OpenCase.read(inputs, self.plan.read_options.with_remedy(answer))

    def _score(self, outcome: "Future[Results]") -> None:
        def report(share: float, text: str) -> None:
            self.progress = share, text

        try:
            pipeline = Pipeline(self.plan, self.store, self.workers, report, explains=True)
            outcome.set_result(run_pipeline(pipeline, FrontEnd.APP))
        except InputError as error:
            outcome.set_exception(error)
        except Exception as error:
            outcome.set_exception(InputError(f"Scoring stopped: {error}"))

    def _draw_thumbnail(self, model: str, case: str, label: int) -> bytes:
        with _DRAWING:
            opened = self._open_case(model, case)
            return draw_thumbnail(opened.case.pair(label), opened.image)


def name_cohort(plan: RunPlan) -> str:
    models = list(dict.fromkeys(each.model for each in plan.inputs))
    return f"{list_first(models)} on {format_count(len({case for _, case in plan.due}), 'case')}"


@cache
def list_sample_cohorts() -> tuple[Cohort, ...]:
    folder, films = (find_bundled("sample_data") / name for name in ("cohort", "attention"))
    manifest, settings = folder / "manifest.csv", ScoreSettings.of(tau=2)
    options = ReadOptions(spacing=1.4, names=folder / "dataset.json")
    predictions = {name: folder / name for name in ("unet", "swin", "observer2")}
    cardiac = "Synthetic cardiac MR slices with planted failures."
    return (
        Cohort(
            "cardiac",
            "Sample: two models on cardiac MR",
            plan_run(None, None, settings, options, manifest=manifest),
            description=cardiac,
        ),
        Cohort(
            "observer",
            "Sample: the same with a second observer",
            plan_run(
                folder / "labels", predictions, settings, options, folder / "images", manifest
            ),
            description=cardiac,
        ),
        Cohort(
            "attention",
            "Sample: attention maps on chest films",
            plan_run(
                None,
                None,
                ScoreSettings.of(["dice", "iou", "hit", "peak_hit"]),
                ReadOptions(values="attention", resample=True, names={1: "finding"}),
                manifest=films / "manifest.csv",
            ),
            description="Synthetic chest films, each with a 14×14 attention map.",
        ),
    )
