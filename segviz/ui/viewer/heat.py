"""A probability map for the viewer. The browser recolours by rank, and computes no score."""

from functools import partial

import numpy as np

from segviz.core import boxes
from segviz.core.grid import Grid
from segviz.core.pair import Counts, RegionPair
from segviz.core.probability import THRESHOLDS, ProbabilityMap, Scale, format_threshold
from segviz.metrics.soft import SoftDice
from segviz.ui.viewer.data_routes import PayloadRoutes, fingerprint
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.records import MapLayer
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import headlines, overlays
from segviz.viz.palette import HEAT


def offer_map(
    pair: RegionPair, panel_metrics: PanelMetrics, space: Space, routes: PayloadRoutes
) -> MapLayer | None:
    probability_map = pair.map
    if probability_map is None or not pair.has_threshold:
        return None
    name = f"map-{id(probability_map)}"
    specs = [metric.spec for metric in panel_metrics.metrics if metric.needs_only_counts]
    return MapLayer(
        url=routes.offer(name, partial(_pack_ranks, probability_map, space)),
        stops_url=routes.offer(
            f"{name}-stops-{fingerprint((specs, panel_metrics.tversky))}",
            lambda _: _pack_stops(pair, probability_map, panel_metrics, space),
        ),
        threshold=round(pair.threshold, 12),  # as the stops are
        colours=HEAT,
        is_attention=probability_map.scale is Scale.ATTENTION,
        is_softmax=probability_map.winners is not None,
        soft=headlines.describe_metric(pair, SoftDice(smooth=panel_metrics.smooth)),
        hit=headlines.describe_hit(pair, pair.counts),
    )


def _pack_ranks(probability_map: ProbabilityMap, space: Space, slab: int) -> Payload:
    """How many stops each voxel is above."""
    values = space.arrange_array(probability_map.values[space.locate_slab(slab)])
    ranks = np.searchsorted(probability_map.to_levels(THRESHOLDS), values)
    return pack({}, values=ranks.astype(np.uint16))


def _pack_stops(
    pair: RegionPair, probability_map: ProbabilityMap, panel_metrics: PanelMetrics, space: Space
) -> Payload:
    stops = [
        {
            "threshold": threshold,
            "text": format_threshold(threshold),
            "headlines": _describe_panels(counts, pair.grid, panel_metrics),
            "hit": headlines.describe_hit(pair, counts),
            "totals": overlays.total_overlap(pair, counts),
        }
        for threshold, counts in zip(THRESHOLDS.tolist(), pair.count_above(THRESHOLDS), strict=True)
    ]
    is_peak = probability_map.values == pair.ranked_scores.peak
    peaks = np.argwhere(is_peak & ~pair.ignored.mask(boxes.whole(pair.grid.shape)))
    marked = []
    if len(peaks) and np.ptp(peaks, axis=0).max() < 3:  # a saturated map has no one peak to mark
        marked.append(space.arrange(peaks[0].tolist(), 0))
    return pack({"stops": stops, "peaks": marked})


def _describe_panels(
    counts: Counts, grid: Grid, panel_metrics: PanelMetrics
) -> list[headlines.Headline | None]:
    """A metric that needs more than the counts has no headline until the masks are cut again."""
    described: list[headlines.Headline | None] = []
    for metric in panel_metrics.metrics:
        if metric.needs_only_counts:
            headline = headlines.describe_counts(counts, grid, metric)
            described.append(headlines.add_tversky(headline, counts, panel_metrics.tversky))
        else:
            described.append(None)
    return described
