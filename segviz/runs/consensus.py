"""What the cases of a cohort say together about each file's values.

Every case is first read by itself. Only those that the cohort would read otherwise are read again.
Each model is settled by itself, so that one model's files never change another's scores.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from segviz.io.datasets.inputs import CaseKey
from segviz.io.match.label_encoding import (
    Interpretation,
    LabelEncoding,
    ValueSummary,
    vote_on_values,
)
from segviz.io.options import ROLES, ReadOptions
from segviz.runs.records import CaseResult

Correction = tuple[CaseKey, Interpretation]


def settle_values(results: Iterable[CaseResult]) -> Iterator[Correction]:
    """Find the cases whose masks were taken for labels among maps, or the other way round."""
    for own in _group_by_model(results):
        votes = map(vote_on_values, _split_summaries(own), ROLES)
        for result, *meanings in zip(own, *votes, strict=True):
            voted = {str(role): each for role, each in zip(ROLES, meanings, strict=True) if each}
            values = {**result.interpretation.values, **voted}
            if values != result.interpretation.values:
                yield result.key, Interpretation(values)


def settle_numbers(results: Iterable[CaseResult], options: ReadOptions) -> Iterator[Correction]:
    """Find the cases whose labels have other numbers in the cohort than they had alone."""
    models = _group_by_model(results)
    everyone = [result for own in models for result in own]
    # A name has one number for all models, or their rows could not be set side by side.
    numbers = LabelEncoding.of(*_split_summaries(everyone), options).numbers
    for own in models:
        encoding = replace(LabelEncoding.of(*_split_summaries(own), options), numbers=numbers)
        for result in own:
            if (settled := encoding.interpret(result.interpretation)) != result.interpretation:
                yield result.key, settled


def _group_by_model(results: Iterable[CaseResult]) -> list[list[CaseResult]]:
    by_model = defaultdict(list)
    for result in results:
        if not result.error:
            by_model[result.model].append(result)
    return list(by_model.values())


def _split_summaries(results: list[CaseResult]) -> tuple[list[ValueSummary], list[ValueSummary]]:
    """Return those of the references, and those of the predictions."""
    summaries = [result.interpretation.summaries for result in results]
    return [each[0] for each in summaries], [each[1] for each in summaries]
