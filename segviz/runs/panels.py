"""Reading the observers of a case together, and measuring how they agree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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
    """A case whose ``inputs`` name its observers, with how each has been ``settled``."""

    inputs: CaseInputs
    settled: Mapping[str, Interpretation]
    options: ReadOptions

    def read(self) -> Panel:
        reader = make_reader(self.inputs, self.options)
        cases = {
            name: reader.read_observer(source, self.settled.get(name))[0]
            for name, source in self.inputs.observers.items()
        }
        return Panel.around(next(iter(cases.values())), cases)


def list_panels(plan: RunPlan, results: Sequence[CaseResult]) -> dict[str, PanelSources]:
    """``results`` are those of the observers who are to take part."""
    by_case: dict[str, list[CaseResult]] = {}
    for each in results:
        by_case.setdefault(each.case, []).append(each)
    panels = {}
    for case, own in by_case.items():
        masks = {x.model: mask for x in own if (mask := plan.due[x.key].prediction)}
        if masks:
            inputs = replace(plan.due[own[0].key], observers=masks)
            settled = {each.model: each.interpretation for each in own}
            panels[case] = PanelSources(inputs, settled, plan.read_options)
    return panels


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
        if not {first, second} & {*panel.list_abstaining(label)}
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
            panel.list_votes(label), staple.sensitivities, staple.specificities, strict=True
        )
    ]


def _list_pairs(panel: Panel, options: ReadOptions) -> Iterator[tuple[tuple[str, str], Case]]:
    return ((names, clean_case(case, options)) for names, case in panel.list_pairs())


def _measure(
    measure: Callable[[Panel, ReadOptions], list[T]], task: tuple[str, PanelSources]
) -> tuple[str, list[T]]:
    case, sources = task
    return case, measure(sources.read(), sources.options)
