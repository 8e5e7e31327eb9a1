"""The masks of the worst cases so far. All other masks are let go."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from segviz.core.errors import InputError
from segviz.core.pair import Status
from segviz.io.arrays import Content
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.sources import SavedArraySource
from segviz.metrics.base import Metric
from segviz.runs.records import CaseResult
from segviz.stats.summary import IN_ONE_MASK
from segviz.training.batches import describe_source, make_inputs


@dataclass(frozen=True)
class DroppedSource(SavedArraySource):
    """A mask that was scored and not kept."""

    def read(self) -> Content:
        raise InputError(
            f"The Evaluator kept the masks of its worst cases only, and not {self.name}. "
            "Give it a larger keep, or choose the kept cases with "
            "results.filter(case=evaluator.kept)."
        )


@dataclass(frozen=True)
class Candidate:
    inputs: CaseInputs
    badness: float

    def detach(self) -> "Candidate":
        """Copy the masks, since a training loop reuses its memory."""
        copies: dict[str, Any] = {role: x.detach() for role, x in self.inputs.sources.items()}
        return replace(self, inputs=replace(self.inputs, **copies))

    def rename(self, case: str) -> "Candidate":
        sources: dict[str, Any] = {
            role: replace(source, description=describe_source(role, case))  # type: ignore[type-var]
            for role, source in self.inputs.sources.items()
            if source.is_in_memory
        }
        return replace(self, inputs=replace(self.inputs, case=case, **sources))


def rate_labels(result: CaseResult, column: str, metric: Metric) -> dict[int, float]:
    """Larger is worse. As in ``Results.worst``, a miss leads and an undefined score comes last."""
    ratings = {}
    for row in result.labels:
        badness = float(metric.to_badness(np.array(row.scores[column])))
        if row.status in IN_ONE_MASK:
            badness = math.inf
        elif row.status is Status.ABSENT or math.isnan(badness):
            badness = -math.inf
        if not row.is_background:
            ratings[row.label] = badness
    return ratings


def choose_worst(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """Of equals, the earlier stays."""
    return sorted(candidates, key=lambda each: -each.badness)[:count]


def make_dropped_inputs(model: str, case: str, roles: Iterable[str]) -> CaseInputs:
    sources = {role: DroppedSource(describe_source(role, case), "", None) for role in roles}
    return make_inputs(model, case, **sources)
