"""The one way in which cases get scored, for the API, the command line and the app alike.

The unit of work is a case with all its predictions, so that its reference is read once.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from segviz.core.case import Case
from segviz.core.errors import AmbiguityError, InputError, UnknownNameError
from segviz.core.messages import Option
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting.numbers import format_duration
from segviz.formatting.text import list_first
from segviz.io.datasets.inputs import CaseInputs, CaseKey
from segviz.io.fingerprints import MISSING, KnownFiles
from segviz.io.loading import CaseReader
from segviz.io.match.correspondence import count_confusion
from segviz.io.match.label_encoding import Interpretation, keep_numbers
from segviz.io.options import ReadOptions
from segviz.runs import settling
from segviz.runs.case_scoring import score_case
from segviz.runs.plan import RunPlan, get_versions, group_by_model
from segviz.runs.records import CaseResult
from segviz.runs.row_reading import assemble_row, make_reader, read_row
from segviz.runs.store import Store
from segviz.runs.workers import Workers
from segviz.scoring.settings import ScoreSettings

T = TypeVar("T")
_Wanted = Iterable[tuple[CaseKey, Interpretation | None]]
_Task = list[tuple[CaseInputs, Interpretation | None]]
"""The models of one case, each with what has been settled about reading it."""
_KILLED = (
    "The process that scored this case was killed, also when the case ran alone. It probably ran "
    "out of memory. Score again with more memory, and keep ",
    Option("jobs"),
    " low so that other cases leave it free.",
)


@dataclass
class Pipeline:
    """Scores a plan, and takes over whatever the ``store`` holds that is still true.

    A case that cannot be scored gets a failed result and stops no other, unless ``is_strict``.
    Without ``workers`` everything runs in this process.
    """

    plan: RunPlan
    store: Store | None = None
    workers: Workers | None = None
    progress: Progress = ignore_progress
    explains: bool = False
    is_strict: bool = False
    known_files: KnownFiles = field(default_factory=dict)
    _results: dict[CaseKey, CaseResult] = field(default_factory=dict)
    _fingerprints: dict[CaseKey, dict[str, str]] = field(default_factory=dict)
    _irreplaceable: set[CaseKey] = field(default_factory=set)

    def run(self) -> list[CaseResult]:
        plan, store = self.plan, self.store
        self.explains = self.explains or store is not None  # a saved run has its findings
        saved = self._look_at_files()
        if self.workers and any(each.error == _KILLED for each in saved):
            self.workers = replace(self.workers, isolates=True)
        if store and self._irreplaceable:
            cases = list_first(sorted({case for _, case in self._irreplaceable}))
            store.notices.append(f"A file of {cases} is gone, so the saved scores are shown.")
        # Nothing shows whether the code of a user's metric has changed since the last run.
        self._results = {
            each.key: each
            for each in saved
            if each.key in self._irreplaceable
            or (self._is_current(each) and not plan.score_settings.custom_metrics)
        }
        older = self.update_other_models()
        if store and (plan.score_settings.custom_metrics or any(map(_is_older, saved))):
            # A kill would otherwise leave scores of both versions.
            store.reset_results(plan, self._results.values())
        try:
            self._score([(key, None) for key in plan.due if key not in self._results], "Scoring")
            self._settle()
        except AmbiguityError:
            if store:  # so that it holds no guess, and loses no earlier score
                store.reset_results(plan, saved)
                store.save_results(store.plan_others(plan, store.load_inputs()), older)
            raise
        return self._list_results()

    def update_other_models(self) -> list[CaseResult]:
        """Score again what other versions scored of the run's other models, and return the old.

        The new scores are saved all at once, so that a question or a kill leaves the old ones.
        """
        store, own = self.store, self.plan.by_model
        if not (store and store.has_other_models(self.plan)):
            return []
        plan = store.plan_others(self.plan, [x for x in store.load_inputs() if x.model not in own])
        older = {each.key: each for each in store.load_results(plan) if _is_older(each)}
        if not older:
            return []
        models = list(dict.fromkeys(model for model, _ in older))
        # The observers' own rows settle how their masks are read for a consensus.
        voting = [each for each in self.plan.inputs if each.is_observer and each.consensus]
        plan = plan.with_inputs([each for each in plan.inputs if each.model in models] + voting)
        scored = Pipeline(plan, None, self.workers, self.progress, explains=True).run()
        store.save_results(plan, [each for each in scored if each.key in older])
        store.notices.append(
            f"Another version of segviz or its libraries had scored {list_first(models)}. "
            "Those scores were taken again, so that the models can be compared."
        )
        return list(older.values())

    def list_finished(self) -> list[CaseResult]:
        """List the cases that have scores so far. Another thread may ask while the run goes on.

        The cohort may still renumber their labels, or have them scored again.
        """
        results = self._results.copy()
        return [results[key] for key in self.plan.due if key in results and not results[key].error]

    def _look_at_files(self) -> list[CaseResult]:
        """Take the fingerprints of the inputs, and return what the store has of their results."""
        plan, store, known = self.plan, self.store, self.known_files
        known.update(store.load_known_files() if store else {})
        self._fingerprints = {
            key: compute_fingerprints(inputs, known, with_arrays=store is not None)
            for key, inputs in plan.due.items()
        }
        if store is None:
            return []
        store.save_known_files(known)
        saved = store.load_results(plan)
        # Scores whose files are gone are worth more than a failure. They show as changed.
        self._irreplaceable = {
            each.key
            for each in saved
            if not each.error and MISSING in self._fingerprints[each.key].values()
        }
        return saved

    def _settle(self) -> None:
        self._settle_values()
        numbers, others = self._number_whole_run()
        while True:
            settled = self._settle_numbers(numbers, {})
            for other in others:
                # Its own process may be about to ask the same question.
                with suppress(AmbiguityError):
                    other._settle_values()
                    other._settle_numbers(numbers, settled)
            # Another process may have added a model in the meantime.
            used, (numbers, others) = numbers, self._number_whole_run()
            if numbers == used:
                break
        of_models = (
            result
            for each in (self, *others)
            for result in each._list_results()
            if result.model not in each.plan.observers
        )
        settling.check_shared(of_models, self.plan.read_options)
        settling.check_numbers(
            self._list_results(),
            self.plan.read_options,
            lambda own: measure_again(self.plan, own, count_confusion, self.progress).values(),
        )

    def _number_whole_run(self) -> tuple[dict[str, int], list["Pipeline"]]:
        """Number the names as if the run's other models had been scored along with these.

        Return also a pipeline for each other model that is complete, to renumber it.
        """
        results, store, others = self._list_results(), self.store, []
        has_names = any(x.names for each in results for x in each.interpretation.summaries)
        if has_names and store and store.has_other_models(self.plan):
            own, results = results, []
            for model, inputs in group_by_model(store.load_inputs()).items():
                if model in self.plan.by_model:
                    results += [each for each in own if each.model == model]
                elif other := self._open_other_model(store.plan_others(self.plan, inputs)):
                    results += other._list_results()
                    others.append(other)
        # What cannot be scored again keeps its numbers, so the rest has to follow it.
        fixed = (x._results[key] for x in (*others, self) for key in sorted(x._irreplaceable))
        numbers = settling.number_structures(results, self.plan.read_options)
        numbers = keep_numbers(
            numbers, (each.interpretation for each in fixed), self.plan.read_options
        )
        return numbers, others if numbers else []

    def _open_other_model(self, plan: RunPlan) -> "Pipeline | None":
        other = Pipeline(plan, self.store, self.workers, self.progress, explains=True)
        saved = other._look_at_files()
        other._results = {each.key: each for each in saved}
        # How a file was read does not hold for the file that has replaced it.
        other._irreplaceable |= {
            each.key for each in saved if each.fingerprints != other._fingerprints[each.key]
        }
        return other if len(saved) == len(plan.due) else None

    def _settle_values(self) -> None:
        wrong = settling.settle_values(self._list_results(), self.plan.read_options)
        self._score(wrong, "Reading like the rest:")

    def _settle_numbers(
        self, numbers: Mapping[str, int], of_others: Mapping[CaseKey, Interpretation]
    ) -> dict[CaseKey, Interpretation]:
        """``of_others`` is what has been settled for the run's observers, if they are not ours."""
        options, contradicted, confirmed = self.plan.read_options, [], []
        own = dict(settling.settle_numbers(self._list_results(), options, numbers))
        settling.check_structures(own, options)
        known = {**of_others, **own}
        for key, read in own.items():
            result = self._results[key]
            settled = settling.settle_voters(read, self.plan.due[key], known)
            if result.interpretation != settled:
                contradicted.append((key, settled))
            elif result.interpretation.options != settled.options:
                confirmed.append(replace(result, interpretation=settled))
        self._keep(confirmed)
        self._score(contradicted, "Numbering like the rest:")
        return own

    def _keep(self, results: Sequence[CaseResult]) -> None:
        self._results |= {each.key: each for each in results}
        if self.store and results:  # at once, so that a killed run loses nothing
            self.store.save_results(self.plan, results)

    def _is_current(self, result: CaseResult) -> bool:
        return (
            result.is_explained
            and not result.error
            and bool(result.interpretation.evidence)
            and result.fingerprints == self._fingerprints[result.key]
            and not _is_older(result)
        )

    def _list_results(self) -> list[CaseResult]:
        return [self._results[key] for key in self.plan.due]

    def _score(self, wanted: _Wanted, doing: str) -> None:
        wanted = [each for each in wanted if each[0] not in self._irreplaceable]
        plan, tasks = self.plan, _group_by_case(self.plan, wanted)
        total, count, done = len(plan.due), sum(map(len, tasks)), 0
        if not count:
            return
        work = partial(
            _score_task, plan.score_settings, plan.read_options, self.explains, self.is_strict
        )
        started, first_keys = time.monotonic(), settling.list_first_keys(plan.due)
        self.progress(1 - count / total, f"{doing} {count:,} of {total:,}")
        workers = self.workers
        for scored in workers.run_all(work, tasks, _fail_task) if workers else map(work, tasks):
            results = [
                replace(each, fingerprints=self._fingerprints[each.key], versions=get_versions())
                for each in scored
            ]
            self._keep(results)
            first = [self._results.get(key) for key in first_keys]
            settling.check_first_cases(first, plan.read_options)
            done += len(results)
            left = format_duration((time.monotonic() - started) / done * (count - done))
            finished = total - count + done
            self.progress(finished / total, f"{doing} {finished:,} of {total:,}, {left} left")


