"""The metrics of the three panels."""

from dataclasses import dataclass

from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.overlap import Dice, Tversky
from segviz.metrics.topology import ClDice


@dataclass(frozen=True)
class PanelMetrics:
    """Tau is not among them: it comes with the label."""

    dice: Dice
    tversky: Tversky
    cldice: ClDice
    surface_dice: SurfaceDice

    @classmethod
    def of(
        cls, smooth: float = 0, alpha: float = 0.5, cldice: ClDice | None = None
    ) -> "PanelMetrics":
        return cls(
            Dice(smooth=smooth),
            Tversky(alpha=alpha, smooth=smooth),
            cldice or ClDice(smooth=smooth),
            SurfaceDice(smooth=smooth),
        )
