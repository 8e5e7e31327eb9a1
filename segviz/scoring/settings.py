"""What to compute, and one table row per label."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from segviz.core.case import Case
from segviz.core.notes import Note
from segviz.core.pair import RegionPair, Status
from segviz.core.segmentation import BACKGROUND
from segviz.metrics.base import Metric, Score, require_number
from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.registry import list_default_specs, make_metric, parse_metric
from segviz.metrics.tolerance import TauLike, Tolerances, note_coarseness

MetricsLike = str | Metric | Iterable[str | Metric] | None
Row = dict[str, Any]


@dataclass(frozen=True)
class ScoreSettings:
    """Metrics by column name, with the settings that they share."""

    metrics: Mapping[str, Metric]
    tolerances: Tolerances
    smooth: float = 0
    include_background: bool = False

    @classmethod
    def of(
        cls,
        metrics: MetricsLike = None,
        tau: TauLike = None,
        smooth: float = 0,
        include_background: bool = False,
    ) -> "ScoreSettings":
        require_number("smooth", smooth, 0)
        tolerances = Tolerances.of(tau)
        if metrics is None:
            metrics = list_default_specs(bool(tolerances))
        columns: dict[str, Metric] = {}
        for given in (
            metrics if isinstance(metrics, Iterable) and not isinstance(metrics, str) else [metrics]
        ):
            column, metric = make_metric(given, smooth)
            columns[column] = metric
        for metric in list(columns.values()):
            for spec in metric.companions:
                columns.setdefault(spec, parse_metric(spec))
            if metric.uses_tau and not tolerances:
                metric.require_tau()
        return cls(columns, tolerances, smooth, include_background)

    def labels(self, case: Case) -> tuple[int, ...]:
        wanted = self.include_background and BACKGROUND not in case.labels
        return (BACKGROUND, *case.labels) if wanted else case.labels

    def list_notes(self, case: Case) -> tuple[Note, ...]:
        """How the case was read, and how its labels got their tolerances."""
        on_tau = self.tolerances.list_notes([case.pair(label) for label in case.labels])
        return (*case.notes, *on_tau)

    def tau(self, pair: RegionPair) -> float | None:
        return self.tolerances.find_tau(pair)

    def score(self, metric: Metric, pair: RegionPair) -> Score:
        if metric.uses_tau and metric.tau is None:
            if (tau := self.tau(pair)) is None:
                return Score(math.nan, reason="no tau was given for this label")
            metric = metric.with_tau(tau)
        return metric(pair)

    def row(self, pair: RegionPair) -> Row:
        """A label's cells. ``notes`` is a list here."""
        scores = {column: self.score(metric, pair) for column, metric in self.metrics.items()}
        surface_metrics = [each for each in self.metrics.values() if isinstance(each, SurfaceDice)]
        taus = {self.tau(pair) if each.tau is None else each.tau for each in surface_metrics}
        used = sorted(tau for tau in taus if tau is not None)
        shown = used[0] if len(used) == 1 else self.tau(pair)
        undefined = defaultdict(list)
        for column, score in scores.items():
            if math.isnan(score.value) and pair.status is not Status.ABSENT:
                undefined[score.reason].append(column)
        notes = [f"No {', '.join(columns)}: {reason}." for reason, columns in undefined.items()]
        notes += [note.word() for tau in used if (note := note_coarseness(tau, pair.grid))]
        remarks = {column: metric.remark(pair) for column, metric in self.metrics.items()}
        notes += [f"{column}: {remark}." for column, remark in remarks.items() if remark]
        return {
            "label": pair.label,
            "name": pair.name,
            "status": str(pair.status),
            "unit": pair.grid.unit,
            "tau": math.nan if shown is None else float(shown),
            **{column: score.value for column, score in scores.items()},
            "notes": notes,
        }

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "metrics": list(self.metrics),
            "tau": str(self.tolerances) or None,
            "smooth": float(self.smooth),
            "include_background": self.include_background,
        }
