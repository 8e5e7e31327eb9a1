"""An explanation for the viewer, in pieces: first what is wrong, then each repair's gain."""

from typing import Any

import numpy as np

from segviz.core.pair import RegionPair, Status
from segviz.findings.error_regions import ErrorRegion
from segviz.findings.explanation import Explanation, format_change, format_effect
from segviz.findings.rules import Finding
from segviz.formatting.numbers import format_length
from segviz.lessons.registry import find_lesson_on
from segviz.metrics.boundary import HD
from segviz.scoring.settings import ScoreSettings
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack


def pack_explanation(
    explanation: Explanation, settings: ScoreSettings, space: Space, piece: int
) -> Payload:
    """Piece 0 lists the findings and the error regions. Each further piece repairs one of them."""
    findings, regions = explanation.findings, explanation.list_leading()
    repairable: list[Finding | ErrorRegion] = [*findings, *regions]
    unit = explanation.pair.grid.unit
    if 0 < piece <= len(repairable):
        effect = explanation.effect(repairable[piece - 1], settings)
        cells = [
            format_change(effect[name], unit if metric.is_length else "")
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
                    "target": _locate_region(finding.regions[0], space)
                    if finding.regions
                    else None,
                }
                for finding in findings
            ],
            "regions": [
                {
                    "kind": str(region.kind),
                    "place": explanation.place(region),
                    "category": "MISSED" if region.is_missed else "SPURIOUS",
                    "target": _locate_region(region, space),
                }
                for region in regions
            ],
            "regionCount": sum(region.count for region in explanation.regions) if regions else 0,
            "hausdorff": _describe_hausdorff(explanation.pair, space),
        }
    )


def _locate_region(region: ErrorRegion, space: Space) -> dict[str, Any]:
    return space.describe_extent(region.box) | {"peak": space.arrange(region.peak, 0)}


def _describe_hausdorff(pair: RegionPair, space: Space) -> dict[str, Any] | None:
    if pair.status is not Status.OK or not HD()(pair).value > 0:
        return None
    ends = pair.hausdorff_points
    surface = max(pair.surfaces, key=lambda each: each.distances.max())
    farthest = surface.distances.argmax()
    low, high = np.min(ends, axis=0), np.max(ends, axis=0)
    return {
        "text": format_length(HD()(pair).value, pair.grid),
        "ends": [space.arrange(end, 0) for end in ends],
        "target": {
            "origin": space.arrange(low.tolist(), 0),
            "shape": space.arrange(np.maximum(high - low, 1).tolist(), 1),
            "peak": space.arrange(
                [int(surface.slices(axis)[farthest]) for axis in range(pair.grid.ndim)], 0
            ),
        },
    }
