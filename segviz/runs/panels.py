"""Reading the observers of a case together, and measuring how they agree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from segviz.core.case import Case
from segviz.core.progress import Progress
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.match.assembly import clean_case
from segviz.io.match.label_encoding import Interpretation
from segviz.io.match.panel import Panel
from segviz.io.options import ReadOptions
from segviz.runs.case_scoring import score_label
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult
from segviz.runs.row_reading import make_reader
from segviz.runs.workers import Workers
from segviz.scoring import observers
from segviz.scoring.settings import ScoreSettings

T = TypeVar("T")
Row = dict[str, Any]


@dataclass(frozen=True)
class PanelSources:
    """The observers' rows of one case, each with how it was read."""

    rows: Sequence[tuple[CaseInputs, Interpretation]]
    options: ReadOptions

    def read(self) -> Panel:
        reader = make_reader(self.rows[0][0], self.options)
        cases = {
            inputs.model: reader.read_observer(inputs.prediction, settled)[0]
            for inputs, settled in self.rows
            if inputs.prediction
        }
        return Panel.around(next(iter(cases.values())), cases)


def list_panels(plan: RunPlan, results: Sequence[CaseResult]) -> dict[str, PanelSources]:
    """``results`` are those of the observers."""
    rows: dict[str, list[tuple[CaseInputs, Interpretation]]] = {}
    for each in results:
        if plan.due[each.key].prediction:
            rows.setdefault(each.case, []).append((plan.due[each.key], each.interpretation))
    order = dict.fromkeys(case for _, case in plan.due)
    return {case: PanelSources(rows[case], plan.read_options) for case in order if case in rows}


def measure_panels(
    panels: Mapping[str, PanelSources],
    measure: Callable[[Panel, ReadOptions], list[T]],
    progress: Progress,
) -> dict[str, list[T]]:
    found: dict[str, list[T]] = {}
    for case, measured in Workers().run_all(partial(_measure, measure), list(panels.items())):
        found[case] = measured
        progress(
            len(found) / len(panels), f"Comparing observers: {len(found):,} of {len(panels):,}"
        )
    return {case: found[case] for case in panels}


def score_pairs(settings: ScoreSettings, panel: Panel, options: ReadOptions) -> list[Row]:
    return [
        {"label": label, "name": panel.name(label), "first": first, "second": second}
        | {"status": str(row.status), "unit": case.grid.unit, **row.scores}
        for (first, second), case in _list_pairs(panel, options)
        for label in case.classes
        for row in [score_label(case.pair(label), settings)]
    ]


def measure_spreads(panel: Panel, options: ReadOptions) -> list[dict[int, observers.Spread]]:
    return [observers.measure_spreads(case) for _, case in _list_pairs(panel, options)]


def rate_observers(panel: Panel, _options: ReadOptions) -> list[Row]:
    return [
        {"label": label, "name": panel.name(label), "observer": observer}
        | {"sensitivity": sensitivity, "specificity": specificity}
        for label in panel.classes
        for staple in [panel.estimate_staple(label)]
        for observer, sensitivity, specificity in zip(
            panel.members, staple.sensitivities, staple.specificities, strict=True
        )
    ]


def _list_pairs(panel: Panel, options: ReadOptions) -> Iterator[tuple[tuple[str, str], Case]]:
    return ((names, clean_case(case, options)) for names, case in panel.list_pairs())


def _measure(
    measure: Callable[[Panel, ReadOptions], list[T]], task: tuple[str, PanelSources]
) -> tuple[str, list[T]]:
    case, sources = task
    return case, measure(sources.read(), sources.options)
