"""The metrics that have a panel in the viewer."""

from dataclasses import dataclass, field

from segviz.metrics.base import Evidence, Metric
from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.overlap import Dice, Tversky
from segviz.metrics.registry import is_built_in
from segviz.metrics.topology import ClDice
from segviz.metrics.trees import BranchRecall
from segviz.scoring.settings import ScoreSettings


@dataclass(frozen=True)
class PanelMetrics:
    """One metric per panel, from left to right. ``tversky`` is an aside in overlap panels.

    ``branch_recall`` decides which branches are listed under the panels of a tree, and
    ``of_object`` are the panels of one chosen object.
    """

    metrics: tuple[Metric, ...]
    smooth: float = 0
    tversky: Tversky = field(default_factory=Tversky)
    branch_recall: Metric = field(default_factory=BranchRecall)
    of_object: tuple[Metric, ...] = ()

    @classmethod
    def of(
        cls, smooth: float = 0, alpha: float = 0.5, cldice: Metric | None = None
    ) -> "PanelMetrics":
        """The default panels. Their tau comes with the label."""
        metrics = Dice(smooth=smooth), cldice or ClDice(smooth=smooth), SurfaceDice(smooth=smooth)
        return cls(metrics, smooth, Tversky(alpha=alpha, smooth=smooth), of_object=metrics)

    @classmethod
    def of_settings(cls, settings: ScoreSettings) -> "PanelMetrics":
        """The default panels, with the skeleton and the smoothing of a table's columns."""
        cldices = (x for x in settings.metrics.values() if x.name == ClDice.name and is_built_in(x))
        return cls.of(settings.smooth, cldice=next(cldices, None))

    def find_object_metric(self) -> Metric | None:
        return next((x for x in self.metrics if x.evidence == Evidence.OBJECTS), None)


def follows_tau(metric: Metric) -> bool:
    """Whether the metric takes the label's tau, having none of its own."""
    return metric.uses_tau and metric.tau is None


def supply_tau(metric: Metric, tau: float | None) -> Metric:
    return metric.with_tau(tau) if follows_tau(metric) else metric
