"""An explanation for the viewer, in pieces: first what is wrong, then each repair's gain."""

from typing import Any

import numpy as np

from segviz.core import boxes
from segviz.core.axial import End
from segviz.core.pair import RegionPair, Status
from segviz.core.region import Region
from segviz.findings.branch_list import bin_by_calibre, list_branches
from segviz.findings.error_regions import ErrorRegion
from segviz.findings.explanation import Explanation, format_change, format_effect
from segviz.findings.kinds import FindingKind
from segviz.findings.rules import Finding
from segviz.formatting.numbers import format_end, format_length, format_percent
from segviz.lessons.registry import find_lesson_on
from segviz.metrics.base import Metric
from segviz.metrics.boundary import HD
from segviz.scoring.settings import ScoreSettings
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz.legends import can_draw
from segviz.viz.palette import Code

_MOST_BRANCHES = 500
_WALKS = {
    FindingKind.OBJECTS_MERGED: Code.MERGED,
    FindingKind.OBJECT_SPLIT: Code.SPLIT,
    FindingKind.POOR_OUTLINE: Code.MISSED,
    FindingKind.OBJECT_MISSED: Code.MISSED,
    FindingKind.OBJECT_SPURIOUS: Code.SPURIOUS,
}
"""The objects through which a click on a finding steps."""


def pack_explanation(
    explanation: Explanation,
    settings: ScoreSettings,
    branch_recall: Metric,
    space: Space,
    piece: int,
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
                    "walk": _WALKS[finding.kind].name
                    if finding.corrected_objects is not None
                    else None,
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
            "ends": [_describe_end(end, explanation.pair, space) for end in explanation.ends],
            "hausdorff": _describe_hausdorff(explanation.pair, space),
            "branches": _describe_branches(explanation.pair, branch_recall, space),
        }
    )


def _locate_region(region: ErrorRegion, space: Space) -> dict[str, Any]:
    return space.describe_extent(region.box) | {"peak": space.arrange(region.peak, 0)}


def _describe_end(end: End, pair: RegionPair, space: Space) -> dict[str, Any]:
    """The target is the outermost slice, around the mask that reaches it."""
    region, index = pair.reference, end.reference
    if end.extra > 0:
        region, index = pair.prediction, end.prediction
    box = tuple(slice(index, index + 1) if i == end.axis else x for i, x in enumerate(region.box))
    last = Region.of_mask(region.mask(box), boxes.origin(box))
    return {
        "name": f"{end.name.capitalize()} end",
        "text": format_end(end, pair.grid),
        "target": space.describe_extent(last.box)
        | {"peak": space.arrange(last.points()[last.size // 2].tolist(), 0)},
    }


def _describe_branches(pair: RegionPair, metric: Metric, space: Space) -> dict[str, Any] | None:
    if not (pair.reference.size and pair.is_elongated and can_draw(pair, metric)):
        return None
    coverage = metric.select_branches(pair)
    if coverage is None or coverage.branches.count < 2:
        return None
    found, count, grid = coverage.found_count, coverage.branches.count, pair.grid
    missed = [branch for branch in list_branches(coverage) if not branch.is_found]
    return {
        "title": f"Branches found: {found:,} of {count:,} ({format_percent(found / count)})",
        "calibres": [
            {
                "label": each.label,
                "share": each.recall,
                "text": f"{each.found:,} of {each.total:,} ({format_percent(each.recall)})",
            }
            for each in bin_by_calibre(coverage, grid.unit)
        ],
        "missedCount": len(missed),
        "missed": [
            {
                "cells": [
                    format_length(branch.length, grid),
                    format_length(branch.calibre, grid),
                    format_percent(branch.covered),
                ],
                "target": space.describe_extent(branch.box)
                | {"peak": space.arrange(branch.middle, 0)},
                "trace": space.arrange_points(branch.points).tolist(),
            }
            for branch in missed[:_MOST_BRANCHES]
        ],
    }


def _describe_hausdorff(pair: RegionPair, space: Space) -> dict[str, Any] | None:
    if pair.status is not Status.OK or pair.has_instances or not HD()(pair).value > 0:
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
