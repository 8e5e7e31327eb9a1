"""Which limits each organ has, and whether it keeps them in one case."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any

from segviz.core.errors import InputError
from segviz.core.label_names import make_structure_key
from segviz.core.messages import Option
from segviz.core.notes import NoteCode
from segviz.core.pair import Status
from segviz.formatting.text import list_first
from segviz.metrics.base import Metric
from segviz.metrics.registry import is_built_in
from segviz.runs.records import CaseResult, LabelResult
from segviz.scoring.limits import Limit, format_beside, format_bound, is_within, snap_to_bound

Organ = tuple[int, str]
"""A label's number and its name."""

IN_ONE_MASK = {
    Status.MISSED: "missed: only the reference has it",
    Status.SPURIOUS: "spurious: only the prediction has it",
}


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ABSENT = "absent"


def name_organ(label: int, name: str) -> str:
    return name or f"label {label}"


def assign_limits(
    limits: Sequence[Limit], results: Sequence[CaseResult]
) -> dict[Organ, list[Limit]]:
    """Give each organ its own limits, and those for any organ that its own do not replace."""
    rows = [row for result in results for row in result.labels]
    organs = sorted({(row.label, row.name) for row in rows})
    present = {(row.label, row.name) for row in rows if row.status is not Status.ABSENT}
    named = {x: _match_organs(x, organs) for x in {y.organ: 0 for y in limits if not y.is_default}}
    unknown = [text for text, found in named.items() if present.isdisjoint(found)]
    if unknown and rows:  # without a single score, every case fails anyway
        _refuse_left_out(unknown, results)
        known = list(dict.fromkeys(name_organ(*each) for each in sorted(present)))
        raise InputError(
            f"There is a limit for {list_first(unknown, 20)}, but no mask has such an organ. "
            f"The masks have {list_first(known, 40) or 'none'}."
        )
    assigned: dict[Organ, list[Limit]] = defaultdict(list)
    for limit in limits:
        for organ in named.get(limit.organ, ()):
            assigned[organ].append(limit)
    for organ in {(row.label, row.name) for row in rows if not row.is_background}:
        own = {(x.spec, x.is_lower) for x in assigned[organ]}
        assigned[organ] += [x for x in limits if x.is_default and (x.spec, x.is_lower) not in own]
    return assigned


def _refuse_left_out(texts: Sequence[str], results: Sequence[CaseResult]) -> None:
    keys = {make_structure_key(x) for each in results for x in (each.left_out or {}).values()}
    if names := [text for text in texts if make_structure_key(text) in keys]:
        raise InputError(
            f"There is a limit for {list_first(names, 20)}, but no such structure was scored. "
            "List all that should count with ",
            Option("labels"),
            ", or pair names that differ with ",
            Option("map"),
            ".",
        )


def _match_organs(text: str, organs: Collection[Organ]) -> set[Organ]:
    key = make_structure_key(text)
    named = {each for each in organs if each[1] and make_structure_key(each[1]) == key}
    # Where only the predictions carry names, the one that missed the organ may not name it.
    named |= {(label, "") for label, _ in named if (label, "") in organs}
    number = re.fullmatch(r"(?i)(?:label\s*)?(\d{1,18})", text)
    numbered = {each for each in organs if number and each[0] == int(number[1])}
    if named and numbered and {x for x, _ in named} != {x for x, _ in numbered}:
        first, second = min(named - numbered or named)[0], min(numbered)[0]
        raise InputError(
            f"The limit for {text} may mean the organ of that name, which is label {first}, or the "
            f"one of that number. Write 'label {first}' or 'label {second}'."
        )
    return named | numbered


def judge_organs(
    result: CaseResult, limits: Mapping[Organ, Sequence[Limit]], metrics: Mapping[str, Metric]
) -> Iterator[dict[str, Any]]:
    """Each limit's spec must be a column of the scores."""
    for row in result.labels:
        for limit in limits.get((row.label, row.name), ()):
            metric = metrics[limit.spec]
            unit = metric.choose_unit(result.unit, result.unit + "²³"[len(result.spacing) - 2])
            bound = limit.convert_bound(unit)
            outcome, reason = _judge(row, limit, bound, metric)
            if outcome is Outcome.ABSENT and result.leaves_out(row.label):
                reason = "not scored, as one side does not list it"
            value = math.nan if outcome is Outcome.ABSENT else row.scores[limit.spec]
            tau = row.tau if metric.tau is None else metric.tau
            yield {
                "model": result.model,
                "case": result.case,
                "label": row.label,
                "name": row.name,
                "metric": limit.spec,
                "relation": limit.relation,
                "limit": bound,
                "value": value,
                "unit": unit,
                "tau": tau if metric.uses_tau and not math.isnan(value) else None,
                "outcome": outcome,
                "reason": reason,
            }


def format_value(value: float, bound: float, metric: Metric) -> str:
    """Write a score so that a reader who compares it with the limit finds the same outcome."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else str(value).replace("inf", "∞")
    decimals = (
        0 if metric.is_count or metric.is_whole else 2 if metric.is_length or metric.is_size else 3
    )
    return format_beside(snap_to_bound(value, bound, metric), bound, decimals)


def _judge(row: LabelResult, limit: Limit, bound: float, metric: Metric) -> tuple[Outcome, str]:
    """A penalty or a smoothing term gives a miss a finite score, so the status decides first."""
    value = row.scores[limit.spec]
    if row.status is Status.ABSENT:
        return Outcome.ABSENT, "in neither mask"
    if row.status in IN_ONE_MASK:
        return Outcome.FAIL, IN_ONE_MASK[row.status]
    if math.isnan(value):
        return Outcome.FAIL, f"{limit.spec} is undefined{_explain_gap(row, limit.spec, metric)}"
    if math.isinf(value):
        return Outcome.FAIL, f"{limit.spec} is infinite"
    snapped = snap_to_bound(value, bound, metric)
    if is_within(abs(snapped) if metric.is_signed else snapped, limit.relation, bound):
        return Outcome.PASS, ""
    wanted = f"{limit.relation} {format_bound(bound)}{' in size' if metric.is_signed else ''}"
    return Outcome.FAIL, f"{limit.spec} is {format_value(value, bound, metric)}, not {wanted}"


def _explain_gap(row: LabelResult, column: str, metric: Metric) -> str:
    """The exception of a user's own metric may hold a path, which no report may print."""
    for note in row.notes if is_built_in(metric) else ():
        is_gap = note.code is NoteCode.UNDEFINED_SCORE
        if is_gap and f", {column}, " in f", {note.facts['metrics']}, ":
            return f": {note.facts['reason']}"
    return ""
