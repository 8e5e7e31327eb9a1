"""Regions and findings of one pair, and what repairing each would do."""

import html
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from segviz.core.case import Case
from segviz.core.lazy import lazy
from segviz.core.pair import RegionPair
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND
from segviz.findings.error_regions import ErrorRegion, find_error_regions
from segviz.findings.kinds import FindingKind
from segviz.findings.misplacement import find_misplacement
from segviz.findings.rules import Finding, find_local_findings
from segviz.formatting.numbers import format_length, format_size
from segviz.formatting.text import join_escaped_lines
from segviz.metrics.registry import drop_tau_specs
from segviz.scoring.settings import ScoreSettings

if TYPE_CHECKING:
    import pandas as pd

Fault = ErrorRegion | Finding
LEADING = 10


def list_repair_specs(has_tau: bool) -> list[str]:
    return drop_tau_specs(["dice", "cldice", "surface_dice", "hd95"], has_tau)


class Explanation:
    """``findings`` say what went wrong, ``regions`` where, and :meth:`effect` what it cost."""

    def __init__(self, pair: RegionPair, case: Case, settings: ScoreSettings) -> None:
        self.pair, self.case, self.score_settings = pair, case, settings
        self._repaired: dict[tuple[Fault, ...], RegionPair] = {}

    @lazy
    def regions(self) -> list[ErrorRegion]:
        """Every wrong voxel in one region, ranked by size times depth."""
        return [] if self.pair.label == BACKGROUND else find_error_regions(self.pair)

    @lazy
    def findings(self) -> list[Finding]:
        """At most one per cause, the weightiest first."""
        if self.pair.label == BACKGROUND:
            return []
        if whole := find_misplacement(self.pair, self.case):
            return [whole]
        found = find_local_findings(self.pair, self.regions, self.case)
        return sorted(found, key=lambda finding: -sum(region.weight for region in finding.regions))

    def list_leading(self, count: int = LEADING) -> list[ErrorRegion]:
        """The top regions, with the first of each finding among them however small it is."""
        if self.findings and self.findings[0].corrected:
            return []  # the regions of a misplaced prediction are accidents
        firsts = [finding.regions[0] for finding in self.findings if finding.regions]
        chosen = set(list(dict.fromkeys([*firsts, *self.regions]))[:count])
        return [region for region in self.regions if region in chosen]

    def repair(self, fault: Fault) -> RegionPair:
        """The pair with this one fault put right."""
        regions = (fault,) if isinstance(fault, ErrorRegion) else tuple(fault.regions)
        key = regions or (fault,)
        if key not in self._repaired:
            prediction = fault.corrected if isinstance(fault, Finding) else None
            if prediction is None:
                wrong = Region.of_points(np.concatenate([region.points for region in regions]))
                own = self.pair.prediction
                prediction = (
                    Region.union([own, wrong]) if regions[0].is_missed else own.without(wrong)
                )
            self._repaired[key] = self.pair.with_prediction(prediction.without(self.pair.ignored))
        return self._repaired[key]

    def effect(self, fault: Fault, settings: ScoreSettings | None = None) -> dict[str, float]:
        """By metric, how the score changes when this alone is repaired and scored again."""
        settings, after = settings or self.score_settings, self.repair(fault)
        changes = {}
        for column, metric in settings.metrics.items():
            old, new = (settings.score(metric, pair).value for pair in (self.pair, after))
            # Removing a spurious structure leaves nothing to score, which is as good as it gets.
            new = metric.best if not after.reference.size and not after.prediction.size else new
            changes[column] = 0.0 if old == new else new - old
        return changes

    def place(self, region: ErrorRegion) -> str:
        """A region's size and distance in words."""
        grid = self.pair.grid
        size = format_size(region.size, grid) + (
            f" in {region.count:,} pieces" if region.count > 1 else ""
        )
        if math.isinf(region.reach):
            return size
        if region.kind in (FindingKind.ISLAND, FindingKind.OBJECT_MISSED):
            far = (
                f" to {format_length(region.reach, grid)}" if region.reach > 2 * region.gap else ""
            )
            return f"{size}, {format_length(region.gap, grid)}{far} away"
        return f"{size}, up to {format_length(region.reach, grid)} deep"

    def table(self, count: int = LEADING) -> "pd.DataFrame":
        """The leading regions, with what repairing each alone would do to every metric."""
        import pandas as pd

        grid = self.pair.grid
        return pd.DataFrame(
            {
                "kind": str(region.kind),
                "voxels": region.size,
                "size": region.size * math.prod(grid.spacing),
                "gap": region.gap,
                "reach": region.reach,
                "unit": grid.unit,
                "peak": region.peak,
                **self.effect(region),
            }
            for region in self.list_leading(count)
        )

    def __repr__(self) -> str:
        regions = (
            f"{region.kind}, {self.place(region)}: "
            + format_effect(self.effect(region), self.score_settings, self.pair.grid.unit)
            for region in self.list_leading()
        )
        return join_escaped_lines(
            [*(map(str, self.findings) if self.findings else ["No finding."]), "", *regions]
        )

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def format_change(change: float, unit: str = "") -> str:
    if math.isnan(change):
        return "–"
    if math.isinf(change):
        return "finite again" if change < 0 else "infinite"
    digits = 3 if not unit or 0 < abs(change) < 0.1 else 1 if abs(change) < 10 else 0
    return (
        f"{change:+.{digits}f} {unit}".strip().replace("-", "−") if round(change, digits) else "0"
    )


def format_effect(effect: Mapping[str, float], settings: ScoreSettings, unit: str) -> str:
    """Such as ``Dice +0.001, HD95 −38 mm``."""
    metrics = settings.metrics
    changes = {
        metrics[column].title: format_change(change, unit * metrics[column].is_length)
        for column, change in effect.items()
    }
    return (
        ", ".join(f"{title} {text}" for title, text in changes.items() if text not in ("0", "–"))
        or "no change"
    )
