"""A cohort that can be reviewed. It is scored once, in the background, for all who have it open."""

import math
import secrets
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast
from weakref import WeakValueDictionary

from segviz import results
from segviz.api import run_pipeline
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.messages import FrontEnd, Option
from segviz.formatting.numbers import format_count
from segviz.formatting.text import list_first
from segviz.io.alias_table import Aliases
from segviz.io.datasets.inputs import CaseInputs, CaseKey
from segviz.io.datasets.roles import share_observers
from segviz.io.options import MODEL_THRESHOLDS
from segviz.metrics.objects import ObjectF1
from segviz.metrics.tolerance import Tolerances
from segviz.runs.data_folder import gather_verdicts, identify_run, open_default_store
from segviz.runs.open_case import OpenCase
from segviz.runs.pipeline import Pipeline
from segviz.runs.plan import RunPlan, state_least_scores
from segviz.runs.store import Store
from segviz.runs.verdicts import Verdicts
from segviz.runs.workers import Workers
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.views import CohortSettings
from segviz.ui.viewer.data_routes import fingerprint
from segviz.viz.thumbnail import draw_change_thumbnail, draw_object_thumbnail, draw_thumbnail

if TYPE_CHECKING:
    from segviz.results import Results
    from segviz.results.for_app import Handover

T = TypeVar("T")
_DRAWING = threading.Semaphore(2)  # each thumbnail holds a whole case in memory
_MOST_THUMBNAILS = 500
_MANY_CASES = 500
_QUIET_SECONDS = 3  # by then the page has been drawn
_LOOKING_SHARE = 0.05  # of the time may go to looking for changed files


class Changes(NamedTuple):
    """How the files differ from those that were scored: the roles that changed, and new cases."""

    changed: dict[CaseKey, list[str]]
    added: list[CaseKey]


