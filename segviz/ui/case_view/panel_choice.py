"""Which metric each panel shows."""

from dataclasses import dataclass, replace

from segviz.core.lazy import lazy
from segviz.core.pair import RegionPair
from segviz.metrics.base import Evidence, Metric
from segviz.metrics.objects import ObjectF1
from segviz.metrics.overlap import Dice
from segviz.metrics.registry import METRICS, parse_metric
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state.views import ScoringView
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.records import MetricChoice

_USUAL = "usual"  # stands for a panel that the user has not changed
_ALL_OBJECTS = "all"  # as a view's object, it brings the panel and chooses none


@dataclass(frozen=True)
class PanelChoice:
    """``defaults`` are the usual three panels, and ``columns`` those of the case's table.

    ``object`` is the view's. If it names one, there is a panel of objects, whatever was chosen.
    """

    view: ScoringView
    defaults: PanelMetrics
    columns: ScoreSettings
    pair: RegionPair
    object: str = ""

    @lazy
    def offered(self) -> dict[str, Metric]:
        """Every metric with a picture. A column's metric wins, so that panel and table agree."""
        found = {name: parse_metric(name, self.defaults.smooth) for name in METRICS}
        found[self.defaults.tversky.name] = self.defaults.tversky
        found |= {metric.name: metric for metric in self.defaults.metrics}
        found |= self.columns.metrics
        drawn = [each for each in Evidence if self.pair.has_threshold or each != Evidence.MAP]
        return {spec: metric for spec, metric in found.items() if metric.evidence in drawn}

    @property
    def _usual_specs(self) -> list[str]:
        """Objects come first where the scores are about them. A protocol brings its metrics."""
        protocol, columns = self.columns.protocol, self.columns.metrics
        of_objects = [x for x, metric in columns.items() if metric.evidence == Evidence.OBJECTS]
        if of_objects and (
            self.pair.has_instances or (protocol and of_objects[0] in protocol.metrics)
        ):
            return [of_objects[0], Dice.name]
        usual = [metric.name for metric in self.defaults.metrics]
        own = [x for x in (protocol.metrics if protocol else ()) if x in self.offered]
        return usual if set(own) <= set(usual) else own[: len(usual)]

    @lazy
    def specs(self) -> list[str]:
        if not (self.object and self._lacks_objects):
            return self._chosen_specs
        of_objects = (
            x for x, own in self.columns.metrics.items() if own.evidence == Evidence.OBJECTS
        )
        return [next(of_objects, ObjectF1.name), *self._chosen_specs[1:]]

    @property
    def _lacks_objects(self) -> bool:
        return all(self.offered[x].evidence != Evidence.OBJECTS for x in self._chosen_specs)

    def keep_panel(self, key: str) -> str:
        """Give the view's next ``object``. Letting go of one must not take its panel away."""
        return key or (_ALL_OBJECTS if self._lacks_objects else "")

    @lazy
    def _chosen_specs(self) -> list[str]:
        """A panel whose metric this case does not have shows its usual one."""
        wanted = dict(enumerate(self.view.panels))
        return [
            wanted[position] if wanted.get(position) in self.offered else usual
            for position, usual in enumerate(self._usual_specs)
        ]

    @property
    def panel_metrics(self) -> PanelMetrics:
        metrics, usual = tuple(self.offered[x] for x in self.specs), self.defaults.branch_recall
        scored = (x for x in (*metrics, *self.columns.metrics.values()) if x.name == usual.name)
        return replace(self.defaults, metrics=metrics, branch_recall=next(scored, usual))

    def list_choices(self) -> list[MetricChoice]:
        return [
            MetricChoice(
                spec,
                metric.title if spec == metric.name else spec,
                [position for position, shown in enumerate(self.specs) if shown == spec],
            )
            for spec, metric in self.offered.items()
        ]

    def choose(self, position: int, spec: str) -> None:
        panels = [*self.view.panels, *[_USUAL] * (position + 1 - len(self.view.panels))]
        panels[position] = _USUAL if self._usual_specs[position : position + 1] == [spec] else spec
        self.view.panels = [] if set(panels) == {_USUAL} else panels