def measure_again(
    plan: RunPlan,
    results: Sequence[CaseResult],
    measure: Callable[[Case], T],
    progress: Progress = ignore_progress,
) -> dict[CaseKey, T]:
    """Read these cases again, as they were read for their results, and measure each."""
    tasks = _group_by_case(plan, ((each.key, each.interpretation) for each in results))
    found: dict[CaseKey, T] = {}
    for measured in Workers().run_all(partial(_measure_task, measure, plan.read_options), tasks):
        found |= measured
        progress(len(found) / len(results), f"Measuring again: {len(found):,} of {len(results):,}")
    return {each.key: found[each.key] for each in results}


def compute_fingerprints(
    inputs: CaseInputs, known: KnownFiles, *, with_arrays: bool
) -> dict[str, str]:
    """An array needs one only in a saved run: until then, the run's own copy cannot change."""
    return {
        role: source.compute_fingerprint(known)
        for role, source in inputs.scored_sources.items()
        if with_arrays or not source.is_in_memory
    }


def _is_older(result: CaseResult) -> bool:
    return result.versions != get_versions()


def _group_by_case(plan: RunPlan, wanted: _Wanted) -> list[_Task]:
    tasks: Mapping[object, _Task] = defaultdict(list)
    for key, interpretation in wanted:
        inputs = plan.due[key]
        # A manifest may give each model of a case another reference.
        tasks[inputs.case, inputs.reference, inputs.roi, inputs.image].append(
            (inputs, interpretation)
        )
    return list(tasks.values())


