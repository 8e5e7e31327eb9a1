"""The part of ``Results`` that checks the scores against limits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.formatting.numbers import format_count
from segviz.io.datasets.inputs import CaseKey
from segviz.metrics.registry import parse_metric
from segviz.results.filtered_scores import FilteredScores
from segviz.results.tabulation import Row, make_table
from segviz.scoring.limit_file import NO_LIMITS, LimitsLike, read_limits
from segviz.scoring.limits import Limit
from segviz.stats.limit_check import LimitCheck
from segviz.stats.organ_limits import Outcome, assign_limits, judge_organs
from segviz.stats.requirements import judge_means
from segviz.stats.staleness import mark_cases, mark_models

_LIMIT = {"relation": "str", "limit": "float64", "value": "float64", "unit": "str"}
_OUTCOME = {"outcome": "str", "reason": "str"}
_ORGAN_COLUMNS = {"model": "str", "case": "str", "label": "Int64", "name": "str", "metric": "str"}
_ORGAN_COLUMNS |= _LIMIT | {"tau": "float64"} | _OUTCOME
_MEAN_COLUMNS = {"model": "str", "metric": "str", "average": "str"} | _LIMIT | _OUTCOME


class LimitScores(FilteredScores):
    _held_limits: tuple[str, ...] = ()  # until the run is saved

    @property
    def limits(self) -> list[str]:
        store = self._verdicts.store
        return store.load_limits() if store else list(self._run._held_limits)

    def set_limits(self, require: LimitsLike) -> None:
        """Remember limits for :meth:`check_limits` and the report. A saved run saves them at once.

        Parameters
        ----------
        require : str, path or a list of those
            As in :meth:`check_limits`. They replace the earlier limits, and ``"none"`` removes
            those. Of a file, the content is kept.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], names="1=eye")
        >>> results.set_limits(["eye: Dice ≥ 80%", "hd95<3"])
        >>> results.limits
        ['eye:dice>=0.8', 'hd95<3']
        """
        limits = list(map(str, self._read_limits(require)))
        if limits:
            self._run.check_limits(limits)  # refuses limits that do not fit the run
        if store := self._verdicts.store:
            store.save_limits(limits)
        self._run._held_limits = tuple(limits)

    def check_limits(
        self, require: LimitsLike | None = None, *, models: Sequence[str] | None = None
    ) -> LimitCheck:
        """Check each organ of each case, and each mean, against its limits.

        An organ that only one mask has fails, and so does an infinite or undefined score, and a
        case without scores. An organ that neither mask has is absent: it neither passes nor fails.

        Parameters
        ----------
        require : str, path or a list of those, optional
            ``"Brainstem:dice>=0.8"`` is for that organ in every case, ``"*:dice>=0.7"`` for any
            organ without such a limit of its own, and ``"dice>=0.85"`` for the mean. A path is a
            file of such lines, or a CSV or xlsx table. The default is the run's own ``limits``.
        models : sequence of str, optional
            The models to check. By default all, without the observers.

        Returns
        -------
        LimitCheck
            Its ``table`` has a row per case, organ and limit, and ``passed`` sums all up.

        Raises
        ------
        InputError
            If there is no limit, if its metric was not scored, or if no mask has its organ.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1, 2, 2]] * 2, [[1, 1, 2, 0]] * 2, names="1=eye,2=lens")
        >>> check = results.check_limits(["eye:dice>=0.9", "lens:dice>=0.7"])
        >>> check.table[["name", "metric", "limit", "value", "outcome"]]
           name metric  limit     value outcome
        0   eye   dice    0.9  1.000000    pass
        1  lens   dice    0.7  0.666667    fail
        >>> check.passed
        False
        """
        chosen = self.info.choose_models(models)
        limits = self._read_limits(self.limits if require is None else require)
        if not limits:
            raise InputError("There is no limit to check. Give some with ", Option("require"), ".")
        try:
            return self._judge(limits, chosen)
        except InputError as error:
            if require is not None:
                raise
            advice = " This limit is one that the run remembers. Give others, or "
            raise InputError(*error.message, advice, Option("require", NO_LIMITS), ".") from None

    def _judge(self, limits: Sequence[Limit], models: Sequence[str]) -> LimitCheck:
        of_organs, of_means = ([x for x in limits if bool(x.organ) is y] for y in (True, False))
        assigned, info = assign_limits(of_organs, self._run._completed), self.info
        unscored = dict(self._list_unscored(models))
        scored = {each.key: each for each in self._select_scored(*models)}
        order = {
            case: at for at, case in enumerate(dict.fromkeys(x.case for x in self._plan.inputs))
        }
        keys = sorted({*scored, *unscored}, key=lambda x: (models.index(x[0]), order[x[1]]))
        rows: list[Row] = []
        for key in keys:
            if key in scored:
                rows += judge_organs(scored[key], assigned, info.metrics)
            else:
                blank = dict.fromkeys(["name", "metric", "relation", "unit"], "")
                place = {"model": key[0], "case": key[1]}
                rows.append(place | blank | {"outcome": Outcome.FAIL, "reason": unscored[key][1]})
        averager = info.averager.among(models)
        means = (
            row
            for model in models
            for row in judge_means(self.table, averager, model, self._get_units(model), of_means)
        )
        changed = [key for key in self.changed() if key[0] in models]
        kinds = Counter(kind for kind, _ in unscored.values() if kind)
        gaps = [f"{format_count(count, 'case')} {kind}" for kind, count in kinds.items()]
        return LimitCheck(
            list(map(str, limits)),
            mark_cases(make_table(rows, _ORGAN_COLUMNS), changed),
            mark_models(make_table(means, _MEAN_COLUMNS), changed),
            has_organs=bool(of_organs),
            keys=keys,
            changed=changed,
            gaps=[*gaps, self._coverage.among([*info.models, *models]).describe_gaps(models)],
        )

    def _get_units(self, model: str) -> tuple[str, str]:
        unit = self.info.units.get(model)
        return (unit, replace(self.info, unit=unit).size_unit) if unit else ("", "")

    def _list_unscored(self, models: Sequence[str]) -> Iterator[tuple[CaseKey, tuple[str, str]]]:
        """Give each case without scores a kind and a reason, or losing a file would pass."""
        listed = {each.key for each in self._plan.inputs}
        for each in self._plan.inputs:
            if each.model in models and each.key not in self._scored:
                if each.reference and each.prediction:
                    yield each.key, ("not scored yet", "not scored yet")
                else:
                    lacks = "prediction" if each.reference else "reference"
                    yield each.key, ("unpaired", f"unpaired: there is no {lacks}")
        for model, case, error in self.info.provenance.word_errors(models):
            yield (model, case), ("failed", f"could not be scored: {error}")
        for case in frozenset[str]().union(*self._coverage.scored.values()):
            for model in models:
                if (model, case) not in listed:  # the coverage has its own words for these
                    yield (model, case), ("", "not listed for this model, though for another")

    def _read_limits(self, require: LimitsLike) -> list[Limit]:
        """Spell each limit's metric as its column is."""
        limits = read_limits(require, self._plan.score_settings.custom_metrics)
        return list(dict.fromkeys(replace(x, spec=self._find_column(x.spec)) for x in limits))

    def _find_column(self, spec: str) -> str:
        settings = self._plan.score_settings
        if spec in settings.metrics:
            return spec
        defaults = settings.protocol.parameters if settings.protocol else None
        metric = parse_metric(spec, settings.smooth, defaults)
        for column, scored in settings.metrics.items():
            if scored == metric:
                return column
        raise InputError(
            f"There is a limit on {spec}, but this run has only {', '.join(settings.metrics)}. "
            "Score it again with that metric."
        )
