"""The part of ``Results`` that holds the scores, and knows whether they are still true."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import pandas as pd

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.messages import FrontEnd, Option
from segviz.core.progress import Progress
from segviz.formatting.text import list_first
from segviz.io.datasets.inputs import CaseKey
from segviz.io.fingerprints import KnownFiles
from segviz.results import tabulation
from segviz.results.info import RunInfo
from segviz.runs.changes import find_changed_roles
from segviz.runs.pipeline import measure_again
from segviz.runs.plan import RunPlan, get_versions
from segviz.runs.records import CaseResult
from segviz.runs.review import Review
from segviz.runs.verdicts import Verdicts
from segviz.scoring.settings import MetricsLike, ScoreSettings
from segviz.stats.absent_rows import is_sparse
from segviz.stats.coverage import Coverage
from segviz.stats.tuning import note_tuning

T = TypeVar("T")


class Scores:
    """``scored`` may be a part of the plan. ``known_files`` spare reading the inputs again."""

    def __init__(
        self,
        plan: RunPlan,
        scored: Sequence[CaseResult],
        versions: Mapping[str, str] | None = None,
        verdicts: Verdicts | None = None,
        front_end: FrontEnd = FrontEnd.PYTHON,
        known_files: KnownFiles | None = None,
    ) -> None:
        self.versions = dict(versions or get_versions())
        self._plan, self._front_end = plan, front_end
        self._scored = {result.key: result for result in scored}
        self._verdicts = verdicts or Verdicts()
        if known_files is not None:
            vars(self)["_known_files"] = known_files

    @lazy
    def table(self) -> pd.DataFrame:
        return tabulation.tabulate_scores(
            self._completed, self._plan, self._front_end, is_sparse=self._is_sparse
        )

    @lazy
    def info(self) -> RunInfo:
        return RunInfo.of(self._plan, self._completed, is_sparse=self._is_sparse)

    def changed(self, case: str | None = None) -> dict[CaseKey, list[str]]:
        """Find the inputs that are no longer what was scored, by model and case.

        They are named by role. ``manifest`` says that the case's row there has been edited.

        Parameters
        ----------
        case : str, optional
            The one case to look at. By default, all.

        Examples
        --------
        >>> import numpy as np
        >>> import segviz as sv
        >>> np.save("unet.npy", np.eye(2))
        >>> results = sv.evaluate({"a": np.eye(2)}, {"unet": {"a": "unet.npy"}})
        >>> np.save("unet.npy", np.ones((2, 2)))
        >>> results.changed()
        {('unet', 'a'): ['prediction']}
        """
        keys = self._scored if case is None else [(x, str(case)) for x in self._review.models]
        roles = {key: self._find_changed_roles(key) for key in keys if key in self._scored}
        for key in roles.keys() & self._plan.find_edited():
            roles[key].append("manifest")
        return {key: changed for key, changed in roles.items() if changed}

    @lazy
    def _completed(self) -> list[CaseResult]:
        scored, plan = list(self._scored.values()), self._plan
        return note_tuning(plan, tabulation.complete_results(scored, plan.score_settings))

    @lazy
    def _is_sparse(self) -> bool:
        return is_sparse(self._completed, self._plan.score_settings)

    @lazy
    def _review(self) -> Review:
        return Review(self._plan, self._completed)

    @lazy
    def _known_files(self) -> KnownFiles:
        return self._verdicts.store.load_known_files() if self._verdicts.store else {}

    def _forget_completed(self) -> None:
        for name in ("_completed", "_review"):
            vars(self).pop(name, None)

    def _select_scored(self, *models: str) -> list[CaseResult]:
        return [each for each in self._completed if each.model in models and not each.error]

    @property
    def _of_models(self) -> list[CaseResult]:
        """What an observer lacks must not take cases out of the models' means."""
        models = self.info.choose_models(None)
        return [each for each in self._completed if each.model in models]

    def _with_metrics(self, metrics: MetricsLike) -> ScoreSettings:
        """A column of this run stands for its metric, which may be a user's own."""
        own = self._plan.score_settings
        listed = [metrics] if isinstance(metrics, str) else metrics
        if isinstance(listed, list | tuple):
            metrics = [own.custom_metrics.get(x, x) if isinstance(x, str) else x for x in listed]
        return ScoreSettings.of(metrics, own.tolerances, own.smooth, protocol=own.protocol)

    def _find_result(self, case: str, model: str | None) -> CaseResult:
        models = self._review.models
        if model not in models and (model is not None or len(models) > 1):
            raise InputError(
                f"This run has {list_first(models, 12)}. Choose one with ", Option("model"), "."
            )
        key = model or models[0], str(case)
        if found := self._review.cases.get(key):
            if found.result.error:
                raise InputError(f"The case {case} has no scores. ", *found.result.error)
            return found.result
        cases = [each.case for each in self._select_scored(key[0])]
        raise InputError(
            f"{key[0]} has no scores for a case {case!r}, only for {list_first(cases, 12)}."
        )

    def _find_changed_roles(self, key: CaseKey) -> list[str]:
        return find_changed_roles(self._plan.due[key], self._scored[key], self._known_files)

    @property
    def _coverage(self) -> Coverage:
        return self.info.averager.coverage

    def _require_unchanged(self, results: Sequence[CaseResult]) -> None:
        for result in results:
            if self._find_changed_roles(result.key):
                raise InputError(
                    f"The files of {result.case} have changed or gone since they were scored."
                )

    def _measure_again(
        self, measure: Callable[[Case], T], results: Sequence[CaseResult], progress: Progress
    ) -> dict[CaseKey, T]:
        self._require_unchanged(results)
        return measure_again(self._plan, results, measure, progress)

    def _require_comparable(self, models: Sequence[str]) -> None:
        if len(set(models)) < max(2, len(models)) or not set(models) <= set(self.info.segmenters):
            names = [*self.info.models, *(f"the observer {x}" for x in self.info.observers)]
            raise InputError(
                f"A comparison takes two or more different models. This run has {', '.join(names)}."
            )
        self.info.choose_unit(models)
