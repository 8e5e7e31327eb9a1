"""The part of ``Results`` that narrows them to some rows, which still belong to the whole run."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeVar

import pandas as pd

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.progress import Progress
from segviz.io.datasets.inputs import CaseKey
from segviz.results.object_scores import ObjectScores
from segviz.results.provenance import format_option
from segviz.results.traits import find_trait, is_size_trait, tabulate_traits
from segviz.runs.records import CaseResult
from segviz.runs.review import PlacedVerdict
from segviz.runs.verdicts import Verdicts
from segviz.stats.review import ROW
from segviz.stats.subgroups import NO_VALUE, match

T = TypeVar("T")


class FilteredScores(ObjectScores):
    _whole: Self | None = None
    _conditions: tuple[str, ...] = ()

    def filter(self, /, **wanted: Any) -> Self:
        """Keep the rows that meet every condition, as ``Results`` again.

        Verdicts on them go into the whole run, and :meth:`save` saves the whole run.

        Parameters
        ----------
        **wanted
            Each keyword is ``case`` or one of the ``traits``. It takes a value, a range such as
            ``"<40"`` or ``"40 to <60"``, ``None`` for no value, or a list of which any may hold.

        Raises
        ------
        InputError
            If there is no such column, or if no row is left.

        Examples
        --------
        >>> import segviz as sv
        >>> small, large = [[1, 0, 0]] * 2, [[1, 1, 1]] * 2
        >>> results = sv.evaluate({"a": small, "b": large}, {"a": small, "b": small})
        >>> results.filter(structure_size=">=4").table[["case", "dice"]]
          case  dice
        0    b   0.5
        """
        traits, is_kept = self._place_traits, pd.Series(True, self._places.index)
        for name, values in wanted.items():
            column = self._places["case"] if name == "case" else find_trait(traits, name)
            is_kept &= match(column, values)
        conditions = [
            f"{name} {NO_VALUE if values is None else format_option(values, ' or ')}"
            for name, values in wanted.items()
        ]
        if not is_kept.any():
            raise InputError(f"No row has {' and '.join(conditions)}.")
        has_whole_cases = not any(map(is_size_trait, wanted))
        part = self._select_places(self._places[is_kept], has_whole_cases=has_whole_cases)
        part._conditions = (*self._conditions, *conditions)
        vars(part)["_place_traits"] = traits[is_kept].reset_index(drop=True)
        provenance = replace(part.info.provenance, conditions=part._conditions)
        vars(part)["info"] = replace(part.info, provenance=provenance)
        return part

    @lazy
    def traits(self) -> pd.DataFrame:
        return self._place_traits.iloc[: len(self.table)]

    @lazy
    def _places(self) -> pd.DataFrame:
        """The rows of the table, and then the cases that have none, such as the unpaired."""
        keys = [each.key for each in self._plan.inputs if each.key not in self._scored]
        lacking = pd.DataFrame(keys, columns=["model", "case"]).reindex(columns=ROW)
        rows = self.table[ROW]
        return pd.concat([rows, lacking.astype(rows.dtypes)], ignore_index=True)

    @lazy
    def _place_traits(self) -> pd.DataFrame:
        return tabulate_traits(self._places, self._plan, self._completed)

    @property
    def _run(self) -> Self:
        return self._whole or self

    @property
    def _verdicts(self) -> Verdicts:
        """Saving gives the whole run other verdicts, and every part must follow."""
        return self._run._own_verdicts

    @_verdicts.setter
    def _verdicts(self, verdicts: Verdicts) -> None:
        self._own_verdicts = verdicts

    def _select_places(self, places: pd.DataFrame, *, has_whole_cases: bool = False) -> Self:
        """Whole cases keep the absent rows for which a sparse table has no place."""
        labels: dict[CaseKey, set[int]] = defaultdict(set)
        for model, case, label in places.itertuples(index=False):
            labels[model, case].add(label)
        scored = [
            each
            if has_whole_cases
            else replace(each, labels=tuple(x for x in each.labels if x.label in labels[each.key]))
            for each in self._completed
            if each.key in labels
        ]
        inputs = [each for each in self._plan.inputs if each.key in labels]
        plan = self._plan.with_inputs(inputs, self._plan.origins)
        part = type(self)(plan, scored, self.versions, None, self._front_end, self._known_files)
        part._whole = self._run
        vars(part)["_is_sparse"] = self._is_sparse
        part._forget_completed()
        return part

    def _forget_completed(self) -> None:
        super()._forget_completed()
        if self._whole:
            # Completing a part would add the rows that were left out, as absent.
            vars(self).update(_completed=list(self._scored.values()), _review=self._whole._review)

    @lazy
    def _left_out(self) -> set[tuple[str, int]]:
        """The cases and labels that only the whole run has."""
        whole, own = (
            {(each.case, row.label) for each in results._completed for row in each.labels}
            for results in (self._run, self)
        )
        return whole - own

    def _describe_filter(self) -> list[str]:
        if not (self._whole and self._conditions):
            return []
        count = f"{len(self.table):,} of the run's {len(self._whole.table):,} rows"
        return [f"These are {count}: those with {' and '.join(self._conditions)}."]

    def _find_result(self, case: str, model: str | None) -> CaseResult:
        found = super()._find_result(case, model)
        if self._whole and found.key not in self._scored:
            raise InputError(f"The filter {' and '.join(self._conditions)} leaves out {case}.")
        return self._scored[found.key] if self._whole else found

    def _place_verdicts(self) -> list[PlacedVerdict]:
        if not self._whole:
            return super()._place_verdicts()
        rows = {(*key, row.label) for key, each in self._scored.items() for row in each.labels}
        keys = {each.key for each in self._plan.inputs}
        return [
            each
            for each in self._whole._place_verdicts()
            if (each.model, each.given.case, each.label) in rows
            or (not each.has_row and (each.model, each.given.case) in keys)
        ]

    def _measure_again(
        self, measure: Callable[[Case], T], results: Sequence[CaseResult], progress: Progress
    ) -> dict[CaseKey, T]:
        """A filter on the size of structures may keep only some labels of a case."""
        if not self._whole:
            return super()._measure_again(measure, results, progress)
        batches = defaultdict(list)
        found: dict[CaseKey, T] = {}
        for each in results:
            kept = {row.label for row in each.labels}
            batches[frozenset(self._review.cases[each.key].rows.keys() - kept)].append(each)
        for left_out, batch in batches.items():
            narrowed = partial(_measure_without, left_out, measure)
            found |= super()._measure_again(narrowed, batch, progress)
        return {each.key: found[each.key] for each in results}


def _measure_without(labels: Collection[int], measure: Callable[[Case], T], case: Case) -> T:
    return measure(replace(case, labels=tuple(x for x in case.labels if x not in labels)))
