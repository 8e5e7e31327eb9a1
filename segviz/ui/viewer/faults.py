"""An explanation for the viewer, in pieces: first what is wrong, then each fault's cost."""

from typing import Any

from segviz.core.pair import RegionPair, Status
from segviz.findings.error_regions import ErrorRegion
from segviz.findings.explanation import Explanation, Fault, format_change, format_effect
from segviz.formatting.numbers import format_length
from segviz.lessons.registry import find_lesson_on
from segviz.metrics.boundary import HD
from segviz.scoring.settings import ScoreSettings
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack


def piece(explanation: Explanation, settings: ScoreSettings, space: Space, index: int) -> Payload:
    findings, regions = explanation.findings, explanation.list_leading()
    faults: list[Fault] = [*findings, *regions]
    unit = explanation.pair.grid.unit
    if 0 < index <= len(faults):
        effect = explanation.effect(faults[index - 1], settings)
        cells = [
            format_change(effect[name], unit * metric.is_length)
            for name, metric in settings.metrics.items()
        ]
        return pack({"cells": cells, "text": format_effect(effect, settings, unit)})
    return pack(
        {
            "columns": [metric.title for metric in settings.metrics.values()],
            "findings": [
                {
                    "kind": str(finding.kind).capitalize(),
                    "text": finding.text,
                    "rule": finding.rule,
                    "lesson": find_lesson_on(finding.kind),
                    "target": _target(finding.regions[0], space) if finding.regions else None,
                }
                for finding in findings
            ],
            "regions": [
                {
                    "kind": str(region.kind),
                    "place": explanation.place(region),
                    "category": "MISSED" if region.is_missed else "SPURIOUS",
                    "target": _target(region, space),
                }
                for region in regions
            ],
            "regionCount": sum(region.count for region in explanation.regions) if regions else 0,
            "hausdorff": _hausdorff(explanation.pair, space),
        }
    )


def _target(region: ErrorRegion, space: Space) -> dict[str, Any]:
    return space.extent(region.box) | {"peak": space.each(region.peak, 0)}


def _hausdorff(pair: RegionPair, space: Space) -> dict[str, Any] | None:
    if pair.status is not Status.OK or not HD()(pair).value > 0:
        return None
    ends = pair.hausdorff_points
    surface = max(pair.surfaces, key=lambda each: each.distances.max())
    farthest = surface.distances.argmax()
    low, high = (list(map(side, *ends)) for side in (min, max))
    return {
        "text": format_length(HD()(pair).value, pair.grid),
        "ends": [space.each(end, 0) for end in ends],
        "target": {
            "origin": space.each(low, 0),
            "shape": space.each([max(1, b - a) for a, b in zip(low, high, strict=True)], 1),
            "peak": space.each(
                [int(surface.slices(axis)[farthest]) for axis in range(pair.grid.ndim)], 0
            ),
        },
    }
