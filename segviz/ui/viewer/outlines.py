"""The polygons from which a label's masks were made, packed for the viewer."""

import numpy as np

from segviz.core.arrays import Array, Floats
from segviz.core.both import Both
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack


def pack_outlines(outlines: Both[tuple[Floats, ...]], space: Space, _piece: int) -> Payload:
    """The reference's rings come first. Each is shown on the slice nearest to its plane."""
    rings = [*outlines.reference, *outlines.prediction]
    # An index is the centre of its voxel, which in the viewer spans from that index to the next.
    points = space.arrange_places(np.concatenate([np.empty((0, space.grid.ndim)), *rings])) + 0.5
    starts = np.cumsum([0, *map(len, rings)], dtype=np.int32)
    low, high = (each.reduceat(points, starts[:-1]) for each in (np.minimum, np.maximum))
    spreads = np.split(high - low, [len(outlines.reference)])
    return pack(
        {"referenceCount": len(outlines.reference), "normals": list(map(_find_normal, spreads))},
        points=points,
        starts=starts,
        slices=np.floor((low + high) / 2).astype(np.int32),
    )


def _find_normal(spreads: Array) -> int | None:
    """One mask's rings lie in parallel planes, across the axis along which they extend least."""
    return int(spreads.max(axis=0).argmin()) if len(spreads) else None