@dataclass(eq=False)
class Cohort:
    """Without a ``store`` nothing is saved. A cohort that ``is_fixed`` keeps its settings.

    One that ``is_whole_run`` follows its saved run, which other commands may add models to. Only
    samples have a ``description``.
    """

    id: str
    title: str
    plan: RunPlan
    store: Store | None = None
    is_fixed: bool = False
    description: str = ""
    is_whole_run: bool = False
    workers: Workers = field(default_factory=Workers)

    def __post_init__(self) -> None:
        self.edition = secrets.token_hex(4)
        self._began = 0.0
        self.progress = 0.0, "Looking at the files"
        self._pipeline = Pipeline(self.plan, self.store, self.workers, explains=True)
        self._outcome: Future[Results] | None = None
        self._part: tuple[int, Results | None] = 0, None
        self._next_look = -math.inf
        self._changed: dict[CaseKey, list[str]] = {}
        self._added: list[CaseKey] = []
        self._remembered: dict[Hashable, Any] = {}
        self._variants: WeakValueDictionary[str, Cohort] = WeakValueDictionary()
        self._starting = threading.Lock()
        self._open_for_thumbnail = lru_cache(2)(lambda key, _: self._open_case(key))
        self.draw_thumbnail = lru_cache(_MOST_THUMBNAILS)(self._draw_thumbnail)

    @classmethod
    def of_run(cls, store: Store) -> "Cohort":
        """A saved run opens as it is. One that was cut short goes on, unless its files changed."""
        saved, plan = results.open_run(store, FrontEnd.APP), store.load_plan()
        cohort = cls(
            identify_run(store), _name_run(store), plan, store, is_fixed=True, is_whole_run=True
        )
        is_whole = len(saved.table.drop_duplicates(["model", "case"])) == len(plan.due)
        if is_whole or saved.changed() or not plan.can_be_scored:
            cohort._outcome = Future()
            cohort._outcome.set_result(saved)
        return cohort

    @classmethod
    def of_handover(cls, handover: "Handover") -> "Cohort":
        store = Store(handover.run)
        cohort = cls(
            identify_run(store), name_cohort(handover.plan), handover.plan, store, is_fixed=True
        )
        cohort._outcome = Future()
        cohort._outcome.set_result(handover.open())
        return cohort

    @classmethod
    def of_plan(cls, plan: RunPlan, out: Store | None = None) -> "Cohort":
        """Unless told where, it is saved in the user's data folder, so that verdicts last."""
        if out:
            out.begin(plan)
            return cls(identify_run(out), name_cohort(plan), plan, out, is_fixed=True)
        store = open_default_store(plan)
        paths = [source.path for each in plan.inputs for source in each.scored_sources.values()]
        id = identify_cohort(identify_run(store) if store else fingerprint(paths), plan)
        return cls(id, name_cohort(plan), plan, store)

    @property
    def is_sample(self) -> bool:
        return bool(self.description)

    @property
    def seconds_running(self) -> float:
        return time.monotonic() - self._began

    @property
    def is_stale(self) -> bool:
        """Whether scoring has ended, in an error or on files that have changed since."""
        if self._outcome is None or not self._outcome.done():
            return bool(self.plan.find_added())
        return self._outcome.exception() is not None or any(self.find_changes())

    def start(self) -> "Future[Results]":
        with self._starting:
            if self._outcome is None:
                self._outcome, self._began = Future(), time.monotonic()
                # An executor's thread would keep the server alive until the last case is scored.
                threading.Thread(target=self._score, args=[self._outcome], daemon=True).start()
            return self._outcome

    def get_results(self) -> "Results | None":
        """Give the results, or while scoring goes on those of the cases that have arrived."""
        if self.start().done():
            return self.start().result()
        finished = self._pipeline.list_finished()
        if len(finished) > self._part[0]:
            part = results.Results(self.plan, finished, None, Verdicts(self.store), FrontEnd.APP)
            self._part = len(finished), part
        return self._part[1]

    def find_changes(self) -> Changes:
        started = time.monotonic()
        if self.start().done() and not self.is_sample and started >= self._next_look:
            self._changed = self.start().result().changed()
            if len(self.plan.due) < _MANY_CASES:
                self._look_for_added()
            else:  # no score is wrong for want of them, so the page need not wait
                threading.Timer(_QUIET_SECONDS, self._look_for_added).start()
            self._next_look = started + (time.monotonic() - started) / _LOOKING_SHARE
        return Changes(self._changed, self._added)

    def _look_for_added(self) -> None:
        saved = [key for key in self._load_plan().due if key not in self.plan.due]
        self._added = saved + self.plan.find_added()

    def take_up(self) -> None:
        """Its run may since have had other settings, and its files other cohorts with verdicts."""
        if self.store and not self.is_fixed:
            with suppress(InputError):  # giving a verdict will tell what is wrong with the run
                self.store.begin(self.plan, may_change_settings=True)
                gather_verdicts(self.store, self.plan)

    def remember(self, name: Hashable, make: Callable[[], T]) -> T:
        """Keep something slow that follows from the complete results."""
        if name not in self._remembered:
            self._remembered[name] = make()
        return cast(T, self._remembered[name])

    def vary(self, settings: CohortSettings) -> "Cohort":
        """Give the same cohort with another tau or threshold. Tabs that choose alike share it."""
        plan = self.plan
        if settings.tau is not None:
            plan = replace(plan, score_settings=_set_tau(plan.score_settings, settings.tau))
        if settings.threshold is not None:
            options = replace(plan.read_options, threshold=settings.threshold or None)
            options.parse_thresholds().require_models(plan.by_model)
            plan = replace(plan, read_options=state_least_scores(plan.inputs, options))
        if plan is self.plan or plan.settings_key == self.plan.settings_key:
            return self
        if (varied := self._variants.get(plan.settings_key)) is None:
            if self.is_fixed:
                raise InputError("A saved run has one set of settings, so it opens with its own.")
            varied = self._variants[plan.settings_key] = self._follow(plan)
        return varied

    def answer(self, remedy: Option) -> "Cohort":
        before, settings = self.plan.read_options, self.plan.score_settings
        options = before.with_remedy(remedy)
        settings = settings.follow_options(before, options)
        return self._follow(replace(self.plan, read_options=options, score_settings=settings))

    def choose_structures(self, aliases: Aliases, labels: str) -> "Cohort":
        options = replace(self.plan.read_options, aliases=aliases, labels=labels)
        return self._follow(replace(self.plan, read_options=options))

    def refresh(self, *, keeps_gone: bool = True) -> "Cohort":
        """Take the files as they are now. A case whose file is gone may keep its old scores."""
        plan = self._load_plan().relist()
        if not keeps_gone:
            plan = plan.with_inputs(
                share_observers(list(map(_unpair_gone, plan.inputs))), plan.origins
            )
        return self._follow(plan)

    def preview(self, answer: Option) -> OpenCase:
        """Read the first case as it would be under the answer to a question."""
        inputs = next(iter(self.plan.due.values()))
        return OpenCase.read(inputs, self.plan.read_options.with_remedy(answer))

    def make_choice(self, key: CaseKey) -> CaseChoice:
        inputs, (model, case) = self.plan.due[key], key
        return CaseChoice(
            fingerprint((self.id, key)),
            f"{case} against {model}",
            inputs.reference,
            inputs.prediction,
            inputs.image,
            replace(self.plan.read_options.for_model(model), roi=inputs.roi),
            self.plan.score_settings.tolerances,
            scene=fingerprint((self.id, case)),
            names=key,
            row=inputs,
            open_scored=partial(self._open_case, key),
            edition=(self.edition, self.start().done(), key),
        )

    @lazy
    def choices(self) -> list[CaseChoice]:
        """Every case for Inspect, with its models side by side."""
        keys = [key for key, inputs in self.plan.due.items() if inputs.prediction]
        return [self.make_choice(key) for key in sorted(keys, key=lambda key: key[1])]

    def _load_plan(self) -> RunPlan:
        with suppress(InputError):  # the scores in memory outlast a run that was moved
            if self.store and self.is_whole_run:
                return self.store.load_plan()
        return self.plan

    def _follow(self, plan: RunPlan) -> "Cohort":
        if not plan.can_be_scored:
            raise InputError(
                "This run does not hold your own metrics or loaded masks. "
                "Score it again from Python."
            )
        if self.store:
            self.store.begin(plan, may_change_settings=not self.is_fixed)
        is_named_by_size = self.title == name_cohort(self.plan)
        return replace(self, plan=plan, title=name_cohort(plan) if is_named_by_size else self.title)

    def _score(self, outcome: "Future[Results]") -> None:
        def report(share: float, text: str) -> None:
            self.progress = share, text

        self._pipeline.workers, self._pipeline.progress = self.workers, report
        try:
            outcome.set_result(run_pipeline(self._pipeline, FrontEnd.APP))
        except InputError as error:
            outcome.set_exception(error)
        except Exception as error:
            outcome.set_exception(InputError(f"Scoring stopped: {error}"))
        self._part = 0, None

    def _open_case(self, key: CaseKey) -> OpenCase:
        scored = self.get_results()
        if scored is None or not (self.start().done() or key in results.stamp_cases(scored)):
            scored = self.start().result()
        return scored.open_case(key[1], key[0], as_it_is=True)

    def _draw_thumbnail(self, label: int, object: str, *stamped: tuple[CaseKey, str]) -> bytes:
        """Draw one model's errors, or for two models what the second changed, or one object."""
        matcher = self.plan.score_settings.find_object_metric() or ObjectF1()
        with _DRAWING:
            opened = [self._open_for_thumbnail(key, stamp) for key, stamp in stamped]
            image = opened[-1].image
            if object:  # the next card may well show another object of these pairs
                kept = [each.pair(label) for each in opened]
                return draw_object_thumbnail(kept, matcher, object, image)
            pairs = [each.case.pair(label) for each in opened]
            if len(pairs) == 1:
                return draw_thumbnail(pairs[0], image, matcher=matcher)
            return draw_change_thumbnail(pairs[0], pairs[1], image, matcher=matcher)


