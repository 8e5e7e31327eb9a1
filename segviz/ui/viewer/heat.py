"""A probability map for the viewer. The browser recolours by rank, and computes no score."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from segviz.core import boxes
from segviz.core.pair import RegionPair
from segviz.core.probability import THRESHOLDS, ProbabilityMap, Scale, format_threshold
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import headlines, overlays
from segviz.viz.palette import HEAT


def heat_scene(
    pair: RegionPair, panel_metrics: PanelMetrics, space: Space, routes: PayloadRoutes
) -> dict[str, Any] | None:
    if (chances := pair.map) is None or not pair.has_threshold:
        return None
    name = f"stops-{id(chances)}-{panel_metrics.tversky.spec}"
    return {
        "url": routes.offer(f"map-{id(chances)}", partial(_ranks, chances, space)),
        "stopsUrl": routes.offer(name, lambda _: _stops(pair, chances, panel_metrics, space)),
        "threshold": round(pair.threshold, 12),  # as the stops are
        "colours": HEAT,
        "isAttention": chances.scale is Scale.ATTENTION,
        "isSoftmax": chances.winners is not None,
        "soft": asdict(headlines.describe_soft_scores(pair, panel_metrics.dice.smooth)),
        "hit": asdict(headlines.describe_hit(pair, pair.counts)),
    }


def _ranks(chances: ProbabilityMap, space: Space, index: int) -> Payload:
    """How many stops each voxel is above."""
    values = space.array(chances.values[space.slab(index)])
    return pack({}, values=np.searchsorted(chances.to_levels(THRESHOLDS), values).astype(np.uint16))


def _stops(
    pair: RegionPair, chances: ProbabilityMap, panel_metrics: PanelMetrics, space: Space
) -> Payload:
    stops = [
        {
            "threshold": threshold,
            "text": format_threshold(threshold),
            "headline": asdict(
                headlines.describe_overlap(
                    counts, pair.grid, panel_metrics.dice, panel_metrics.tversky
                )
            ),
            "hit": asdict(headlines.describe_hit(pair, counts)),
            "totals": overlays.total_overlap(pair, counts),
        }
        for threshold, counts in zip(THRESHOLDS.tolist(), pair.count_above(THRESHOLDS), strict=True)
    ]
    is_peak = chances.values == pair.ranked_scores.peak
    peaks = np.argwhere(is_peak & ~pair.ignored.mask(boxes.whole(pair.grid.shape)))
    # A saturated map has no one peak to mark.
    marked = [space.each(peak, 0) for peak in peaks[:1].tolist() if np.ptp(peaks, axis=0).max() < 3]
    return pack({"stops": stops, "peaks": marked})
