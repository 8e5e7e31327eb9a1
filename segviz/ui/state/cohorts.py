"""The cohorts that can be reviewed, each scored once in the background."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from platformdirs import user_data_path

from segviz.api import job_of
from segviz.core.errors import InputError
from segviz.formatting.numbers import format_count
from segviz.formatting.text import list_first
from segviz.io.options import ReadOptions
from segviz.results.results import Results
from segviz.runs.open_case import OpenCase
from segviz.runs.plan import RunPlan
from segviz.runs.store import Store
from segviz.runs.workers import Workers
from segviz.scoring.settings import ScoreSettings
from segviz.ui.resources import find_bundled
from segviz.viz.thumbnail import draw_thumbnail

T = TypeVar("T")
_DRAWING = threading.Semaphore(2)  # each thumbnail holds a whole case in memory
_MOST_THUMBNAILS = 500


@dataclass(eq=False)
class Cohort:
    """Without a ``store`` nothing is saved. ``is_fixed`` runs keep their settings."""

    id: str
    title: str
    job: RunPlan
    store: Store | None = None
    is_fixed: bool = False
    description: str = ""
    workers: Workers = field(default_factory=Workers)
    results: Results | None = None
    problem: InputError | None = None
    progress: tuple[float, str] = (0, "Looking at the files")
    changed: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    _remembered: dict[Hashable, Any] = field(default_factory=dict)
    _thread: threading.Thread | None = None
    _starting: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self._opened = lru_cache(2)(
            lambda results, model, case: OpenCase.of_task(results.task(model, case))
        )
        self.thumbnail = lru_cache(_MOST_THUMBNAILS)(self._thumbnail)

    @classmethod
    def of_run(cls, store: Store) -> "Cohort":
        """A saved run opens as it is, even where its inputs have changed."""
        results = Results.load(store.folder)
        cohort = cls(
            "run", store.folder.name, results.job, store, is_fixed=True, changed=results.changed()
        )
        is_whole = len(results.records) >= len(results.job.due) and all(
            r.is_explained for r in results.records
        )
        cohort.results = results if is_whole or cohort.changed or not results.job.due else None
        return cohort

    @classmethod
    def of_job(cls, title: str, job: RunPlan, store: Store | None = None) -> "Cohort":
        """Unless told where, it is saved in the user's data folder, so that verdicts last."""
        folders = {
            str(each.path.resolve().parent)
            for e in job.entries
            for each in (e.reference, e.prediction)
            if each and each.path
        }
        id = hashlib.sha256(repr(sorted(folders)).encode()).hexdigest()[:12]
        if store:
            store.begin(job)
            return cls(id, title, job, store, is_fixed=True)
        home = user_data_path("segviz", appauthor=False)
        try:
            home.mkdir(0o700, parents=True, exist_ok=True)
            store = Store(home / "runs" / id)
            store.begin(job, may_change_settings=True)
        except (OSError, InputError):
            store = None  # the page then says that nothing is saved
        return cls(id, title, job, store)

    def start(self) -> None:
        with self._starting:
            if self.results is None and self._thread is None:
                self._thread = threading.Thread(target=self._score, daemon=True)
                self._thread.start()

    def remember(self, name: Hashable, make: Callable[[], T]) -> T:
        """Something slow that follows from the results."""
        if name not in self._remembered:
            self._remembered[name] = make()
        return cast(T, self._remembered[name])

    def rescore(self, **changes: Any) -> "Cohort":
        """With the files as they are now, and these changes to the job."""
        job = replace(self.job, **changes)
        if self.store:
            self.store.begin(job, may_change_settings=not self.is_fixed)
        return Cohort(
            self.id, self.title, job, self.store, self.is_fixed, self.description, self.workers
        )

    def _score(self) -> None:
        try:
            self.results = Results.of(
                self.job,
                self.store,
                self.workers,
                lambda *step: setattr(self, "progress", step),
                explains=True,
            )
        except Exception as error:
            self.problem = (
                error if isinstance(error, InputError) else InputError(f"Scoring stopped: {error}")
            )

    def _thumbnail(self, model: str, case: str, label: int) -> bytes:
        with _DRAWING:
            opened = self._opened(self.results, model, case)
            return draw_thumbnail(opened.case.pair(label), opened.image)


def name_cohort(job: RunPlan) -> str:
    models = dict.fromkeys(entry.model for entry in job.entries)
    return (
        f"{list_first(list(models))} on "
        f"{format_count(len({entry.case for entry in job.due}), 'case')}"
    )


@cache
def list_sample_cohorts() -> tuple[Cohort, ...]:
    folder = find_bundled("sample_data") / "cohort"
    options = ReadOptions(spacing=1.4, names=folder / "dataset.json")
    job = job_of(None, {}, None, folder / "manifest.csv", ScoreSettings.of(tau=2), options)
    description = "Synthetic cardiac MR slices with planted failures."
    predictions = {name: folder / name for name in ("unet", "swin", "observer2")}
    observed = job_of(
        folder / "labels",
        predictions,
        folder / "images",
        folder / "manifest.csv",
        job.score_settings,
        options,
    )
    attention = job_of(
        None,
        {},
        None,
        find_bundled("sample_data") / "attention" / "manifest.csv",
        ScoreSettings.of(["dice", "iou", "hit", "peak_hit"]),
        ReadOptions(values="attention", resample=True, names={1: "finding"}),
    )
    films = "Synthetic chest films, each with a 14×14 attention map."
    return (
        Cohort("cardiac", "Sample: two models on cardiac MR", job, description=description),
        Cohort(
            "observer", "Sample: the same with a second observer", observed, description=description
        ),
        Cohort("attention", "Sample: attention maps on chest films", attention, description=films),
    )