def _score_task(
    settings: ScoreSettings, options: ReadOptions, explains: bool, is_strict: bool, task: _Task
) -> list[CaseResult]:
    reader, results = make_reader(task[0][0], options), []
    for inputs, settled in task:
        reader = reader.with_options(options.for_model(inputs.model))
        try:
            results.append(_score_inputs(reader, inputs, settled, settings, explains))
        except Exception as error:
            if is_strict:
                raise
            unforeseen = (f"Scoring failed ({type(error).__name__}: {error}).",)
            message = error.message if isinstance(error, InputError) else unforeseen
            results.append(CaseResult(*inputs.key, error=message, is_explained=True))
    return results


def _fail_task(task: _Task) -> list[CaseResult]:
    return [CaseResult(*inputs.key, error=_KILLED, is_explained=True) for inputs, _ in task]


def _score_inputs(
    reader: CaseReader,
    inputs: CaseInputs,
    settled: Interpretation | None,
    settings: ScoreSettings,
    explains: bool,
) -> CaseResult:
    masks, read = reader.read_masks(inputs.prediction, settled)
    try:
        if settled is None:
            masks, read = reader.settle_values_alone(inputs.prediction, masks, read)
        if not read.renumberings:
            read = reader.renumber_alone(read)
    except AmbiguityError as question:  # which the rest of the cohort may answer
        return CaseResult(*inputs.key, error=question.message, interpretation=read)
    try:
        case, read = assemble_row(reader, inputs, masks, read, settled)
    except (UnknownNameError, AmbiguityError) as error:
        if settled and settled.renumberings:
            raise
        # Other cases may have the name or the answer. An unsettled case is scored again with them.
        unsettled = replace(read, renumberings=())
        return CaseResult(*inputs.key, error=error.message, interpretation=unsettled)
    result = score_case(inputs.key, case, settings, explains=explains)
    return replace(result, interpretation=read)


def _measure_task(
    measure: Callable[[Case], T], options: ReadOptions, task: _Task
) -> dict[CaseKey, T]:
    reader, measured = make_reader(task[0][0], options), {}
    for inputs, settled in task:
        reader = reader.with_options(options.for_model(inputs.model))
        measured[inputs.key] = measure(read_row(reader, inputs, settled))
    return measured
