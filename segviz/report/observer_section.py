"""What the report and the methods text say of observers and their consensus."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from segviz.core.consensus import Consensus
from segviz.core.errors import InputError
from segviz.formatting.text import join_with_and
from segviz.metrics.base import Citation, Statement
from segviz.report.subject import Subject
from segviz.stats.agreement import conclude_range, describe_range, summarise_pairs

_WARFIELD = Citation(
    "Warfield et al., 2004",
    "Warfield SK, Zou KH, Wells WM. Simultaneous truth and performance level estimation (STAPLE): "
    "an algorithm for the validation of image segmentation. IEEE Transactions on Medical Imaging "
    "23(7):903–921, 2004.",
)
Rows = list[dict[Any, Any]]


@dataclass(frozen=True)
class ObserverSection:
    """Without ``pairs``, the ``sentences`` say why."""

    sentences: list[str]
    pairs: Rows = field(default_factory=list)
    standings: Rows = field(default_factory=list)
    against_others: Rows = field(default_factory=list)
    meaning: str = ""


def build_observer_section(subject: Subject) -> ObserverSection | None:
    results, info, metric = subject.results, subject.info, subject.metric
    if not info.observers:
        return None
    try:
        pairs, standings = results.agreement(metric), results.observer_range(metric)
    except InputError:
        return ObserverSection(["It was not measured: the masks are not at hand as they were."])
    standings = standings[standings["model"].isin(subject.models)]
    means = results.summary(*info.observers, by_label=True) if info.consensus else None
    return ObserverSection(
        conclude_range(standings, info.name_metric(metric)),
        summarise_pairs(pairs, metric).to_dict("records"),
        standings.to_dict("records"),
        [] if means is None else means.to_dict("records"),
        describe_range(has_consensus=bool(info.consensus)),
    )


def name_standard(subject: Subject) -> str:
    """Name what the predictions were scored against."""
    if subject.info.consensus:
        return "the consensus of the observers"
    return f"the reference ({subject.reference})"


def describe_observers(subject: Subject) -> Iterator[Statement]:
    info = subject.info
    if not info.observers:
        return
    drawn = [f"{subject.shorten(x)} ({subject.count_scored(x)} cases)" for x in info.observers]
    yield Statement(
        f"The observers' masks were the reference ({subject.reference}) and those of "
        f"{join_with_and(drawn)}."
    )
    if info.models and set(subject.models).isdisjoint(info.observers):
        yield Statement("The observers were not counted among the models.")
    if info.consensus is Consensus.MAJORITY:
        yield Statement(
            "For each label, the consensus was the voxels that at least half of the case's "
            "observers had marked."
        )
    elif info.consensus:
        yield Statement(
            "For each case and label, the consensus was the voxels with a probability of at least "
            f"0.5 by simultaneous truth and performance level estimation (STAPLE; {_WARFIELD.short}"
            "), with the observers' mean share of marked voxels as the prior.",
            (_WARFIELD,),
        )
    if info.consensus:
        yield Statement(
            "An observer was scored against the consensus of the others, without their own mask."
        )
