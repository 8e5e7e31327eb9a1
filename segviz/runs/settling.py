"""What the cases of a cohort say together about their values.

Reading every file first would double the cost. So each case is first scored as if it were its
whole source, and only those that the source's scheme contradicts are scored again. Each model is
settled by itself, so that one model's files never change another's scores.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option
from segviz.io.datasets.inputs import CaseInputs, CaseKey
from segviz.io.label_options import SHARED
from segviz.io.match.correspondence import Confusion, require_correspondence
from segviz.io.match.label_encoding import Interpretation, has_choice, number_names, renumber_cases
from segviz.io.match.map_sources import choose_meanings
from segviz.io.match.name_pairing import pair_names
from segviz.io.match.structure_choice import CaseLabels, require_choice, require_one_list
from segviz.io.options import ReadOptions
from segviz.runs.records import CaseResult

Correction = tuple[CaseKey, Interpretation]
_FIRST_CASES = 2
_OF_INSTANCES = Option("background", "0"), Option("ignore", "none")


def settle_values(results: Iterable[CaseResult], options: ReadOptions) -> Iterator[Correction]:
    """Find the cases whose masks were taken for labels among maps, or the other way round."""
    for own in _group_by_model(each for each in results if each.interpretation.evidence):
        evidence = [result.interpretation.evidence for result in own]
        meanings = choose_meanings([x[0] for x in evidence], [x[1] for x in evidence], options)
        for result, values, first in zip(own, meanings, evidence, strict=True):
            if values != result.interpretation.values:
                yield result.key, Interpretation(values, evidence=first)


def number_structures(results: Iterable[CaseResult], options: ReadOptions) -> dict[str, int]:
    """A name has one number for all models, or their rows could not be set side by side."""
    cases = [each.interpretation for own in _group_by_model(results) for each in own]
    return number_names([pair_names(case.summaries, options) for case in cases])


def settle_numbers(
    results: Iterable[CaseResult], options: ReadOptions, numbers: Mapping[str, int]
) -> Iterator[Correction]:
    """Give every case the numbers of its cohort."""
    for own in _group_by_model(results):
        settled = renumber_cases([result.interpretation for result in own], options, numbers)
        yield from zip((result.key for result in own), settled, strict=True)


def check_structures(settled: Mapping[CaseKey, Interpretation], options: ReadOptions) -> None:
    """Ask which structures pair and count once for the run, so that the question has all names."""
    if has_choice(settled.values(), options):
        require_choice(list(_list_labels(settled, options).values()), options)


def check_shared(results: Iterable[CaseResult], options: ReadOptions) -> None:
    """The ``results`` are those of the models whose means stand side by side."""
    if options.get_scope() == SHARED:
        settled = {x.key: x.interpretation for x in results if x.interpretation.renumberings}
        require_one_list(_list_labels(settled, options))


def _list_labels(
    settled: Mapping[CaseKey, Interpretation], options: ReadOptions
) -> dict[str, list[CaseLabels]]:
    by_model = defaultdict(list)
    for (model, _), case in settled.items():
        by_model[model].append(case.list_labels(options))
    return by_model


def settle_voters(
    read: Interpretation, inputs: CaseInputs, settled: Mapping[CaseKey, Interpretation]
) -> Interpretation:
    """An observer's mask is read for a consensus just as it is for the observer's own row."""
    known = {
        name: settled.get((name, inputs.case), read.voters.get(name)) for name in inputs.voters
    }
    return replace(read, voters={name: replace(x, voters={}) for name, x in known.items() if x})


def check_numbers(
    results: Iterable[CaseResult],
    options: ReadOptions,
    count_confusions: Callable[[list[CaseResult]], Iterable[Confusion]],
) -> None:
    def count_agreement(result: CaseResult) -> int:
        return sum(row.counts.tp for row in result.labels if not row.is_background)

    models, questions = _group_by_model(results), {}
    for own in models:
        scored = [result for result in own if not result.error]
        cases = [
            (result.interpretation.summaries, count_agreement(result), result.background.tn)
            for result in scored
            if result.background
        ]
        try:
            require_correspondence(cases, options, partial(count_confusions, scored))
        except AmbiguityError as error:
            questions[own[0].model] = error
    for model, question in questions.items():
        is_shared = sum(x.remedies == question.remedies for x in questions.values()) == len(models)
        raise question if is_shared else _confine_to_model(question, model)


def list_first_keys(keys: Collection[CaseKey]) -> list[CaseKey]:
    first = list(dict.fromkeys(case for _, case in keys))[:_FIRST_CASES]
    return [key for key in keys if key[1] in first]


def check_first_cases(results: Sequence[CaseResult | None], options: ReadOptions) -> None:
    """Ask without reading the rest, once the first cases all ask what is an object."""
    answers = _OF_INSTANCES if options.instances else (Option("instances", True),)
    questions = [result.error for result in results if result and result.error]
    is_shared = any(all(answer in each for each in questions) for answer in answers)
    if len(questions) == len(results) and is_shared:
        raise AmbiguityError(*questions[0])


def _confine_to_model(question: AmbiguityError, model: str) -> AmbiguityError:
    """An option holds for all models of a run, so one model's answer would misread the others."""

    def confine(part: str | Option) -> str | Option:
        if part == Option("values", "labels"):  # which would turn another model's maps into labels
            return Option("values", "reference=labels")
        return Option("map") if isinstance(part, Option) and part.name == "map" else part

    advice = f" A map renumbers every model, so score {model} by itself to be offered one."
    return AmbiguityError(*map(confine, question.message), advice)


def _group_by_model(results: Iterable[CaseResult]) -> list[list[CaseResult]]:
    by_model = defaultdict(list)
    for result in results:
        if result.interpretation.summaries:
            by_model[result.model].append(result)
    return list(by_model.values())
