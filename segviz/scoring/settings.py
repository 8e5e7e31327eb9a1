"""What to compute: the metrics, with the settings that they share."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import RegionPair
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.text import join_with_and
from segviz.io.options import ReadOptions
from segviz.io.protocols import Protocol
from segviz.metrics.base import Evidence, Metric, Score, require_number
from segviz.metrics.custom import MetricLike
from segviz.metrics.registry import (
    INSTANCE_SPECS,
    is_built_in,
    list_default_specs,
    make_metric,
    parse_metric,
)
from segviz.metrics.tolerance import TauLike, Tolerances
from segviz.scoring.average import Average

MetricsLike = MetricLike | Iterable[MetricLike] | None

RESERVED_COLUMNS = frozenset({
    "model", "case", "label", "name", "status", "unit", "tau", "notes", "group",
    "verdict", "verdict note", "verdict outdated", "size", "findings", "finding", "text", "gain",
    "cases", "labels", "n", "missed", "spurious", "absent", "failed", "threshold", "structure",
    "average",
})  # fmt: skip
"""The columns that stand beside the scores in some table."""


@dataclass(frozen=True)
class ScoreSettings:
    """``metrics`` are by the name of their column. ``average`` changes no row, only the summary.

    The metrics already have the parameters that ``protocol`` supplies.
    """

    metrics: Mapping[str, Metric]
    tolerances: Tolerances
    smooth: float = 0
    include_background: bool = False
    average: Average = Average.ROWS
    protocol: Protocol | None = None

    @classmethod
    def of(
        cls,
        metrics: MetricsLike = None,
        tau: TauLike = None,
        smooth: float = 0,
        include_background: bool = False,
        average: str | None = None,
        protocol: Protocol | None = None,
        *,
        instances: bool = False,
    ) -> "ScoreSettings":
        require_number("smooth", smooth, 0)
        if protocol:
            tau, average = protocol.tau if tau is None else tau, average or protocol.average
        tolerances, defaults = Tolerances.of(tau), protocol.parameters if protocol else None
        if metrics is None:
            metrics = choose_default_specs(protocol, bool(tolerances), instances=instances)
        if isinstance(metrics, str) or not isinstance(metrics, Iterable):
            metrics = [metrics]
        columns: dict[str, Metric] = {}
        for given in metrics:
            _add_column(columns, *make_metric(given, smooth, defaults))
        for metric in list(columns.values()):
            for spec in metric.companions:
                columns.setdefault(spec, parse_metric(spec, defaults=defaults))
            if metric.uses_tau and not tolerances:
                metric.require_tau()
        chosen = Average.of(average or Average.ROWS)
        return cls(columns, tolerances, smooth, include_background, chosen, protocol)

    def follow_options(self, before: ReadOptions, now: ReadOptions) -> "ScoreSettings":
        """Take on what new reading options supply. Columns that the user chose stay."""
        protocol = now.get_protocol()
        if (protocol, now.instances) == (self.protocol, before.instances):
            return self
        has_tau = bool(self.tolerances)
        usual = choose_default_specs(self.protocol, has_tau, instances=before.instances)
        return ScoreSettings.of(
            None if set(self.metrics) == set(usual) else list(self.metrics),
            self.tolerances if has_tau else None,
            self.smooth,
            self.include_background,
            None if self.average is Average.ROWS else self.average,
            protocol,
            instances=now.instances,
        )

    @property
    def custom_metrics(self) -> dict[str, Metric]:
        """The metrics that a user wrote."""
        return {column: each for column, each in self.metrics.items() if not is_built_in(each)}

    def find_object_metric(self) -> Metric | None:
        """Give the first column of objects, whose matching the table of objects shows."""
        of_objects = (x for x in self.metrics.values() if x.evidence == Evidence.OBJECTS)
        return next(of_objects, None)

    def list_labels(self, case: Case) -> tuple[int, ...]:
        if self.include_background and BACKGROUND not in case.labels:
            return BACKGROUND, *case.labels
        return case.labels

    def list_notes(self, case: Case) -> tuple[Note, ...]:
        """Say how the case was read, and where tolerances and parameters came from."""
        notes = *case.notes, *case.list_cleaning_notes(), *self._note_parameters()
        if cropped := [case.name(x) or str(x) for x in case.cropped if x in case.labels]:
            notes += (Note(NoteCode.CROPPED_LABELS, {"names": join_with_and(cropped)}),)
        if not self.tolerances.table:
            return notes
        pairs = list(map(case.pair, case.labels))
        has_protocol = bool(self.protocol and self.protocol.tau == self.tolerances.table)
        return *notes, *self.tolerances.list_notes(pairs, has_protocol=has_protocol)

    def _note_parameters(self) -> Iterator[Note]:
        """Spell out each column whose short name hides what the protocol supplied."""
        if self.protocol is None:
            return
        spelled = [
            f"{column} is {metric.spec}"
            for column, metric in self.metrics.items()
            if metric.name in self.protocol.parameters
            and is_built_in(metric)
            and metric != parse_metric(column, self.smooth)
        ]
        if spelled:
            facts = {"protocol": self.protocol.title, "columns": join_with_and(spelled)}
            yield Note(NoteCode.PROTOCOL_PARAMETERS, facts)

    def find_tau(self, metric: Metric, pair: RegionPair) -> float | None:
        """A metric's own tolerance wins over the label's."""
        return self.tolerances.find_tau(pair) if metric.tau is None else metric.tau

    def score(self, metric: Metric, pair: RegionPair) -> Score:
        if metric.uses_tau:
            if (tau := self.find_tau(metric, pair)) is None:
                return Score(math.nan, reason="no tau was given for this label")
            metric = metric.with_tau(tau)
        try:
            return metric(pair)
        except (ArithmeticError, IndexError, ValueError) as error:
            if is_built_in(metric) or isinstance(error, InputError):
                raise
            # An empty mask often causes these. Failing the case would drop a miss from all means.
            return Score(math.nan, reason=f"it raised {type(error).__name__} ({error})")


def choose_default_specs(
    protocol: Protocol | None, has_tau: bool, *, instances: bool = False
) -> list[str]:
    """List the protocol's metrics, or else segviz's. A tau always gets a metric that uses it."""
    specs = list(protocol.metrics if protocol else ()) or list(INSTANCE_SPECS if instances else ())
    if not specs:
        return list_default_specs(has_tau)
    if has_tau and not any(parse_metric(spec).uses_tau for spec in specs):
        specs.append("surface_dice")
    return specs


def _add_column(columns: dict[str, Metric], column: str, metric: Metric) -> None:
    advice = "Give the function another name, or set the metric's name attribute."
    if column in RESERVED_COLUMNS:
        raise InputError(f"A metric cannot be called {column!r}, as the tables use that. {advice}")
    if columns.setdefault(column, metric) != metric:
        raise InputError(f"Two different metrics are called {column!r}. {advice}")
