"""What stands under a metric's picture: its categories, and their totals over the whole mask."""

import math
from dataclasses import dataclass, field

from segviz.core.errors import RefusalError
from segviz.core.pair import RegionPair, Status
from segviz.metrics.base import Evidence, Metric
from segviz.viz import object_codes, overlays, paths
from segviz.viz.palette import Code, label_within

_RIM_LABELS = "In both rims", "Reference's rim only", "Prediction's rim only"


@dataclass(frozen=True)
class Legend:
    """``counted_in`` names what the totals count. ``labels`` replace those of the palette.

    Surfaces and paths are coloured by whether they lie within the distance ``split``.
    """

    counted_in: str
    totals: dict[Code, float] = field(default_factory=dict)
    labels: dict[Code, str] = field(default_factory=dict)
    split: float | None = None


def can_draw(pair: RegionPair, metric: Metric) -> bool:
    """Whether the pair has the skeletons, surfaces or path that the metric may need."""
    try:
        if metric.evidence == Evidence.SKELETONS:
            metric.select_skeletons(pair)
        elif metric.evidence == Evidence.SURFACES:
            if pair.status is Status.ABSENT:
                return False
            metric.select_surfaces(pair)
        elif metric.evidence == Evidence.PATHS:
            if not pair.reference.size:
                return False
            metric.select_path(pair)
    except RefusalError:
        return False
    return True


def make_blank_legend(pair: RegionPair, metric: Metric) -> Legend:
    """The legend without its numbers, which needs no measuring."""
    if metric.evidence == Evidence.OBJECTS:
        return Legend("objects", labels=object_codes.OBJECT_LABELS)
    if metric.evidence == Evidence.SKELETONS:
        tally = metric.tally_skeletons(pair.grid)
        labels = dict(zip(overlays.SKELETON_CODES.reference, tally.labels, strict=False))
        return Legend(tally.counted_in, labels=labels)
    if metric.evidence == Evidence.PATHS:
        return Legend(pair.grid.unit, labels=paths.PATH_LABELS)
    voxels = f"{pair.grid.element}s"
    if metric.evidence == Evidence.RIMS:
        return Legend(voxels, labels=dict(zip(overlays.OVERLAP_CODES, _RIM_LABELS, strict=True)))
    if metric.evidence != Evidence.SURFACES:
        return Legend(voxels)
    if metric.uses_tau:
        limit = "tau"
    elif metric.is_length:
        limit = metric.title
    else:
        limit = f"0 {pair.grid.unit}"
    counted_in = voxels if metric.counts_voxels else pair.grid.surface_unit
    return Legend(counted_in, labels=label_within(limit))


def make_legend(pair: RegionPair, metric: Metric) -> Legend:
    blank = make_blank_legend(pair, metric)
    if not can_draw(pair, metric):
        return blank
    totals, split = {}, None
    if metric.evidence == Evidence.OVERLAP:
        totals = overlays.total_overlap(pair)
    elif metric.evidence == Evidence.RIMS:
        totals = overlays.total_overlap(metric.select_rims(pair))
    elif metric.evidence == Evidence.SKELETONS:
        totals = overlays.total_skeletons(pair, metric)
    elif metric.evidence == Evidence.OBJECTS:
        totals = object_codes.total_objects(metric.select_objects(pair), pair)
    elif metric.evidence == Evidence.SURFACES:
        split = _choose_split(pair, metric)
        if split is not None:
            totals = overlays.total_surfaces(metric.select_surfaces(pair), split)
    elif metric.evidence == Evidence.PATHS:
        split = metric.tau if metric.uses_tau else 0
        if split is not None:
            totals = paths.total_path(metric.select_path(pair), split)
    return Legend(blank.counted_in, totals, blank.labels, split)


def _choose_split(pair: RegionPair, metric: Metric) -> float | None:
    """Tau, or else the score if that is a distance, or else 0."""
    if metric.uses_tau:
        return metric.tau
    distance = metric(pair).value if metric.is_length else 0
    return abs(distance) if math.isfinite(distance) else 0
