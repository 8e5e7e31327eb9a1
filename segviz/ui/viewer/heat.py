"""A probability map for the viewer. The browser recolours by rank, and computes no score."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from segviz.core import boxes
from segviz.core.pair import RegionPair
from segviz.core.probability import THRESHOLDS, ProbabilityMap, Scale, threshold_text
from segviz.ui.viewer.data_routes import Shelf
from segviz.ui.viewer.panel_metrics import Lenses
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Parcel, pack
from segviz.viz import headlines, overlays
from segviz.viz.palette import HEAT


def heat_scene(
    pair: RegionPair, lenses: Lenses, space: Space, shelf: Shelf
) -> dict[str, Any] | None:
    if (chances := pair.map) is None or not pair.has_threshold:
        return None
    name = f"stops-{id(chances)}-{lenses.tversky.spec}"
    return {
        "url": shelf.offer(f"map-{id(chances)}", partial(_ranks, chances, space)),
        "stopsUrl": shelf.offer(name, lambda _: _stops(pair, chances, lenses, space)),
        "threshold": round(pair.threshold, 12),  # as the stops are
        "colours": HEAT,
        "isAttention": chances.scale is Scale.ATTENTION,
        "isSoftmax": chances.winners is not None,
        "soft": asdict(headlines.soft_headline(pair, lenses.dice.smooth)),
        "hit": asdict(headlines.hit_headline(pair, pair.counts)),
    }


def _ranks(chances: ProbabilityMap, space: Space, index: int) -> Parcel:
    """How many stops each voxel is above."""
    values = space.array(chances.values[space.slab(index)])
    return pack({}, values=np.searchsorted(chances.levels(THRESHOLDS), values).astype(np.uint16))


def _stops(pair: RegionPair, chances: ProbabilityMap, lenses: Lenses, space: Space) -> Parcel:
    stops = [
        {
            "threshold": threshold,
            "text": threshold_text(threshold),
            "headline": asdict(
                headlines.overlap_headline(counts, pair.grid, lenses.dice, lenses.tversky)
            ),
            "hit": asdict(headlines.hit_headline(pair, counts)),
            "totals": overlays.overlap_totals(pair, counts),
        }
        for threshold, counts in zip(
            THRESHOLDS.tolist(), pair.counts_above(THRESHOLDS), strict=True
        )
    ]
    is_peak = chances.values == pair.ranking.peak
    peaks = np.argwhere(is_peak & ~pair.ignored.mask(boxes.whole(pair.grid.shape)))
    # A saturated map has no one peak to mark.
    marked = [space.each(peak, 0) for peak in peaks[:1].tolist() if np.ptp(peaks, axis=0).max() < 3]
    return pack({"stops": stops, "peaks": marked})
