"""Which metric each panel shows."""

from dataclasses import dataclass, replace

from segviz.core.lazy import lazy
from segviz.metrics.base import Evidence, Metric
from segviz.metrics.registry import METRICS, parse_metric
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state.views import DEFAULT_PANELS, ScoringView
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.records import MetricChoice


@dataclass(frozen=True)
class PanelChoice:
    """``defaults`` are the usual three panels, and ``columns`` those of the case's table."""

    view: ScoringView
    defaults: PanelMetrics
    columns: ScoreSettings
    has_map: bool

    @lazy
    def offered(self) -> dict[str, Metric]:
        """Every metric with a picture. A column's metric wins, so that panel and table agree."""
        found = {name: parse_metric(name, self.defaults.smooth) for name in METRICS}
        found[self.defaults.tversky.name] = self.defaults.tversky
        found |= self.columns.metrics
        found |= dict(zip(DEFAULT_PANELS, self.defaults.metrics, strict=False))
        drawn = [each for each in Evidence if self.has_map or each != Evidence.MAP]
        return {spec: metric for spec, metric in found.items() if metric.evidence in drawn}

    @lazy
    def specs(self) -> list[str]:
        """A panel whose metric this case does not have shows its usual one."""
        wanted = dict(enumerate(self.view.panels))
        return [
            wanted[position] if wanted.get(position) in self.offered else usual
            for position, usual in enumerate(DEFAULT_PANELS)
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
        panels = [*self.view.panels, *DEFAULT_PANELS[len(self.view.panels) :]]
        panels[position] = spec
        self.view.panels = panels
