"""Which predictions are people's, and whose masks vote in each row."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from segviz.core.consensus import Consensus
from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.formatting.text import list_first
from segviz.io.datasets.collections import name_paths
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.match.panel import REFERENCE
from segviz.io.sources import MaskSource


def assign_roles(
    inputs: Iterable[CaseInputs], observers: Collection[str], consensus: Consensus | None
) -> list[CaseInputs]:
    return share_observers(
        [replace(x, is_observer=x.model in observers, consensus=consensus) for x in inputs]
    )


def share_observers(inputs: Sequence[CaseInputs]) -> list[CaseInputs]:
    """Tell each row of the observers' masks of its case. The inputs must be the whole run's."""
    masks: dict[str, dict[str, MaskSource]] = defaultdict(dict)
    for each in inputs:
        if each.is_observer and each.reference and each.prediction:
            masks[each.case][each.model] = each.prediction
    return [
        replace(each, observers=masks[each.case]) if each.observers or each.case in masks else each
        for each in inputs
    ]


def list_observers(inputs: Iterable[CaseInputs]) -> list[str]:
    return list(dict.fromkeys(each.model for each in inputs if each.is_observer))


def check_observers(names: Sequence[str], observers: Collection[str]) -> None:
    """``names`` are those of all predictions."""
    for observer in observers:
        if observer not in names:
            known = list_first(names, 12)
            raise InputError(f"The observer {observer!r} must be one of the predictions: {known}.")
    if REFERENCE in observers:
        raise InputError(
            f"An observer cannot be called {REFERENCE!r}, since the reference is. Rename it."
        )


def check_consensus(observers: Collection[str], *, has_instances: bool) -> None:
    if not observers:
        raise InputError(
            Option("consensus"), " needs at least one observer beside the reference. ",
            "Name the predictions that are people's with ", Option("observers"), ".",
        )  # fmt: skip
    if has_instances:
        raise InputError(
            Option("consensus"), " votes on classes, so it cannot be used with ",
            Option("instances"), ". Leave one of them out.",
        )  # fmt: skip


def add_observer_paths(predictions: Sequence[str], observers: Sequence[str]) -> list[str]:
    """An observer that is typed as a path need not be listed among the predictions as well."""
    paths = list(predictions)
    for observer in observers:
        if _find_observer(paths, observer) is None and os.path.exists(observer):  # noqa: PTH110
            paths.append(observer)
    return paths


def name_observers(paths: Sequence[str], observers: Sequence[str]) -> list[str]:
    """Give the names under which the observers among these ``paths`` are scored."""
    return [_find_observer(paths, observer) or observer for observer in observers]


def _find_observer(paths: Sequence[str], observer: str) -> str | None:
    named = name_paths(paths)
    same = (x for x in named if os.path.realpath(named[x]) == os.path.realpath(observer))
    return observer if observer in named else next(same, None)