def name_cohort(plan: RunPlan) -> str:
    models = [model for model in plan.by_model if model not in plan.observers] or plan.observers
    return f"{list_first(models)} on {format_count(len({case for _, case in plan.due}), 'case')}"


def identify_cohort(files: str, plan: RunPlan) -> str:
    """The same files under other options are another cohort. Tau and threshold only vary one."""
    varied = "tau", "threshold", MODEL_THRESHOLDS
    settings = {x: y for x, y in plan.settings.items() if x not in varied}
    settings["metrics"] = [spec for spec in settings["metrics"] if spec != "surface_dice"]
    if plan.observers:
        settings["observers"] = plan.observers
    return fingerprint((files, settings, any(each.image for each in plan.inputs)))[:12]


def _unpair_gone(inputs: CaseInputs) -> CaseInputs:
    gone = {role for role, source in inputs.sources.items() if source.is_gone} - {"image"}
    if gone - {"prediction"}:
        return replace(inputs, reference=None)
    return replace(inputs, prediction=None) if gone else inputs


def _name_run(store: Store) -> str:
    """Many runs are called "run", so the folder above tells them apart."""
    return "/".join(store.folder.resolve().parts[1:][-2:])


def _set_tau(settings: ScoreSettings, tau: str) -> ScoreSettings:
    tolerances = Tolerances.of(tau or None)
    if tolerances == settings.tolerances:
        return settings
    specs = [spec for spec in settings.metrics if tolerances or spec != "surface_dice"]
    if tolerances and "surface_dice" not in specs:
        specs.insert(3, "surface_dice")  # its place among the default metrics
    return ScoreSettings.of(
        specs,
        tolerances,
        settings.smooth,
        settings.include_background,
        settings.average,
        settings.protocol,
    )
