"""The sentences under a table that say what its headings mean."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from segviz.results.info import RunInfo

COMPARISON = (
    "low, high: 95% interval of the difference. p_holm: p after Holm's correction. "
    "wins, ties, losses: how often {second} is better than, equal to or worse than {first}."
)
_OF_SUMMARIES = {
    "n": "rows in the means",
    "missed": "only in the reference",
    "spurious": "only in the prediction",
    "absent": "in neither mask",
    "failed": "could not be scored",
    "finite mean": "the mean without the infinite scores",
}


def explain_metrics(info: "RunInfo") -> str:
    """Spell out each metric that has a longer name or a unit."""
    meanings = {}
    for metric in info.metrics.values():
        unit = metric.choose_unit(info.unit, info.size_unit) if info.has_one_unit else ""
        meaning = metric.full_name or metric.title
        if unit or meaning != metric.name:
            meanings[metric.name] = f"{meaning} ({unit})" if unit else meaning
    return " ".join(f"{name}: {meaning}." for name, meaning in meanings.items())


def explain_summary(headings: Iterable[str]) -> str:
    shown = {"finite mean" if each.endswith(" finite mean") else each for each in headings}
    return " ".join(f"{name}: {text}." for name, text in _OF_SUMMARIES.items() if name in shown)
